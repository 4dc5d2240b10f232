// Package replicate takes a game's world each tick and gives one packet for each
// client; a client applies what arrives and ends up with what it should see. It
// opens no socket and reads no clock.
//
// Under any loss, duplication and reordering:
//
//  1. Each entity on a replica is in a state that the server held at one tick,
//     less the fields hidden from that viewer, and never steps back in time. Only
//     a change too large for a packet leaves its collections [Sighting.Behind].
//  2. Once the world stops changing, every replica becomes exactly its viewer's
//     quantised view.
//  3. No packet exceeds the limit, no second exceeds the budget, and no visible
//     entity starves.
//  4. An unchanged, acknowledged entity costs no bits, and an entity that was
//     never in a view is never named in that viewer's packets.
//
// A packet must not be held back while 32,768 later ones are delivered. Packets
// are checked, but neither signed nor encrypted: that is the transport's job.
//
// # On both sides
//
// Describe the game with [NewSchema], [Define], [DefineEvent] and [DefineInput].
// Fields are [Float], [Angle], [Rotation], [Int], [Enum], [Bool], [String], [Int64],
// [Float64] and [Ref], and [Struct], [List], [Map] and [Bytes]; [Field.Axis] marks the
// position. With [Config.Format] 2 there are also [DefineMessage], [DefineRequest],
// [DefineDownload] and [DefineUpload], and the [Schema] may change under old clients.
//
// # On the server, each tick
//
//  1. [Viewer.Receive] what has arrived, and run [Viewer.Dispatch] and
//     [Input.AppendDue]. Judge shots with [Kind.Rewind].
//  2. [Kind.Spawn], [Kind.Set], [Kind.Teleport], [Server.Despawn] and [Event.Send].
//  3. [Server.Tick].
//  4. [Viewer.AppendPacket] for each client, or [Server.Serve] for all in parallel.
//
// Who sees what: [Viewer.Follow], [Viewer.SetRadius], [Viewer.Subscribe],
// [Server.SetAlwaysRelevant], [Server.SetParent], [Server.SetSpace],
// [Server.SetOwnerOnly], [Field.OwnerOnly], [Field.GroupOnly], [Config.Veto] and
// [Viewer.SetCrowds]. What goes first: [ViewerConfig.Budget] and [Config.Priority].
// How it is going: [Viewer.Stats].
//
// # On the client, each frame
//
//  1. Once a tick, [Predictor.Send] or [Input.Send]. It comes first so that the
//     input is tied to the picture that the player was looking at.
//  2. [Replica.Apply] what has arrived; [Kind.On] and [Event.On] set its handlers.
//  3. Once a tick, [Replica.AppendAck].
//  4. [Replica.Advance], then draw [Kind.Drawn] and [Predictor.Render].
//
// To predict vehicles and projectiles too, use a [Prediction] in place of the [Predictor].
package replicate
