package view

import (
	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/conn"
	"github.com/earshot-go/earshot/replicate/internal/schema"
)

// record keeps no state of an entity, only which packets mentioned it: their
// ticks lead to the states in the world's history.
type record struct {
	sent      conn.PacketSet // the packets that mentioned it
	gone      conn.PacketSet // those of them that said it had left
	settled   schema.Tick    // of the state that the client held before all those, or 0
	since     schema.Tick    // from which it has had its present shape
	wait      uint32         // ticks for which it has had news that did not fit; at most maxWait
	destroyed bool           // it is out of view because it was despawned
	tries     uint8          // times that it has been reported as gone, copies aside; at most maxTries
	orphan    bool           // in format 2: the client may be keeping it from the game, for want of its parent
	asked     request        // of the packet being built
}

func (r *record) mention(packet conn.PacketSet, leaves bool) {
	r.sent, r.wait = r.sent|packet, 0
	if leaves {
		r.gone |= packet
	}
}

// maxTries is how often a departure is sent before the client is taken to be full. It
// refuses a packet that exceeds its limit on entities, which the server does not know,
// and with it the departures that would make room. So new entities wait for those.
const maxTries = 3

// retire frees the next packet's place in the sets from its use a window ago.
func (r *record) retire(st *conn.Stream) {
	place := conn.Only(st.Next())
	if r.sent&st.Arrived()&place != 0 {
		r.settled = st.TickOf(st.Next())
		if r.gone&place != 0 {
			r.settled = 0
		}
	}
	r.sent &^= place
	r.gone &^= place
}

// heldAfter returns the tick of the state that a client holds if it applies just
// the given packets, or 0 if it does not hold the entity.
func (r *record) heldAfter(st *conn.Stream, packets conn.PacketSet) schema.Tick {
	if r.sent&packets == 0 {
		return r.settled
	}
	seq := st.SeqAt(st.ByAge(r.sent & packets).Newest())
	if r.gone.Has(seq) {
		return 0
	}
	return st.TickOf(seq)
}

// present reports whether the client holds the entity whichever packets arrive.
func (r *record) present(st *conn.Stream) bool {
	return r.heldAfter(st, st.Arrived()) != 0 && r.gone&st.Flying() == 0
}

// olderAge returns the age of the second baseline among acknowledged mentions, or
// conn.NoAge or more.
func olderAge(mentions conn.AgeSet) conn.Age {
	newer := mentions.Newest()
	return mentions.NewestFrom(newer + conn.Age(codec.OlderGap(codec.Seq(newer+1))))
}

// older returns the tick of the second baseline, or 0. It may be a departure's.
func (r *record) older(st *conn.Stream) schema.Tick {
	if age := olderAge(st.ByAge(r.sent & st.Arrived())); age < conn.NoAge {
		return st.TickAt(age)
	}
	return 0
}

// acceptableMiss is the chance of losing every copy at which no more are sent.
const acceptableMiss = 0.02

// copies counts the packets in flight with news of the given tick, and reports
// whether they leave enough risk for one more to be worth sending.
func (r *record) copies(st *conn.Stream, tick schema.Tick, loss float64) (n uint8, wanted bool) {
	miss := 1.0
	for flying := st.ByAge(r.sent & st.Flying()); flying != 0 && miss > acceptableMiss; n++ {
		age := flying.Newest()
		if st.TickAt(age) < tick {
			break
		}
		flying, miss = flying.Without(age), miss*loss
	}
	return n, miss > acceptableMiss
}
