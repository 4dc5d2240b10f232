//go:build !race && !wasm

package testbed

// Slow reports a build in which everything costs ten times as much, and a server allocates.
const Slow = false
