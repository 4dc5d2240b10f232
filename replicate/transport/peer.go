package transport

import (
	"net/netip"
	"time"

	"github.com/earshot-go/earshot/replicate"
)

// Peer is a client's seat, which outlives its connections. It is for the tick's goroutine.
type Peer struct {
	grant  Grant // with the agreed format
	viewer *replicate.Viewer

	session *session // nil while the seat is held, and once it has ended
	carrier string
	remote  netip.AddrPort

	// secret is the one that the client is known to hold, and offered its replacement,
	// which it may hold. Either is good, and either may be zero, for none.
	secret, offered secretHash
	attempt         uint32 // of the Resume that last took the seat

	dropped *CloseError   // why the seat is held
	expires time.Duration // when a held seat ends, or a kick is forgotten
	ended   *CloseError
}

// Viewer returns the seat's viewer. It stays open, across connections, until the
// [Server.Receive] after the one that reports [Left].
func (p *Peer) Viewer() *replicate.Viewer { return p.viewer }

// Subject returns [Grant.Subject].
func (p *Peer) Subject() string { return p.grant.Subject }

// Format returns the packet format that was agreed.
func (p *Peer) Format() int { return p.grant.Viewer.Format }

// Connected reports whether the seat had a connection at the last [Server.Receive].
func (p *Peer) Connected() bool { return p.session != nil }

// Carrier names the carrier of the latest connection.
func (p *Peer) Carrier() string { return p.carrier }

// Remote returns the address from which the latest connection began.
func (p *Peer) Remote() netip.AddrPort { return p.remote }

// Kick ends the seat, and tells the client why: now, or when it tries to resume.
// [Server.Receive] then reports [Left]. On a seat that has ended it does nothing.
func (p *Peer) Kick(text string) { p.end(because(Kicked, text)) }

func (p *Peer) end(cause *CloseError) {
	if p.ended == nil {
		p.ended = cause
		p.disconnect(cause)
	}
}

func (p *Peer) disconnect(cause *CloseError) {
	if p.session != nil {
		p.session.end(cause)
		p.session = nil
	}
}
