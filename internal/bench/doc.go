// Package bench times a server tick through Earshot's public API, beside the
// plain Go that one would write first and a quadtree library, and checks that
// all of them give the same answers.
//
//	go -C internal/bench test -bench Tick
//	go -C internal/bench test -bench Tick -tags purego
//	go -C internal/bench test -bench 'Grid|Heap|Packets|Apply'
//	go -C internal/bench test -bench 'Live|Players|Events|OneMover|Growth'
//	internal/bench/compare COMMIT Live/tight/10k
//
// # Tick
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
//
// # Live
//
// BenchmarkLive is the packets stage as a game meets it. Entities turn, stop and
// start. Viewer i's acknowledgements are 1 + i mod 8 ticks late, a quarter of them
// one tick later still, and 2% of packets are lost each way.
//
//   - live has no budget.
//   - tight gives each viewer 64 kbit/s.
//   - throng is live with 1,000 entities, all viewers and all in each other's view.
//
// Real replicas play a first run, and are compared with the server. Their
// acknowledgements are then fed to a fresh server, which must send the same bytes. It
// is timed alone, from Receive to the last packet, after 100 ticks of warm-up.
//
// A first run takes much longer than the second, and at 100k and in the throng a few
// gigabytes. -cache DIR keeps it for as long as the server's bytes stay the same.
// -ticks sets how many ticks are timed, and -workers how many goroutines serve. To
// see only the timed ticks in a profile, give pprof -focus timedTick.
//
// # Players
//
// BenchmarkPlayers needs the recordings of package shareddata. Each distinct time is
// one tick, positions are rounded to 1 cm within ±256, and yaw and pitch to 16 bits.
// Eight viewers see everything, and acknowledge a tenth of a second late, rounded up
// to whole ticks. The figure is all downstream bits over changed states.
package bench
