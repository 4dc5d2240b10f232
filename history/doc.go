// Package history keeps each entity's recent states, so that a server can judge
// a shot against the world as the shooter saw it.
//
//   - Record every entity each tick: [Buffer.Record].
//   - Record a jump that must not be interpolated: [Buffer.RecordTeleport].
//   - Rewind, refusing a time that is not covered: [Buffer.Within].
//   - Rewind, clamping to what is covered: [Buffer.At].
//   - Cap a rewind by what is held: [Buffer.OldestTime], [Buffer.NewestTime].
//   - Recover from a sample with a wrong time: [Buffer.DiscardAfter].
//   - Forget an entity that has gone: [Buffer.Remove].
//
// To rewind by up to d with a sample every step, set [Config.Capacity] to at
// least d/step + 1, rounding up. Count the client's render delay and its round
// trip in d.
package history
