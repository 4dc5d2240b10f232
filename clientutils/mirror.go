package clientutils

import (
	"errors"
	"iter"
	"slices"

	"github.com/earshot-go/earshot/delta"
)

// Reasons for [Mirror.Apply] to refuse a packet. The stream survives them all.
var (
	ErrMirrorStale    = errors.New("clientutils: the packet is no newer than one already applied")
	ErrMirrorAhead    = errors.New("clientutils: the packet's sequence is implausibly far ahead")
	ErrMirrorBaseline = errors.New("clientutils: the packet builds on one that the mirror lacks")
	ErrMirrorDigest   = errors.New("clientutils: the packet does not lead to its digest")
	ErrMirrorFull     = errors.New("clientutils: the packet would exceed the mirror's MaxKeys")
)

const (
	// mirrorMaxSeq is more packets than a stream sends in 36 years at 60 Hz.
	mirrorMaxSeq = 1 << 36
	// mirrorMaxJump is the longest run of losses that one packet is believed for.
	mirrorMaxJump = 1024
)

// MirrorConfig configures a [Mirror]. Zero fields mean defaults.
type MirrorConfig struct {
	// MaxKeys bounds the set, and so the memory that a server can claim. The
	// default is 2^20.
	MaxKeys int
	// Lenient applies a packet in spite of a missing baseline or a wrong digest,
	// and only counts the mismatch. The set may then be wrong: use it to measure
	// the drift of a [delta.Naive] stream under loss.
	Lenient bool
}

// MirrorStats counts a mirror's packets since it was made or reset.
type MirrorStats struct {
	Applied    uint64 // packets applied
	Stale      uint64 // refused as old or repeated, which is ordinary
	Refused    uint64 // refused for any other reason
	Mismatches uint64 // found to lack their baseline or miss their digest
}

// Mirror is the client's end of a [delta.Baseline] stream. Its set is always one
// that the server sent, and never an older one than before. The zero value is
// ready to use, with the default configuration.
type Mirror[K delta.Key] struct {
	config        MirrorConfig
	now, next     mirrorState[K] // next is scratch for the packet being applied
	applied       uint64         // the newest packet applied
	wanted, leapt uint64         // the last packet refused as not fitting, and as far ahead
	stats         MirrorStats
}

// mirrorState is a set, and how it differs from the one before. All lists ascend.
type mirrorState[K delta.Key] struct {
	keys, entered, left []K
	digest              delta.Digest
}

// NewMirror returns an empty mirror. It panics if MaxKeys is negative.
func NewMirror[K delta.Key](config MirrorConfig) *Mirror[K] {
	if config.MaxKeys < 0 {
		panic("clientutils: NewMirror: MaxKeys must not be negative")
	}
	return &Mirror[K]{config: config}
}

// Apply brings the set to the state that p describes. On an error the set is
// unchanged: the error wraps [delta.ErrMalformed] or is one of the ErrMirror
// values. A packet that does not fit the set makes [Mirror.Ack] ask for a rebuild.
//
// One stray sequence number cannot lock out the real ones for long. Those from
// 2^36 up are refused, and a leap of more than 1,024 is believed only when a
// second packet follows it. Packets are not authenticated; leave that to the
// transport.
func (m *Mirror[K]) Apply(p *delta.Packet[K]) error {
	m.now.entered, m.now.left = m.now.entered[:0], m.now.left[:0]
	err := m.stage(p)
	switch {
	case err == nil:
		m.now, m.next = m.next, m.now
		m.applied, m.wanted, m.leapt = p.Seq, 0, 0
		m.stats.Applied++
	case errors.Is(err, ErrMirrorStale):
		m.stats.Stale++
	default:
		m.stats.Refused++
	}
	return err
}

// stage checks p and leaves its result in next.
func (m *Mirror[K]) stage(p *delta.Packet[K]) error {
	if err := p.Validate(); err != nil {
		return err
	}
	switch {
	case p.Seq <= m.applied:
		return ErrMirrorStale
	case p.Seq >= mirrorMaxSeq:
		return ErrMirrorAhead
	case m.applied > 0 && p.Seq-m.applied > mirrorMaxJump && (p.Seq <= m.leapt || p.Seq-m.leapt > mirrorMaxJump):
		m.leapt = p.Seq
		return ErrMirrorAhead
	}
	limit := m.config.MaxKeys
	if limit == 0 {
		limit = 1 << 20
	}
	if len(p.Entered) > limit {
		return ErrMirrorFull
	}
	m.next.derive(&m.now, p)
	if len(m.next.keys) > limit {
		return ErrMirrorFull
	}
	var err error
	switch {
	case p.Base > m.applied:
		err = ErrMirrorBaseline
	case p.Digest != m.next.digest.Sum64():
		err = ErrMirrorDigest
	default:
		return nil
	}
	m.stats.Mismatches++
	if m.config.Lenient {
		return nil
	}
	if !p.Full { // a full packet that misses its digest is itself at fault
		m.wanted = p.Seq
	}
	return err
}

// derive makes s the result of applying p to old.
func (s *mirrorState[K]) derive(old *mirrorState[K], p *delta.Packet[K]) {
	s.clear()
	s.digest = old.digest
	in, out := p.Entered, p.Left
	for _, key := range old.keys {
		for ; len(in) > 0 && in[0] < key; in = in[1:] {
			s.enter(in[0])
		}
		for len(out) > 0 && out[0] < key {
			out = out[1:]
		}
		switch {
		case len(in) > 0 && in[0] == key:
			s.keys, in = append(s.keys, key), in[1:]
		case p.Full || len(out) > 0 && out[0] == key:
			s.left = append(s.left, key)
			s.digest.Remove(uint64(key))
		default:
			s.keys = append(s.keys, key)
		}
	}
	for _, key := range in {
		s.enter(key)
	}
}

func (s *mirrorState[K]) enter(key K) {
	s.keys, s.entered = append(s.keys, key), append(s.entered, key)
	s.digest.Insert(uint64(key))
}

func (s *mirrorState[K]) clear() {
	*s = mirrorState[K]{keys: s.keys[:0], entered: s.entered[:0], left: s.left[:0]}
}

// Ack returns the report to send to the server, or false if there is nothing to
// report yet. Send one after each batch of arrivals.
func (m *Mirror[K]) Ack() (delta.Ack, bool) {
	if m.wanted != 0 {
		return delta.Ack{Seq: m.wanted, Digest: m.Digest(), Resync: true}, true
	}
	return delta.Ack{Seq: m.applied, Digest: m.Digest()}, m.applied != 0
}

// Entered returns, ascending, the keys that the last [Mirror.Apply] really added.
// Unlike a packet's own list it never repeats news, so spawn from it. The slice is
// valid until the mirror next changes.
func (m *Mirror[K]) Entered() []K { return m.now.entered }

// Left is like [Mirror.Entered], for the keys that were really removed.
func (m *Mirror[K]) Left() []K { return m.now.left }

// All yields the keys, ascending. Do not change the mirror meanwhile.
func (m *Mirror[K]) All() iter.Seq[K] { return slices.Values(m.now.keys) }

// Contains reports whether key is in the set.
func (m *Mirror[K]) Contains(key K) bool {
	_, found := slices.BinarySearch(m.now.keys, key)
	return found
}

// Len returns the size of the set.
func (m *Mirror[K]) Len() int { return len(m.now.keys) }

// Digest returns [delta.DigestOf] the set.
func (m *Mirror[K]) Digest() uint64 { return m.now.digest.Sum64() }

// Seq returns the newest packet applied, or zero.
func (m *Mirror[K]) Seq() uint64 { return m.applied }

// Stats returns the mirror's counters.
func (m *Mirror[K]) Stats() MirrorStats { return m.stats }

// Divergence compares the set with the server's keys, in any order, and returns
// those it should not hold and those it lacks, ascending. A digest says only that
// something is wrong; this says what. It allocates, and is meant for debugging.
func (m *Mirror[K]) Divergence(truth []K) (extra, missing []K) {
	var s mirrorState[K]
	s.derive(&m.now, &delta.Packet[K]{Full: true, Entered: slices.Compact(slices.Sorted(slices.Values(truth)))})
	return s.left, s.entered
}

// Clear empties the set but keeps its place in the stream, which notices and
// rebuilds it.
func (m *Mirror[K]) Clear() { m.now.clear() }

// Reset starts over, for a stream from a different [delta.Baseline].
func (m *Mirror[K]) Reset() {
	m.Clear()
	*m = Mirror[K]{config: m.config, now: m.now, next: m.next}
}
