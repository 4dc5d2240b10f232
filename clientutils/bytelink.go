package clientutils

// NewByteLink returns a link for datagrams, which measures and copies them.
//
// The sender keeps its slice and may reuse it as soon as [Link.Send] returns.
// The slices that [Link.AppendDue] yields belong to the link, and are valid
// until the next AppendDue on that link; clone one to keep it longer. The link
// recycles them, so it allocates nothing in steady state.
//
// It panics if rng is nil or cfg is invalid.
func NewByteLink(cfg LinkConfig, rng *Rand) *Link[[]byte] {
	l := NewSizedLink(cfg, rng, func(p []byte) int { return len(p) })
	l.copies = new(bytePool)
	return l
}

// bytePool recycles a byte link's buffers.
type bytePool struct {
	free, lent [][]byte
}

func (p *bytePool) clone(packet []byte) []byte {
	var buf []byte
	if last := len(p.free) - 1; last >= 0 {
		buf, p.free = p.free[last], p.free[:last]
	}
	return append(buf[:0], packet...)
}

func (p *bytePool) lend(packets [][]byte) {
	p.free = append(p.free, p.lent...)
	p.lent = append(p.lent[:0], packets...)
}
