package delta_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/clientutils"
	"github.com/earshot-go/earshot/delta"
)

// model explores every run of a small stream. Before each packet the set becomes
// any subset of the free keys, and the server hears nothing, or an acknowledgement
// of any packet newer than the last acknowledged, or a request to resynchronise.
//
// The network needs no branches of its own. A mirror refuses old packets, so when
// it applies packet n it holds the result of some packet from the acknowledged one
// to n-1, or nothing if none was acknowledged. The model tries packet n on each of
// those, which by induction covers all loss, duplication and reordering.
type model struct {
	config         delta.Config
	free, fixed    int // keys that come and go, and keys that stay
	rounds         int
	plainDiff      bool // the control: send only the difference from the acknowledged set
	servers        []delta.Baseline[uint32]
	states         []uint32 // by packet: its set, as a bit mask
	mirror         clientutils.Mirror[uint32]
	packet, primer delta.Packet[uint32]
	keys           []uint32

	deltas, fulls, failures int
}

func appendBits(dst []uint32, mask uint32) []uint32 {
	for key := uint32(0); mask>>key != 0; key++ {
		if mask>>key&1 != 0 {
			dst = append(dst, key)
		}
	}
	return dst
}

func (m *model) run() *model {
	m.servers, m.states = make([]delta.Baseline[uint32], m.rounds+2), make([]uint32, m.rounds+1)
	m.servers[0].CopyFrom(delta.New[uint32](m.config))
	m.explore(1, 0)
	return m
}

func (m *model) ack(seq int) delta.Ack {
	m.keys = appendBits(m.keys[:0], m.states[seq])
	return delta.Ack{Seq: uint64(seq), Digest: delta.DigestOf(m.keys)}
}

func (m *model) check(ok bool) {
	if !ok {
		m.failures++
	}
}

func (m *model) explore(seq, acked int) {
	for heard := acked; heard <= seq; heard++ {
		resync := heard == seq
		if resync && acked >= seq-1 {
			continue
		}
		for subset := range uint32(1) << m.free {
			b, oldest := &m.servers[seq], heard
			b.CopyFrom(&m.servers[seq-1])
			if resync {
				oldest = acked
				m.check(b.Acknowledge(delta.Ack{Seq: uint64(seq - 1), Resync: true}, 0) != nil)
			} else if heard > acked {
				m.check(b.Acknowledge(m.ack(heard), 0) == nil)
			}
			want := subset | (1<<m.fixed-1)<<m.free
			m.keys = appendBits(m.keys[:0], want)
			b.Set(m.keys)
			m.send(b, seq, oldest, want)
			m.check(m.packet.Full || !resync)
			if seq < m.rounds {
				m.explore(seq+1, oldest)
			} else {
				m.settle(b, want)
			}
		}
	}
}

// send plans packet seq and tries it on every state from oldest on.
func (m *model) send(b *delta.Baseline[uint32], seq, oldest int, want uint32) {
	p := &m.packet
	b.Plan(p)
	if p.Full {
		m.fulls++
	} else if m.deltas++; m.plainDiff {
		p.Entered, p.Left = appendBits(nil, want&^m.states[p.Base]), appendBits(nil, m.states[p.Base]&^want)
	}
	m.check(m.config.MaxKeys == 0 || len(p.Entered)+len(p.Left) <= m.config.MaxKeys)
	for held := oldest; held < seq; held++ {
		m.mirror.Reset()
		if held > 0 {
			keys := appendBits(m.primer.Entered[:0], m.states[held])
			m.primer = delta.Packet[uint32]{Seq: uint64(held), Full: true, Entered: keys, Digest: delta.DigestOf(keys)}
			m.check(m.mirror.Apply(&m.primer) == nil)
		}
		m.check(m.mirror.Apply(p) == nil)
		var got uint32
		for key := range m.mirror.All() {
			got |= 1 << key
		}
		m.check(held == oldest || got == m.states[seq])
		m.check(got == want || b.Stats().Waiting > 0)
		m.states[seq] = got
	}
}

// settle checks that a perfect link now brings the mirror to the set.
func (m *model) settle(b *delta.Baseline[uint32], want uint32) {
	for i := 0; b.Stats().Waiting > 0 && i < m.free+m.fixed; i++ {
		ack, _ := m.mirror.Ack()
		m.check(b.Acknowledge(ack, 0) == nil)
		b.Plan(&m.packet)
		m.check(m.mirror.Apply(&m.packet) == nil)
	}
	m.keys = appendBits(m.keys[:0], want)
	m.check(m.mirror.Digest() == delta.DigestOf(m.keys))
}

func TestEveryPacketIsExactOnEveryStateTheClientMayHold(t *testing.T) {
	configs := []delta.Config{{History: 8}, {History: 2}, {History: 1}, {History: 2, MaxKeys: 1}, {History: 2, MaxKeys: 2}}
	for _, config := range configs {
		for _, m := range []model{{free: 1, fixed: 1, rounds: 6}, {free: 2, fixed: 2, rounds: 4}, {free: 3, rounds: 3}} {
			name := fmt.Sprintf("history=%d,cap=%d,free=%d", config.History, config.MaxKeys, m.free)
			t.Run(name, func(t *testing.T) {
				m.config = config
				m.run()
				t.Logf("%d delta and %d full packets", m.deltas, m.fulls)
				require.Zero(t, m.failures)
				require.False(t, slices.Contains([]int{m.deltas, m.fulls}, 0), "both kinds of packet must occur")
			})
		}
	}
}

func TestTheModelCatchesAPlainDifferenceFromTheAcknowledgedSet(t *testing.T) {
	require.Zero(t, (&model{free: 1, fixed: 1, rounds: 3}).run().failures)
	require.Positive(t, (&model{free: 1, fixed: 1, rounds: 3, plainDiff: true}).run().failures)
}
