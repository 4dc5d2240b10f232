// Package bench times a server tick through Earshot's public API, beside the
// plain Go that one would write first and a quadtree library, and checks that
// all of them give the same answers.
//
//	go -C internal/bench test -bench Tick
//	go -C internal/bench test -bench Tick -tags purego
//	go -C internal/bench test -bench 'Grid|Heap|Packets|Apply'
//
// Entities lie uniformly in a square, move half a unit each tick and bounce off
// the walls. The first few are viewers with a radius of 100, and see about 300.
// In the crowd, all the viewers stay inside one disc of radius 50.
//
// Each stage of BenchmarkTick includes the one before it:
//
//   - relevance rebuilds the index, and finds who each viewer sees, who entered
//     and who left.
//   - priority adds 2 - d²/r² to the score of each entity in view, and takes the
//     best 64 in rank order. A score is forgotten on leaving.
//   - delta plans the change to each viewer's set, with its digest, against an
//     acknowledgement that comes six ticks late.
//   - packets is replicate instead, from end to end: it takes the acknowledgements,
//     sets x, y, heading and health on every entity, and builds a packet of at most
//     1,200 bytes for each viewer. Its plain is that of delta.
//
// Moving the entities is not timed. ns/op is the mean tick, and best-ns/op the
// fastest, which is steadier on a busy machine.
package bench
