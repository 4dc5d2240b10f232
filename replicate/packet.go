package replicate

import "github.com/earshot-go/earshot/wire"

// AppendPacket appends this tick's packet for the viewer to dst. It appends
// nothing, and there is nothing to send, if the viewer has no news, is saving its
// budget, is waiting for a silent client, or has already been served this tick.
// The only error is [ErrNoViewer].
func (v *Viewer) AppendPacket(dst []byte) ([]byte, error) {
	s := v.server
	if s == nil {
		return dst, ErrNoViewer
	}
	b := s.benches.get()
	dst = v.serve(dst, b)
	s.benches.put(b)
	return dst, nil
}

func (v *Viewer) serve(dst []byte, b *bench) []byte {
	s := v.server
	if v.served == s.tick {
		return dst
	}
	v.elapsed = 1
	if v.served != 0 {
		v.elapsed = uint32(min(s.tick-v.served, maxWait))
	}
	v.served = s.tick
	v.look(b)
	v.survey(b, !v.crowded)
	v.lookAtCrowd(b)
	v.inputs.advance(s.tick)
	v.outbox.expire(s.tick, &v.stats)
	v.beginCounts()

	room := v.packetBitsWithin(v.pacer.allowance(s.now, s.cfg.interval()))
	b.out.Reset(dst)
	var ok bool
	if v.stream.open() {
		ok = v.compose(b, room)
	} else {
		v.postpone(b.updates)
		ok = v.probe(b, room)
	}
	if ok {
		cost := v.cost(b.out.Len())
		v.pacer.spend(cost, s.now)
		v.stream.lastSent = s.now
		v.stats.Packets++
		v.stats.Bits += uint64(cost)
		dst = b.out.Bytes()
	}
	b.out.Reset(nil)
	v.dropSpent(b)
	return dst
}

// cost returns what a packet of so many bits takes from the budget.
func (v *Viewer) cost(bits int) int64 { return int64(8 * (bytesFor(bits) + v.server.cfg.Overhead)) }

// affords reports whether a packet of so many bits fits, and saves up for it if not.
func (v *Viewer) affords(bits, room int) bool {
	if bits > room {
		v.pacer.saving = v.cost(bits)
	}
	return bits <= room
}

// compose writes the next packet, in at most room bits, if one is due.
func (v *Viewer) compose(b *bench, room int) bool {
	s, st, w := v.server, &v.stream, &b.out
	messages := v.messageDemand(room)
	news := len(b.updates) > 0 || messages.first > 0 || v.inputs.hasNews()
	// While news is in flight, empty packets draw the acknowledgement that reveals its loss.
	if !news && st.seq > 0 && st.news <= st.base && s.now-st.lastSent < s.cfg.KeepAlive {
		return false
	}
	v.writeHeader(w, st.seq+1, s.tick)
	v.inputs.writeStatus(w)
	frame := w.Len() + tailBits
	total := measure(b.updates)
	runs := !v.crowded
	if v.crowded = frame+total.bits()+messages.total > room; v.crowded {
		if runs {
			v.survey(b, false)
		}
		if !v.choose(b, frame, room, messages) {
			v.postpone(b.updates)
			return false
		}
		total = measure(b.updates)
	}
	v.writeUpdates(b, total)
	w.Bool(b.synced)
	news = v.writeMessages(w, room) || news
	if v.crowded {
		v.takeTurns()
	}
	v.inputs.sent(st.seq + 1)
	st.sent(s.tick, s.now, news)
	if st.reliable {
		v.settle()
	}
	return true
}

// probe writes the empty packet that fills the window, or repeats it bit for bit.
func (v *Viewer) probe(b *bench, room int) bool {
	s, st, w := v.server, &v.stream, &b.out
	// A client that is answering must get its places in the window back for news.
	if st.reliable || s.now-st.lastSent < probeEvery || s.tick-st.progressed <= s.cfg.ticks(probeEvery) {
		return false
	}
	if st.probing() {
		v.writeHeader(w, st.seq, st.tickAt(0))
	} else {
		v.writeHeader(w, st.seq+1, s.tick)
	}
	w.Bool(false) // no input status
	w.Golomb(0, countOrder)
	w.Golomb(0, 0)
	w.Bits(0, tailBits)
	if !v.affords(w.Len(), room) {
		return false
	}
	if !st.probing() {
		st.sent(s.tick, s.now, false)
	}
	return true
}

// tally adds up updates, which it must be given in order of key.
type tally struct {
	ranked, keyed       uint64
	nextRank, lastIndex uint32
	size                int
}

func (t *tally) add(u *update) {
	t.size += int(u.size)
	if u.keyed() {
		t.size += wire.GolombLen(uint64(u.id-t.lastIndex), indexOrder)
		t.keyed, t.lastIndex = t.keyed+1, u.id
	} else {
		t.size += wire.GolombLen(uint64(u.id-t.nextRank), 0)
		t.ranked, t.nextRank = t.ranked+uint64(u.count), u.id+uint32(u.count)
	}
}

// bits returns the size of the two lists.
func (t *tally) bits() int {
	return t.size + wire.GolombLen(t.ranked, countOrder) + wire.GolombLen(t.keyed, 0)
}

func measure(updates []update) (t tally) {
	for i := range updates {
		t.add(&updates[i])
	}
	return t
}

// writeUpdates writes both lists, and records that the next packet mentions them.
func (v *Viewer) writeUpdates(b *bench, total tally) {
	w, slot := &b.out, slotOf(v.stream.seq+1)
	keyed := b.chosen[:0]
	w.Golomb(total.ranked, countOrder)
	var next uint32
	for i := range b.updates {
		u := &b.updates[i]
		if u.form != formRun {
			r := v.recordOf(u)
			r.sent, r.wait = r.sent|slot, 0
		}
		if u.keyed() {
			keyed = append(keyed, uint32(i))
			continue
		}
		from := w.Len()
		if u.id == next && u.form == formInline {
			w.Bits(u.body<<1|1, int(u.size)+1) // the code for no gap, and the body
		} else {
			w.Golomb(uint64(u.id-next), 0)
			b.writeBody(u)
		}
		next = u.id + uint32(u.count)
		v.countSent(u, w.Len()-from)
	}
	w.Golomb(total.keyed, 0)
	next = 0
	for _, i := range keyed {
		u, from := &b.updates[i], w.Len()
		w.Golomb(uint64(u.id-next), indexOrder)
		b.writeBody(u)
		next = u.id
		if u.form == formDeparture {
			v.recordOf(u).gone |= slot
		} else {
			v.countSent(u, w.Len()-from)
		}
	}
	b.chosen = keyed
	b.synced = b.synced || b.own >= 0
}

func (b *bench) writeBody(u *update) {
	if u.form == formInline {
		b.out.Bits(u.body, int(u.size))
	} else {
		b.out.Copy(b.memory, int(u.body), int(u.size))
	}
}
