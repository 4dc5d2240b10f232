// Package congestion finds how fast a path can be sent to, from the delay and the
// loss that acknowledgements show. It has no clock and no socket.
//
// The design is that of Google Congestion Control (draft-ietf-rmcat-gcc-02): a rate
// that rises, to at most 1.5 times what is in use, until a detector with an adaptive
// threshold sees delay grow, and then falls to 0.85 of what was delivered. It differs
// where a game's stream does:
//
//   - Delay is the round trip above its recent minimum, since acknowledgements carry
//     no times. Minima of short groups stand in for the Kalman filter, and so a slow
//     frame, which holds up only some acknowledgements, shows nothing.
//   - Until the path shows a limit, nothing holds back a tick's first packet.
//   - The rate rises with the cube of the time since the last cut, as CUBIC's window
//     does, so that it stays long near a limit and soon finds a higher one.
//   - A window bounds what is in flight, as in SCReAM (RFC 8298), and drains a long queue.
//   - Loss counts only when it is far above the usual, or takes every large packet.
//     Each cut is a trial, and is undone if neither delay nor loss answers to it.
//
// Reports become samples in history.go. The filters of delay.go and loss.go read
// them, overuse.go judges, and cut.go and growth.go move the rate.
package congestion
