package reliable

import (
	"slices"

	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/format2"
	"github.com/earshot-go/earshot/wire"
)

// overheard lists the streams that mean anything to one who is not the client.
var overheard = [...]format2.StreamID{format2.Control, format2.Events, format2.Collections}

// overhear leaves of a part only what those need.
func (p *Part) overhear() {
	p.report.Present = false
	p.section.Fragments = slices.DeleteFunc(p.section.Fragments, func(f format2.Fragment) bool {
		return !slices.Contains(overheard[:], f.Stream)
	})
}

// Report returns the part's report, for reading.
func (p *Part) Report() *format2.Report { return &p.report }

// Save writes what has arrived of the overheard streams, for a keyframe.
func (r *Receiver) Save(w *wire.Writer) {
	for _, stream := range overheard {
		in := &r.streams[stream]
		w.Golomb(in.taken, 0)
		w.Golomb(uint64(in.queue.Len()), 0)
		for i := range in.queue.Len() {
			in.queue.At(i).save(w)
		}
	}
}

func (m *incoming) save(w *wire.Writer) {
	w.Bool(m.cancelled)
	w.Bool(m.ended)
	w.Golomb(uint64(len(m.data)), 0)
	for at, b := range m.data {
		arrived := m.have == nil || m.have[at/64]>>(at%64)&1 != 0
		w.Bool(arrived)
		if arrived {
			w.Bits(uint64(b), 8)
		}
	}
}

// Load reads that into a receiver that has its limits, and nothing else.
func (r *Receiver) Load(from *codec.Reader) {
	for _, stream := range overheard {
		in := &r.streams[stream]
		in.taken = from.Count(0, 1<<62)
		for n := from.Count(0, uint64(min(format2.MessageWindow, r.limits[stream]))); n > 0 && from.OK(); n-- {
			m := loadMessage(from, r.limits[stream]-in.bytes)
			in.queue.Push(m)
			in.bytes += len(m.data)
		}
	}
}

func loadMessage(r *codec.Reader, room int) (m incoming) {
	m.cancelled, m.ended = r.Bool(), r.Bool()
	m.data = make([]byte, r.Count(0, uint64(min(room, r.Remaining()))))
	m.have = make([]uint64, (len(m.data)+63)/64)
	for at := range m.data {
		if arrived := r.Bool(); arrived {
			m.data[at] = byte(r.Bits(8))
			m.have[at/64] |= 1 << (at % 64)
			m.count++
		}
	}
	return m
}
