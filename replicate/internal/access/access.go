// Package access lets the packages beside replicate reach the insides of its public
// types, which then need no exported method that mentions an internal type.
package access

// Handle is embedded in a public type, under an unexported alias. It adds no exported name.
type Handle[T any] struct{ inside *T }

// To returns a handle to inside.
func To[T any](inside *T) Handle[T] { return Handle[T]{inside} }

func (h Handle[T]) reach() *T { return h.inside }

// Inside returns what a value's handle was made to, or nil for the zero handle.
func Inside[T any](holder interface{ reach() *T }) *T { return holder.reach() }
