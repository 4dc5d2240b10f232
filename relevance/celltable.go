package relevance

import "iter"

// CellTable holds one T for each cell of a [CellSpace]. For a list or a payload
// of bytes in each cell, use [CellLists].
type CellTable[T any] struct {
	space CellSpace
	cells []T
}

// NewCellTable returns a table of zero values.
func NewCellTable[T any](space CellSpace) *CellTable[T] {
	space.mustBeMade()
	return &CellTable[T]{space, make([]T, space.Len())}
}

// Space returns the space that the table was made with.
func (t *CellTable[T]) Space() CellSpace { return t.space }

// Len returns the number of cells.
func (t *CellTable[T]) Len() int { return len(t.cells) }

// Get points to the value of a cell, or reports that the space has no such index.
func (t *CellTable[T]) Get(index uint32) (*T, bool) {
	if index >= uint32(len(t.cells)) {
		return nil, false
	}
	return &t.cells[index], true
}

// At points to the value of the cell that holds a position.
func (t *CellTable[T]) At(x, z float32) *T { return &t.cells[t.space.IndexOf(x, z)] }

// All yields the index of every cell, ascending, with a pointer to its value.
func (t *CellTable[T]) All() iter.Seq2[uint32, *T] {
	return func(yield func(uint32, *T) bool) {
		for i := range t.cells {
			if !yield(uint32(i), &t.cells[i]) {
				return
			}
		}
	}
}

// Clear sets every cell to the zero value.
func (t *CellTable[T]) Clear() { clear(t.cells) }

// CellLists holds a list for each cell of a [CellSpace]: the entities in it, the
// viewers listening to it, or the bytes published for it. Each list keeps its
// memory from tick to tick, and clearing visits only the lists in use.
type CellLists[T any] struct {
	space CellSpace
	lists [][]T
	used  VisibilitySet
}

// NewCellLists returns an empty list for each cell.
func NewCellLists[T any](space CellSpace) *CellLists[T] {
	space.mustBeMade()
	return &CellLists[T]{space, make([][]T, space.Len()), *NewVisibilitySet(space.Len())}
}

// Space returns the space that the lists were made with.
func (l *CellLists[T]) Space() CellSpace { return l.space }

// Len returns the number of cells.
func (l *CellLists[T]) Len() int { return len(l.lists) }

// Get borrows the list of a cell until that list next changes. It is empty for
// an index outside the space.
func (l *CellLists[T]) Get(index uint32) []T {
	if index >= uint32(len(l.lists)) {
		return nil
	}
	return l.lists[index]
}

// Add appends items to the list of a cell. It panics if index is outside the space.
func (l *CellLists[T]) Add(index uint32, items ...T) {
	l.Set(index, append(l.lists[index], items...))
}

// Set makes list the list of a cell, and takes ownership of it. To encode in
// place, append to the result of [CellLists.Get] and set that. It panics if
// index is outside the space.
func (l *CellLists[T]) Set(index uint32, list []T) {
	l.lists[index] = list
	l.used.Insert(index)
}

// Occupied yields each list that is not empty, by ascending index.
func (l *CellLists[T]) Occupied() iter.Seq2[uint32, []T] {
	return func(yield func(uint32, []T) bool) {
		for index := range l.used.All() {
			if list := l.lists[index]; len(list) > 0 && !yield(index, list) {
				return
			}
		}
	}
}

// Clear empties every list and keeps its memory.
func (l *CellLists[T]) Clear() {
	for index := range l.used.All() {
		clear(l.lists[index])
		l.lists[index] = l.lists[index][:0]
	}
	l.used.Clear()
}
