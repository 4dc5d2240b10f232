package delta

// change says that a key entered or left.
type change[K Key] struct {
	key   K
	stamp uint64 // a sequence number, doubled, plus one if the key entered
}

func entering[K Key](key K, seq uint64) change[K] { return change[K]{key, seq<<1 | 1} }
func leaving[K Key](key K, seq uint64) change[K]  { return change[K]{key, seq << 1} }

func (c change[K]) seq() uint64   { return c.stamp >> 1 }
func (c change[K]) entered() bool { return c.stamp&1 != 0 }

// merge merges src into dst, both ascending by key. Where both have a key, the
// two changes cancel if cancel is set, and otherwise src's replaces dst's.
func merge[K Key](dst, src []change[K], cancel bool) []change[K] {
	i := len(dst) - 1
	dst = append(dst, src...)
	out := len(dst)
	for j := len(src) - 1; j >= 0; j-- {
		c := src[j]
		for ; i >= 0 && dst[i].key > c.key; i-- {
			out--
			dst[out] = dst[i]
		}
		if i >= 0 && dst[i].key == c.key {
			if i--; cancel {
				continue
			}
		}
		out--
		dst[out] = c
	}
	if out == i+1 {
		return dst
	}
	return append(dst[:i+1], dst[out:]...)
}
