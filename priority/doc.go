// Package priority chooses which of the relevant entities fit a packet. Each has
// a score that grows while it waits and returns to zero when it is sent, so the
// important ones go often and none starves.
//
//   - Keep scores over a small, dense range of indices: [Accumulator].
//   - Keep them for one viewer of a large world: [Sparse], following the view
//     with [Sparse.Update] and scoring with [Sparse.BumpAll].
//   - Send a fixed number of entities: [Accumulator.AppendTake].
//   - Fit a budget whose costs are known: [Accumulator.AppendFill], and
//     [Accumulator.Oversized] for what can never fit.
//   - Pack until the packet is really full: [Accumulator.AppendOrder], then
//     [Accumulator.Sent].
//   - Rank scores that you store yourself: [Ranker].
//
// Ties break by index, so a replay chooses what the server chose, on any
// platform. Nothing here allocates once its buffers have grown.
package priority
