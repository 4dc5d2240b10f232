// Package errs holds the errors that replicate exports, so that its parts can
// wrap them. They are described there.
package errs

import "errors"

// Each stands behind the error of the same name in replicate.
var (
	ErrSchema         = errors.New("replicate: wrong schema")
	ErrConfig         = errors.New("replicate: invalid setting")
	ErrRange          = errors.New("replicate: value out of range")
	ErrNoEntity       = errors.New("replicate: no such entity")
	ErrNoViewer       = errors.New("replicate: no such viewer")
	ErrLimit          = errors.New("replicate: limit reached")
	ErrTooLarge       = errors.New("replicate: too large for a packet")
	ErrQueueFull      = errors.New("replicate: event queue full")
	ErrNotConnected   = errors.New("replicate: nothing has arrived from the server yet")
	ErrStale          = errors.New("replicate: stale packet")
	ErrMalformed      = errors.New("replicate: malformed packet")
	ErrOutdated       = errors.New("replicate: the client is too old for the server")
	ErrNeverSent      = errors.New("replicate: the stream ended before it was sent")
	ErrOutcomeUnknown = errors.New("replicate: the outcome is unknown")
	ErrCancelled      = errors.New("replicate: transfer cancelled")
	ErrVersion        = errors.New("replicate: unknown packet format")
)
