package stream

import (
	"math"
	"slices"

	"github.com/earshot-go/earshot/delta"
	"github.com/earshot-go/earshot/examples/measurements/internal/yard"
	"github.com/earshot-go/earshot/priority"
	"github.com/earshot-go/earshot/wire"
)

// Recipe is a protocol put together from the blocks. Its packet is a tick and a
// count, then for each body in ascending order the gap from the last one, the age
// of its baseline (AckedDelta) or whether it has one (SentDelta), and its record.
type Recipe uint8

const (
	// Everything sends every body whole in every tick, with no budget.
	Everything Recipe = iota
	// Absolute sends whole bodies, by priority, until the packet is full.
	Absolute
	// SentDelta is Absolute with differences from what was last sent. It needs a
	// link that loses nothing.
	SentDelta
	// AckedDelta is Absolute with differences from what was last acknowledged.
	AckedDelta
)

const (
	tickBits  = 16 // enough for the scene; a game would let it wrap
	countBits = 10
	maskBits  = 32
	ageK      = 3
	window    = 64 // ticks for which a packet can serve as a baseline

	restingRate, movingRate, nearbyRate = 0.05, 1, 2
	nearby                              = 10 // metres from the plough
)

// gapK is the Golomb order that suits the gaps between a recipe's ids.
func (r Recipe) gapK() int {
	return [...]int{Everything: 0, Absolute: 3, SentDelta: 1, AckedDelta: 1}[r]
}

// leastBits is the size of a recipe's smallest body, without its id.
func (r Recipe) leastBits() int {
	return [...]int{Everything: 77, Absolute: 77, SentDelta: 2, AckedDelta: 2 + ageK}[r]
}

// New returns both ends of a stream that follows the recipe.
func (r Recipe) New() (Server, Client, error) {
	return &recipeServer{recipe: r}, &recipeClient{recipe: r}, nil
}

// stamped is a record with the tick at which it was true, or zero for none.
type stamped struct {
	Record
	tick int
}

type recipeServer struct {
	recipe     Recipe
	tick       int
	scores     priority.Accumulator
	order      []uint32
	bases      [yard.Bodies]stamped
	sent       [window]sentPacket
	w, scratch wire.Writer
}

type sentPacket struct {
	tick    int
	ids     []uint32
	records []Record
}

func (s *recipeServer) AppendPacket(dst []byte, tick int, world *World) ([]byte, error) {
	s.tick = tick
	frame, records := world.at(tick)
	for i := range frame {
		s.scores.Bump(uint32(i), rate(&frame[i], frame[yard.Plough].Position))
	}
	p := &s.sent[tick%window]
	*p = sentPacket{tick: tick, ids: s.choose(p.ids[:0], records), records: records}
	s.scores.Sent(p.ids...)

	s.w.Reset(dst)
	s.w.Bits(uint64(tick), tickBits)
	s.w.Bits(uint64(len(p.ids)), countBits)
	next := uint32(0)
	for _, id := range p.ids {
		s.w.Golomb(uint64(id-next), s.recipe.gapK())
		s.writeBody(&s.w, id, &records[id])
		next = id + 1
	}
	if s.recipe == SentDelta {
		s.buildOn(p)
	}
	return s.w.Bytes(), nil
}

func rate(b *yard.Body, plough yard.Vec) float32 {
	switch {
	case !b.Awake:
		return restingRate
	case b.Position.Sub(plough).Len() <= nearby:
		return nearbyRate
	}
	return movingRate
}

// choose goes down the ranking, and keeps each body that fits in the ascending
// list ids. It takes a body's cost from the encoder.
func (s *recipeServer) choose(ids []uint32, records []Record) []uint32 {
	room := (Budget/8/yard.TickRate-Overhead)*8 - tickBits - countBits
	if s.recipe == Everything {
		room = math.MaxInt32
	}
	gap := func(n uint32) int { return wire.GolombLen(uint64(n), s.recipe.gapK()) }
	s.order = s.scores.AppendOrder(s.order[:0])
	for _, id := range s.order {
		if room < s.recipe.leastBits() {
			break
		}
		s.scratch.Reset(s.scratch.Bytes()[:0])
		s.writeBody(&s.scratch, id, &records[id])
		if s.scratch.Len() > room {
			continue
		}
		at, _ := slices.BinarySearch(ids, id)
		from := uint32(0)
		if at > 0 {
			from = ids[at-1] + 1
		}
		cost := s.scratch.Len() + gap(id-from)
		if at < len(ids) { // it splits a gap in two
			cost += gap(ids[at]-id-1) - gap(ids[at]-from)
		}
		if cost <= room {
			ids, room = slices.Insert(ids, at, id), room-cost
		}
	}
	return ids
}

func (s *recipeServer) writeBody(w *wire.Writer, id uint32, r *Record) {
	base := &s.bases[id]
	usable := base.tick > 0
	switch s.recipe {
	case SentDelta:
		w.Bool(usable)
	case AckedDelta:
		age := s.tick - base.tick
		if usable = usable && age < window; !usable {
			age = 0
		}
		w.Golomb(uint64(age), ageK)
	}
	if usable {
		r.write(w, &base.Record)
	} else {
		r.write(w, nil)
	}
}

// buildOn makes a packet the baseline of each body in it that has no newer one.
func (s *recipeServer) buildOn(p *sentPacket) {
	for _, id := range p.ids {
		if s.bases[id].tick < p.tick {
			s.bases[id] = stamped{p.records[id], p.tick}
		}
	}
}

func (s *recipeServer) Receive(ack []byte) error {
	var rd wire.Reader
	rd.Reset(ack)
	arrived := delta.NewAckWindow(rd.Bits(tickBits), rd.Bits(maskBits))
	if err := rd.Err(); err != nil {
		return err
	}
	for i := range s.sent {
		if p := &s.sent[i]; arrived.Contains(uint64(p.tick)) {
			s.buildOn(p)
			p.ids = p.ids[:0]
		}
	}
	return nil
}
