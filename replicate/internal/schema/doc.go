// Package schema says what a state is, and knows nothing of Go structs.
//
// A [Layout] describes a struct as it travels: a state is a row of 32-bit words, in
// which each [Field] takes one or more lanes. Lists, maps and byte strings lie beside
// the state, each an immutable [Collection]. A [Catalog] lists a game's layouts.
package schema
