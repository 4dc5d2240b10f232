// Package inputschedule runs each client input on the server tick that it
// names, and refuses those that name a tick too far from the present.
//
// Keep one schedule for each seat, and take the current tick from the
// simulation at every call.
//
//   - Queue an arriving input: [Schedule.Submit], which gives a [Verdict].
//   - Run discrete actions, where each one counts: [Schedule.AppendDue].
//   - Take only the last of the due inputs: [Schedule.ExecuteDue].
//   - Keep a stick or button in force across lost inputs, and see presses: [Held].
//   - Learn why inputs are refused, and by how much: [Schedule.Stats].
package inputschedule
