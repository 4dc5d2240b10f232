package delta

import "github.com/earshot-go/earshot/internal/digest"

// Key is the constraint on a stream's keys: dense indices, [SlotKey] values or
// the game's own ids.
type Key interface{ ~uint32 | ~uint64 }

// Digest summarises a set of keys, whatever their order, so that two ends can
// tell whether they agree. It detects accidents, not forgery. It does not check
// membership: a key inserted twice counts twice. The zero value is the empty set.
type Digest struct {
	sum   uint64
	count uint32
}

// DigestOf returns the digest of keys, which must be distinct.
//
// Two digests agree only over the same keys. A visibility set digests indices, so
// either stream those indices, or digest the [SlotKey] of each with DigestOf.
func DigestOf[K Key](keys []K) uint64 {
	var d Digest
	for _, key := range keys {
		d.Insert(uint64(key))
	}
	return d.Sum64()
}

// Insert adds a key.
func (d *Digest) Insert(key uint64) {
	d.sum += digest.Mix(key)
	d.count++
}

// Remove takes out a key that was inserted.
func (d *Digest) Remove(key uint64) {
	d.sum -= digest.Mix(key)
	d.count--
}

// Len returns the number of keys.
func (d *Digest) Len() int { return int(d.count) }

// Sum64 returns the digest. That of the empty set is not zero.
func (d *Digest) Sum64() uint64 { return digest.Finish(d.sum, d.count) }

// Clear empties the set.
func (d *Digest) Clear() { *d = Digest{} }
