package replicate

import "errors"

// Errors are wrapped with their details: test for them with [errors.Is].
var (
	// ErrSchema reports an invalid definition, a kind used with a server or
	// replica that was built without it, or a peer whose schema differs.
	ErrSchema = errors.New("replicate: wrong schema")
	// ErrConfig reports a setting or an argument that makes no sense.
	ErrConfig = errors.New("replicate: invalid setting")
	// ErrRange reports a value that its field cannot hold, such as NaN.
	ErrRange = errors.New("replicate: value out of range")
	// ErrNoEntity reports a key that is stale, unknown or of another kind.
	ErrNoEntity = errors.New("replicate: no such entity")
	// ErrNoViewer reports a viewer that is closed or belongs to another server.
	ErrNoViewer = errors.New("replicate: no such viewer")
	// ErrLimit reports too many entities, viewers, groups or subscriptions.
	ErrLimit = errors.New("replicate: limit reached")
	// ErrTooLarge reports a kind or an event that no packet could carry.
	ErrTooLarge = errors.New("replicate: too large for a packet")
	// ErrQueueFull reports a viewer whose event queue has no room.
	ErrQueueFull = errors.New("replicate: event queue full")
	// ErrNotConnected reports an input given to a replica that has yet to apply a packet.
	ErrNotConnected = errors.New("replicate: nothing has arrived from the server yet")
	// ErrStale reports a packet that was duplicated, overtaken or meant for an
	// earlier connection. It is routine on a datagram link: carry on.
	ErrStale = errors.New("replicate: stale packet")
	// ErrMalformed reports bytes that a correct peer would not have sent.
	ErrMalformed = errors.New("replicate: malformed packet")
	// ErrVersion reports a packet in a format that this release does not read.
	ErrVersion = errors.New("replicate: unknown packet format")
)
