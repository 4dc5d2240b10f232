// Package congestion finds how fast a path can be sent to, from the delay and the
// loss that acknowledgements show. It has no clock and no socket.
//
// The design is that of Google Congestion Control (draft-ietf-rmcat-gcc): a rate
// that rises until delay grows, and then falls to a little under what was delivered.
package congestion
