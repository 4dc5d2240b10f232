// Package delta keeps a client's copy of a changing set of keys exact over a link
// that loses, repeats and reorders packets.
//
//   - Name entities so that a reused slot is a new key: [Allocator], [SlotKey].
//   - Keep one [Baseline] for each client. Tell it the set with [Baseline.Set], or
//     just the changes with [Baseline.Update]; send what [Baseline.Plan] gives;
//     pass each [Ack] to [Baseline.Acknowledge].
//   - Put them on the wire with [Packet.AppendBinary] and [Ack.AppendBinary], and
//     apply packets on the client with Mirror in package clientutils.
//   - Fit a datagram with [Config.MaxKeys], and spare a silent client with
//     [Baseline.ShouldSend].
//   - Watch a stream's health with [Baseline.Stats].
//   - Compare sets with [Digest], and track arrivals in a protocol of your own with
//     [AckWindow].
//
// # Why a lost packet needs no repair
//
// The client refuses a packet older than one it has applied, so it holds the set
// of the packet it last acknowledged or of some later one. Those sets can differ
// only in keys that changed after the acknowledged packet. Each packet states the
// present membership of all such keys, so it is exact on top of any of them.
package delta
