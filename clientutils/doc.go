// Package clientutils is the client's half of the netcode: it predicts the
// player, draws everyone else smoothly, and simulates a bad network to test both.
package clientutils
