package sliceutil

const (
	pageBits = 10
	pageSize = 1 << pageBits
)

// Paged is a list that grows without moving more than a page of its elements, so
// that no one Append takes long. The zero value is empty.
type Paged[T any] struct {
	pages [][]T // all but the last are full
	n     int
}

// Len returns the number of elements.
func (p *Paged[T]) Len() int { return p.n }

// At returns element i. The pointer is valid until the next Append.
func (p *Paged[T]) At(i uint32) *T { return &p.pages[i>>pageBits][i%pageSize] }

// Append adds an element.
func (p *Paged[T]) Append(v T) {
	if p.n%pageSize == 0 {
		p.pages = append(p.pages, make([]T, 0, min(p.n, pageSize))) // the first grows as needed
	}
	last := &p.pages[len(p.pages)-1]
	*last, p.n = append(*last, v), p.n+1
}
