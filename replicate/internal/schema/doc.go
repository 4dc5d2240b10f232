// Package schema says what a state is.
//
// A [Layout] describes a struct as it travels: a state is a row of 32-bit words,
// in which each [Field] takes one or more lanes. A [Binding] moves a layout's
// states to and from a game's Go struct, and is the only user of unsafe. A
// [Catalog] lists a game's layouts.
package schema
