// Package aggregate replaces distant groups of weighted points with one point
// each, at the group's centroid. It suits what a client computes with, such as
// gravity, noise or a crowd's size, where leaving the far points out would
// change the answer. Points lie on the X/Z ground plane.
//
//   - Index the points once a tick: [Tree.RebuildIn], or [Tree.Rebuild] for a
//     world without bounds.
//   - Summarise them for each viewer: [Tree.AppendSummaries].
//   - Find the points behind a summary: [Tree.Members].
//   - See whether any point was left out as not finite: [Tree.Stats].
//
// # Choosing theta
//
// A square of the tree is summarised when its side is less than theta times the
// distance from the viewer to its centroid. Zero gives every point exactly.
// About 0.5 suits a simulation and 1.5 a drawing. Above about 1, a square that
// the viewer is in or beside can be summarised, which a simulation may find
// worse than not hearing of those points at all.
package aggregate
