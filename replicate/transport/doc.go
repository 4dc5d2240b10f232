// Package transport puts a [replicate.Server] on the internet, with encrypted
// connections, login, timeouts and reconnection. The game keeps its loop.
//
// One [Server] serves every carrier at once. Each is a package with a listener and a
// [Dialer]: dtls for native clients, webtransport for browsers, and websocket for
// wherever UDP is blocked. [Gate] and [Conn] are for adding another.
//
// # On the server, each tick
//
//  1. [Server.Receive] gives the viewers what has arrived, and says who joined and left.
//  2. Change the world, and call [replicate.Server.Tick].
//  3. Pass [Server.Send] to [replicate.Server.Serve].
//
// # On the client, each frame
//
//  1. [Client.Receive] applies what has arrived, and says how the connection fares.
//  2. Once a tick, [Client.Send].
//
// None of these calls waits for the network.
//
// # Seats
//
// A client joins with a token, which [Config.Authenticate] checks, and gets a seat: a
// [Peer] with a viewer. If its connection is lost the seat is held for [Config.Grace],
// and the client takes it back, on any carrier, with a secret that only it holds.
// Reliable events, requests and transfers carry on exactly once. If the seat is gone,
// as after a restart of the server, the client joins afresh and its replica is reset.
package transport

// incomparable keeps a struct from being compared, so that it may gain any field.
type incomparable [0]func()
