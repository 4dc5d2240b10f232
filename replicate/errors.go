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
	// ErrQueueFull reports a queue of events, messages or payloads that has no room.
	ErrQueueFull = errs.ErrQueueFull
	// ErrNotConnected reports something given to a replica that has yet to apply a packet,
	// or in format 2, to get the server's schema.
	ErrNotConnected = errs.ErrNotConnected
	// ErrStale reports a packet that was duplicated, overtaken or meant for an
	// earlier connection. It is routine on a datagram link: carry on.
	ErrStale = errs.ErrStale
	// ErrMalformed reports bytes that a correct peer would not have sent.
	ErrMalformed = errs.ErrMalformed
	// ErrOutdated reports, with [ErrSchema], a client that the server turns away for
	// its version; see [Schema.SetVersion].
	ErrOutdated = errs.ErrOutdated
	// ErrNeverSent reports a request or a payload whose stream ended before any of it
	// had been sent. It is safe to send again.
	ErrNeverSent = errs.ErrNeverSent
	// ErrOutcomeUnknown reports one whose stream ended later, or that the server
	// abandoned: it may have been carried out.
	ErrOutcomeUnknown = errs.ErrOutcomeUnknown
	// ErrCancelled reports a [Transfer] that either end gave up.
	ErrCancelled = errs.ErrCancelled
	// ErrVersion reports a packet in a format that this release does not read.
	ErrVersion = errs.ErrVersion
)
