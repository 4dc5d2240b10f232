// Package relevance finds who is near a viewer, and what changed since the last
// tick. It works on the (x, z) plane; package field adds the third axis.
//
// # Finding what is near
//
//   - Choose the cells: [NewQuantizer].
//   - Index an unbounded world each tick: [Grid], by [Grid.Clear], [Grid.Insert]
//     and [Grid.Build], or from a slice by [Grid.Rebuild].
//   - Ask who is within a radius: [Grid.AppendWithin], or
//     [Grid.AppendWithinSquared] for their distances too. To apply a test of
//     your own instead: [Grid.AppendCandidates].
//   - Serve viewers in an order that suits the cache: [Grid.IDs].
//
// # Turning that into spawns and despawns
//
//   - In a world of any size: a [View] for each viewer, [Marks] for each
//     goroutine, and [View.Update].
//   - As a bitset, with a digest: [VisibilitySet], [VisibilitySet.AppendDiff]
//     and [VisibilitySet.DigestKeys].
//   - Without flicker at the rim: [TierBoundary] and [View.UpdateTiered].
//
// # Publishing by cell
//
//   - Pack each occupied cell once: [Grid.Occupied], [Grid.Members], and
//     [Quantizer.Corner] with [CellFromKey] for positions relative to the cell.
//   - Find the cells that a viewer hears: [Quantizer.KeysInRadius] or
//     [Grid.OccupiedInRadius].
//   - Number the cells of a bounded world: [CellSpace] and [DenseGrid]. Keep a
//     value for each in a [CellTable], and a list or a payload in [CellLists].
//   - Sort by locality: [EncodeMorton2] and [EncodeMorton3].
//
// On amd64 the grids use AVX-512 or AVX2 when the processor has them. Other
// platforms, and builds with the purego tag, get the same results in the same
// order from plain Go. Nothing here allocates once its buffers have grown.
package relevance
