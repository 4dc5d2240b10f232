// Package clientutils is the client's half of the netcode: it predicts the
// player, draws everyone else smoothly, and simulates a bad network to test both.
//
// Nothing here reads a clock or a socket. Times are durations since an epoch of
// the caller's choosing, and no type is safe to change from two goroutines.
//
// # Predict the entity that you control
//
//   - The server applies each input once: [PredictedPlayer].
//   - The server keeps applying the latest input: [HeldInputPredictor].
//   - Either, for a state that holds a slice: [NewPredictedPlayerFunc], [NewHeldInputPredictorFunc].
//   - Assemble your own: [PredictedEntity], [InputBuffer], [ErrorSmoother].
//   - Carry inputs up and states down: [SequencedInput], [AuthoritativeUpdate],
//     and [InputTracker] on the server.
//   - Step both ends alike at any frame rate: [FixedTimestep].
//   - Hide corrections: [Smoothing], [Easing], [AdaptiveDecay].
//   - Notice abnormal ones: [CorrectionMonitor].
//
// # Draw everyone else
//
//   - Hold the set of entities that a delta stream describes: [Mirror].
//   - Blend between snapshots, and extrapolate a little: [SnapshotBuffer].
//   - Pick the instant to draw: [RenderClock].
//   - Pick how far behind to draw: [ArrivalMonitor].
//   - Measure the round trip and the server's clock: [RTTEstimator], [ClockSync].
//
// # Test on a bad network
//
//   - Delay, lose, duplicate, reorder, queue and stall packets: [Link], from
//     [NewLink] for values or [NewByteLink] for datagrams.
//   - Start from home Wi-Fi, a mobile network or a satellite: [LinkPreset].
//   - Repeat a run exactly: [Rand].
package clientutils
