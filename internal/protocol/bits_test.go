package protocol

// This file, fields_test.go and the client files follow docs/protocol-1.md, and may
// import nothing from the library.

import "math/bits"

// refusal is what reading a bad packet panics with.
type refusal struct{}

func need(ok bool) {
	if !ok {
		panic(refusal{})
	}
}

func length(n int64) int { return bits.Len64(uint64(n)) }

func signed(v int64, n int) int64 { return v << (64 - n) >> (64 - n) }

func toSigned(v uint64) int64 {
	if v%2 == 1 {
		return -int64(v/2) - 1
	}
	return int64(v / 2)
}

type source struct {
	data []byte
	at   int
}

func (s *source) u(n int) (v int64) {
	for i := range n {
		need(s.at < 8*len(s.data))
		v |= int64(s.data[s.at/8]>>(s.at%8)&1) << i
		s.at++
	}
	return v
}

func (s *source) flag() bool { return s.u(1) == 1 }

func (s *source) g(k int) uint64 {
	z := 0
	for !s.flag() {
		z++
	}
	need(z+k <= 64)
	high, carry := bits.Add64(1<<z-1, uint64(s.u(z)), 0)
	need(carry == 0 && bits.Len64(high)+k <= 64)
	return high<<k + uint64(s.u(k))
}

// upTo reads a g code that may not exceed most.
func (s *source) upTo(k int, most int64) int64 {
	v := s.g(k)
	need(v <= uint64(most))
	return int64(v)
}

func (s *source) end() {
	left := 8*len(s.data) - s.at
	need(left < 8 && s.u(left) == 0)
}

type sink struct {
	data []byte
	at   int
}

func (s *sink) u(n int, v int64) {
	for i := range n {
		if s.at%8 == 0 {
			s.data = append(s.data, 0)
		}
		s.data[s.at/8] |= byte(v>>i&1) << (s.at % 8)
		s.at++
	}
}

func (s *sink) flag(set bool) {
	if set {
		s.u(1, 1)
	} else {
		s.u(1, 0)
	}
}

func (s *sink) g(k int, v int64) {
	z := length(v>>k+1) - 1
	s.u(z, 0)
	s.u(1, 1)
	s.u(z, v>>k-(1<<z-1))
	s.u(k, v)
}

func (s *sink) s(k int, v int64) { s.g(k, max(2*v, -2*v-1)) }
