// Package conformance checks the public API against answers recorded from the
// Rust crates that Earshot mirrors. It holds only tests.
//
// TestTraces replays each *.jsonl file in $EARSHOT_TRACES, a folder that is
// absolute or relative to the module's root. Each line of a trace is a JSON
// object with an op, its arguments and the answer wanted, and the op "new"
// starts a fresh case. The TestVectors functions replay plaza's own conformance
// vectors. Neither set of files is distributed with Earshot: by default they are
// read from the folders "traces" and "vectors" in ../shared, and the tests skip
// where that is absent.
//
// One more test checks that each Go name in docs/from-rust.md exists.
package conformance
