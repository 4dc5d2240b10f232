package main

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/earshot-go/earshot/clientutils"
	"github.com/earshot-go/earshot/delta"
	"github.com/earshot-go/earshot/wire"
)

// Lengths are in pixels and times in seconds.
const (
	hordeRate    = 30 // ticks a second; one monster spawns in each
	hordeTicks   = 30 * hordeRate
	hordeLatency = 2 * (time.Second / hordeRate) // each way
	hordeView    = 500
	spawnRing    = 550
	monsterSpeed = 80
	viewerSpeed  = 40
	monsterBytes = 7 // a position and a velocity
)

var (
	hordePosition = wire.NewRangeBits(-4096, 4096, 16)
	hordeVelocity = wire.NewRangeBits(-128, 128, 12)
)

// monster walks in a straight line from the tick at which it was last seen, so a
// client that has heard of it once can draw it until told that it has gone.
type monster struct {
	mover
	seen, dies int
}

// where returns the monster's position. A dead one lies where it fell.
func (m monster) where(tick int) vec { return m.after(float32(min(tick, m.dies)-m.seen) / hordeRate) }

func viewerAt(tick int) vec { return vec{x: viewerSpeed}.scale(float32(tick) / hordeRate) }

// horde is one run of the scene. Packet n is that of tick n.
type horde struct {
	// The server.
	slots    delta.Allocator
	living   []delta.SlotKey
	monsters map[delta.SlotKey]monster // the dead too, for the score
	baseline *delta.Baseline[delta.SlotKey]
	// The client.
	mirror *clientutils.Mirror[delta.SlotKey]
	drawn  map[delta.SlotKey]monster
	// The score.
	bytes, samples int
	drift          float64
}

// corpses streams the monsters in view against what was sent, and against what was
// acknowledged.
func corpses(r *report) error {
	r.row("baseline\tloss\tcorpses\terror, px\tdigest mismatches\tbytes/s\treference")
	for _, c := range []struct {
		name, key string
		policy    delta.Policy
		loss      float64
		reference string
	}{
		{"sent", "naive", delta.Naive, 25, "185 corpses, 73.7 px"},
		{"acknowledged", "acked", delta.AckRecovery, 25, "under 10, 0.5 px, no mismatch, 3x the bytes"},
		{"control: sent", "control", delta.Naive, 0, "-"},
	} {
		h := horde{
			monsters: map[delta.SlotKey]monster{},
			baseline: delta.New[delta.SlotKey](delta.Config{Policy: c.policy}),
			// A strict mirror would refuse the naive stream at its first loss.
			mirror: clientutils.NewMirror[delta.SlotKey](clientutils.MirrorConfig{Lenient: c.policy == delta.Naive}),
			drawn:  map[delta.SlotKey]monster{},
		}
		if err := h.run(c.loss); err != nil {
			return fmt.Errorf("%s: %w", c.name, err)
		}
		dead := 0
		for key := range h.mirror.All() {
			dead += count(!h.slots.Live(key))
		}
		r.row("%s\t%v%%\t%.0f\t%.2f\t%.0f\t%.0f\t%s", c.name, c.loss,
			r.figure("held_"+c.key, float64(dead)),
			r.figure("error_"+c.key, h.drift/float64(h.samples)),
			r.figure("mismatches_"+c.key, float64(h.mirror.Stats().Mismatches)),
			r.figure("bytes_"+c.key, ratio(h.bytes, hordeTicks/hordeRate)),
			c.reference)
	}
	return nil
}

func (h *horde) run(lossPercent float64) error {
	spawns, network := clientutils.NewRand(firstSeed), clientutils.NewRand(secondSeed)
	link := clientutils.LinkConfig{Latency: hordeLatency, LossPercent: lossPercent}
	down, up := clientutils.NewByteLink(link, network), clientutils.NewByteLink(link, network)
	for tick := 1; tick <= hordeTicks; tick++ {
		now := time.Duration(tick) * (time.Second / hordeRate)
		for _, data := range up.AppendDue(nil, now) {
			var ack delta.Ack
			if err := errors.Join(ack.UnmarshalBinary(data), h.baseline.Acknowledge(ack, now)); err != nil {
				return err
			}
		}
		h.simulate(spawns, tick)
		packet, err := h.packet(tick)
		if err != nil {
			return err
		}
		h.bytes += len(packet)
		down.Send(packet, now)

		for _, data := range down.AppendDue(nil, now) {
			if err := h.apply(data); err != nil {
				return err
			}
		}
		if ack, ok := h.mirror.Ack(); ok && h.baseline.Policy() == delta.AckRecovery {
			data, _ := ack.AppendBinary(nil) // it never fails
			up.Send(data, now)
		}
		h.score()
	}
	return nil
}

// simulate spawns a monster just out of sight, aimed at the viewer and with two to
// eight seconds to live, buries the dead, and tells the baseline who is in view.
func (h *horde) simulate(rng *clientutils.Rand, tick int) {
	if key, ok := h.slots.Alloc(); ok {
		side := scatter(rng, 1)
		start := mover{viewerAt(tick).add(side.resize(spawnRing)), side.resize(-monsterSpeed)}
		h.monsters[key] = monster{start, tick, tick + 2*hordeRate + int(rng.UpTo(6*hordeRate))}
		h.living = append(h.living, key)
	}
	var living, visible []delta.SlotKey
	for _, key := range h.living {
		m := h.monsters[key]
		if tick >= m.dies {
			h.slots.Free(key)
			continue
		}
		living = append(living, key)
		if m.where(tick).sub(viewerAt(tick)).length() <= hordeView {
			visible = append(visible, key)
		}
	}
	h.living = living
	h.baseline.Set(visible)
}

// packet writes a count, the state of each monster that entered, and the set's delta.
func (h *horde) packet(tick int) ([]byte, error) {
	var p delta.Packet[delta.SlotKey]
	h.baseline.Plan(&p)
	var w wire.Writer
	w.Uvarint(uint64(len(p.Entered)))
	for _, key := range p.Entered {
		m := h.monsters[key]
		at := m.where(tick)
		writeFloat(&w, hordePosition, at.x)
		writeFloat(&w, hordePosition, at.z)
		writeFloat(&w, hordeVelocity, m.velocity.x)
		writeFloat(&w, hordeVelocity, m.velocity.z)
	}
	return p.AppendBinary(w.Bytes())
}

func (h *horde) apply(data []byte) error {
	entered, size := binary.Uvarint(data)
	if size <= 0 || entered > uint64((len(data)-size)/monsterBytes) {
		return io.ErrUnexpectedEOF
	}
	end := size + int(entered)*monsterBytes
	var p delta.Packet[delta.SlotKey]
	if err := p.UnmarshalBinary(data[end:]); err != nil {
		return err
	}
	if err := h.mirror.Apply(&p); err != nil {
		return err
	}
	var rd wire.Reader
	rd.Reset(data[size:end])
	for _, key := range p.Entered {
		at := vec{readFloat(&rd, hordePosition), readFloat(&rd, hordePosition)}
		velocity := vec{readFloat(&rd, hordeVelocity), readFloat(&rd, hordeVelocity)}
		h.drawn[key] = monster{mover{at, velocity}, int(p.Seq), hordeTicks} // it is not told when
	}
	for _, key := range h.mirror.Left() {
		delete(h.drawn, key)
	}
	return rd.Err()
}

// score compares each monster on the client's screen with the truth at the tick of
// its newest packet.
func (h *horde) score() {
	tick := int(h.mirror.Seq())
	for key := range h.mirror.All() {
		if at := h.drawn[key].where(tick); at.sub(viewerAt(tick)).length() <= hordeView {
			h.drift += float64(at.sub(h.monsters[key].where(tick)).length())
			h.samples++
		}
	}
}
