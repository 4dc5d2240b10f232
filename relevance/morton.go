package relevance

// EncodeMorton2 interleaves two coordinates: x takes the even bits and y the odd.
func EncodeMorton2(x, y uint32) uint64 { return spread2(x) | spread2(y)<<1 }

// DecodeMorton2 undoes [EncodeMorton2].
func DecodeMorton2(code uint64) (x, y uint32) { return squeeze2(code), squeeze2(code >> 1) }

// EncodeMorton3 interleaves the low 21 bits of three coordinates: x, y and z
// take every third bit, from bits 0, 1 and 2.
func EncodeMorton3(x, y, z uint32) uint64 { return spread3(x) | spread3(y)<<1 | spread3(z)<<2 }

// DecodeMorton3 undoes [EncodeMorton3]. It ignores the top bit of code.
func DecodeMorton3(code uint64) (x, y, z uint32) {
	return squeeze3(code), squeeze3(code >> 1), squeeze3(code >> 2)
}

func spread2(v uint32) uint64 {
	b := uint64(v)
	b = (b | b<<16) & 0x0000ffff0000ffff
	b = (b | b<<8) & 0x00ff00ff00ff00ff
	b = (b | b<<4) & 0x0f0f0f0f0f0f0f0f
	b = (b | b<<2) & 0x3333333333333333
	return (b | b<<1) & 0x5555555555555555
}

func squeeze2(b uint64) uint32 {
	b &= 0x5555555555555555
	b = (b | b>>1) & 0x3333333333333333
	b = (b | b>>2) & 0x0f0f0f0f0f0f0f0f
	b = (b | b>>4) & 0x00ff00ff00ff00ff
	b = (b | b>>8) & 0x0000ffff0000ffff
	return uint32(b | b>>16)
}

func spread3(v uint32) uint64 {
	b := uint64(v) & 0x1fffff
	b = (b | b<<32) & 0x001f00000000ffff
	b = (b | b<<16) & 0x001f0000ff0000ff
	b = (b | b<<8) & 0x100f00f00f00f00f
	b = (b | b<<4) & 0x10c30c30c30c30c3
	return (b | b<<2) & 0x1249249249249249
}

func squeeze3(b uint64) uint32 {
	b &= 0x1249249249249249
	b = (b | b>>2) & 0x10c30c30c30c30c3
	b = (b | b>>4) & 0x100f00f00f00f00f
	b = (b | b>>8) & 0x001f0000ff0000ff
	b = (b | b>>16) & 0x001f00000000ffff
	return uint32(b|b>>32) & 0x1fffff
}
