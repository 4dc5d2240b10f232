// Package mention works out what a client holds of an entity, and which of its states
// a difference may refer to, from nothing but which packets mentioned it.
package mention

import (
	"github.com/earshot-go/earshot/replicate/internal/conn"
	"github.com/earshot-go/earshot/replicate/internal/schema"
)

// Log keeps no state of an entity, only which packets mentioned it: their ticks lead
// to the states in the world's history.
type Log struct {
	Sent    conn.PacketSet // the packets that mentioned it
	Gone    conn.PacketSet // those of them that said it had left
	Settled schema.Tick    // of the state that the client held before all those, or 0
}

// Add records a mention.
func (l *Log) Add(packet conn.PacketSet, leaves bool) {
	l.Sent |= packet
	if leaves {
		l.Gone |= packet
	}
}

// Retire frees the next packet's place in the sets from its use a window ago.
func (l *Log) Retire(st *conn.Stream) {
	place := conn.Only(st.Next())
	settled, then := l.Settled, st.TickOf(st.Next()) // in registers, so that neither test is a branch
	if l.Gone&place != 0 {
		then = 0
	}
	if l.Sent&st.Arrived()&place != 0 {
		settled = then
	}
	l.Settled = settled
	l.Sent &^= place
	l.Gone &^= place
}

// HeldAfter returns the tick of the state that a client holds if it applies just
// the given packets, or 0 if it does not hold the entity.
func (l *Log) HeldAfter(st *conn.Stream, packets conn.PacketSet) schema.Tick {
	if l.Sent&packets == 0 {
		return l.Settled
	}
	seq := st.SeqAt(st.ByAge(l.Sent & packets).Newest())
	if l.Gone.Has(seq) {
		return 0
	}
	return st.TickOf(seq)
}

// Present reports whether the client holds the entity whichever packets arrive.
func (l *Log) Present(st *conn.Stream) bool {
	return l.HeldAfter(st, st.Arrived()) != 0 && l.Gone&st.Flying() == 0
}

// Earliest returns the tick of the oldest mention in flight, if that is before since.
func (l *Log) Earliest(st *conn.Stream, since schema.Tick) schema.Tick {
	if flying := st.ByAge(l.Sent & st.Flying()); flying != 0 {
		return min(since, st.TickAt(flying.Oldest()))
	}
	return since
}

// LostDeparture reports whether a packet before the next said that it had left, and was lost.
func (l *Log) LostDeparture(st *conn.Stream) bool {
	return l.Gone&^(st.Arrived()|st.Flying()|conn.Only(st.Next())) != 0
}

// acceptableMiss is the chance of losing every copy at which no more are sent.
const acceptableMiss = 0.02

// Copies counts the packets in flight with news of the given tick, and reports
// whether they leave enough risk for one more to be worth sending.
func (l *Log) Copies(st *conn.Stream, tick schema.Tick, loss float64) (n uint8, wanted bool) {
	miss := 1.0
	for flying := st.ByAge(l.Sent & st.Flying()); flying != 0 && miss > acceptableMiss; n++ {
		age := flying.Newest()
		if st.TickAt(age) < tick {
			break
		}
		flying, miss = flying.Without(age), miss*loss
	}
	return n, miss > acceptableMiss
}
