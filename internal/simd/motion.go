package simd

import "math/bits"

// This kernel codes the differences of a block of entities as format 2 of replicate
// does, for those whose numbers are small enough for 32-bit arithmetic.

// MotionBlock is how many entities one call codes.
const MotionBlock = 128

// Motion is what depends on the baselines' ages. Weights are in 4,096ths.
type Motion struct {
	Slope, Newer, Older   int32
	Noise, Loose, Precise int32
	// Limit is the greatest change of a lane between two of the states. With it, the sum
	// of all the lanes' weighted changes must stay below 2^29.
	Limit int32
	// An entity is coded only if both halves of its run are at least these.
	LowRun, HighRun int32
}

// MotionLane describes one smooth lane.
type MotionLane struct {
	Width   int32 // 1 to 32
	Angular int32 // all ones, or zero
	Least   int32 // an angular lane's least spread
}

// MotionStates are an entity's state and its three baselines, newest first. Each holds
// a block of codes for each lane in turn.
type MotionStates [4][]uint32

// PackMotion gives each entity its bits, shifted left by six, plus their count; or zero
// if it does not qualify, a lane changes that was not moving, or those exceed 56.
func PackMotion(out *[MotionBlock]uint64, runs *[MotionBlock]uint32, states *MotionStates, lanes []MotionLane, m *Motion) {
	for _, s := range states {
		_ = s[:len(lanes)*MotionBlock]
	}
	packMotion(out, runs, states, lanes, m)
}

// laneMotion is one lane of one entity.
type laneMotion struct {
	change, step, before int32
	line, bend           int32
}

func (n *MotionLane) wrap(v int32) int32 { return v << (32 - n.Width) >> (32 - n.Width) }

func (m *Motion) of(n *MotionLane, states *MotionStates, at int) (l laneMotion) {
	s, a, b, c := states[0][at], states[1][at], states[2][at], states[3][at]
	l.change, l.step, l.before = n.wrap(int32(s-a)), n.wrap(int32(a-b)), n.wrap(int32(b-c))
	l.line, l.bend = l.step*m.Slope, l.step*m.Newer-l.before*m.Older
	return l
}

func abs32(v int32) int32 { return max(v, -v) }

func packMotionGo(out *[MotionBlock]uint64, runs *[MotionBlock]uint32, states *MotionStates, lanes []MotionLane, m *Motion) {
	for i := range out {
		out[i] = 0
		if int32(uint16(runs[i])) >= m.LowRun && int32(runs[i]>>16) >= m.HighRun {
			out[i] = m.pack(states, lanes, i)
		}
	}
}

func (m *Motion) pack(states *MotionStates, lanes []MotionLane, i int) uint64 {
	var totalBend, totalMiss int32
	for k := range lanes {
		l := m.of(&lanes[k], states, k*MotionBlock+i)
		if max(uint32(abs32(l.change)), uint32(abs32(l.step)), uint32(abs32(l.before))) > uint32(m.Limit) || l.change != 0 && l.step|l.before == 0 {
			return 0
		}
		bend := l.bend &^ lanes[k].Angular
		totalBend, totalMiss = totalBend+abs32(bend), totalMiss+abs32(l.change<<12-l.line-bend)
	}
	said := totalBend > m.Noise
	curved := said && totalMiss < totalBend-totalBend>>2
	body, size := uint64(bit(curved)), bit(said)
	for k := range lanes {
		n := &lanes[k]
		l := m.of(n, states, k*MotionBlock+i)
		if l.step|l.before == 0 {
			continue
		}
		short, spread := l.change<<12-l.line, totalBend>>2+totalBend>>5+m.Loose
		switch {
		case n.Angular != 0 && curved:
			spread = abs32(l.bend)>>1 + n.Least>>3
		case n.Angular != 0:
			spread = (abs32(l.line)+abs32(l.bend))*3>>3 + n.Least
		case curved:
			short, spread = short-l.bend, totalBend>>3+m.Precise
		}
		d := n.wrap((short + 2047) >> 12)
		code, length := riceCode(uint32(d<<1^d>>31), min(bits.Len32(uint32(spread>>11|1)), int(n.Width))-1)
		if length > 32 {
			return 0
		}
		body, size = body|code<<size, size+length
	}
	if size > 56 {
		return 0
	}
	return body<<6 | uint64(size)
}

// riceCode returns a Rice code of three steps that turns into an Exp-Golomb code.
func riceCode(v uint32, order int) (code uint64, length int) {
	high := uint64(v >> order)
	steps := min(high, 3)
	m := high - steps + 1
	z := bits.Len64(m) - 1
	length = int(steps) + 2*z + 1
	return ((m^1<<z)<<1|1)<<(int(steps)+z) | (uint64(v)-high<<order)<<length, length + order
}
