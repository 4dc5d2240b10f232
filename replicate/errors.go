package replicate

import "github.com/earshot-go/earshot/replicate/internal/errs"

// Errors are wrapped with their details: test for them with [errors.Is].
var (
	// ErrSchema reports an invalid definition, a kind used with a server or
	// replica that was built without it, or a peer whose schema differs.
	ErrSchema = errs.ErrSchema
	// ErrConfig reports a setting or an argument that makes no sense.
	ErrConfig = errs.ErrConfig
	// ErrRange reports a value that its field cannot hold, such as NaN.
	ErrRange = errs.ErrRange
	// ErrNoEntity reports a key that is stale, unknown or of another kind.
	ErrNoEntity = errs.ErrNoEntity
	// ErrNoViewer reports a viewer that is closed or belongs to another server.
	ErrNoViewer = errs.ErrNoViewer
	// ErrLimit reports too many entities, viewers, groups or subscriptions.
	ErrLimit = errs.ErrLimit
	// ErrTooLarge reports a kind or an event that no packet could carry.
	ErrTooLarge = errs.ErrTooLarge
	// ErrQueueFull reports a viewer whose event queue has no room.
	ErrQueueFull = errs.ErrQueueFull
	// ErrNotConnected reports an input given to a replica that has yet to apply a packet.
	ErrNotConnected = errs.ErrNotConnected
	// ErrStale reports a packet that was duplicated, overtaken or meant for an
	// earlier connection. It is routine on a datagram link: carry on.
	ErrStale = errs.ErrStale
	// ErrMalformed reports bytes that a correct peer would not have sent.
	ErrMalformed = errs.ErrMalformed
	// ErrVersion reports a packet in a format that this release does not read.
	ErrVersion = errs.ErrVersion
)
