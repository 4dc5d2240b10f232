// Package ring provides a growable first-in, first-out queue.
package ring

// Ring is a queue in a circular buffer. It doubles when full and never shrinks,
// so a caller that bounds its length bounds its memory. The zero value is empty
// and ready to use.
type Ring[T any] struct {
	buf  []T // its length is zero or a power of two
	head int
	n    int
}

// Len returns the number of elements.
func (r *Ring[T]) Len() int { return r.n }

// Push adds v as the newest element.
func (r *Ring[T]) Push(v T) {
	if r.n == len(r.buf) {
		r.grow()
	}
	r.buf[(r.head+r.n)&(len(r.buf)-1)] = v
	r.n++
}

// At returns element i, counting from the oldest, and panics if there is none.
// The pointer is valid until the element is removed or Push is called.
func (r *Ring[T]) At(i int) *T {
	if uint(i) >= uint(r.n) {
		panic("ring: index out of range")
	}
	return &r.buf[(r.head+i)&(len(r.buf)-1)]
}

// PopFront removes and returns the oldest element, and panics if there is none.
func (r *Ring[T]) PopFront() T {
	v := take(r.At(0))
	r.head = (r.head + 1) & (len(r.buf) - 1)
	r.n--
	return v
}

// PopBack removes and returns the newest element, and panics if there is none.
func (r *Ring[T]) PopBack() T {
	v := take(r.At(r.n - 1))
	r.n--
	return v
}

// Clear removes every element and keeps the memory.
func (r *Ring[T]) Clear() {
	for i := range r.n {
		take(r.At(i))
	}
	r.head, r.n = 0, 0
}

func (r *Ring[T]) grow() {
	buf := make([]T, max(4, 2*len(r.buf)))
	n := copy(buf, r.buf[r.head:])
	copy(buf[n:], r.buf[:r.head])
	r.buf, r.head = buf, 0
}

// take zeroes the slot, so that the buffer keeps nothing alive.
func take[T any](slot *T) T {
	var zero T
	v := *slot
	*slot = zero
	return v
}
