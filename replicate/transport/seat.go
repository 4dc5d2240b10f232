package transport

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"errors"

	"github.com/earshot-go/earshot/replicate"
	"github.com/earshot-go/earshot/replicate/transport/internal/frame"
)

// formats is the packet formats that this release speaks, and newestFormat the highest.
const (
	formats      = frame.Formats(0b11)
	newestFormat = 2
)

// secretHash stands for a secret on the server, so that the time that a look-up takes
// says nothing of any secret.
type secretHash [sha256.Size]byte

// secrets finds the seat to which a secret belongs.
type secrets map[secretHash]*Peer

// offer makes a new secret for a seat, in place of any that is unacknowledged.
func (m secrets) offer(p *Peer) (secret frame.Secret) {
	rand.Read(secret[:])
	delete(m, p.offered)
	p.offered = sha256.Sum256(secret[:])
	m[p.offered] = p
	return secret
}

// acknowledge retires a seat's secret, since the client has the offered one.
func (m secrets) acknowledge(p *Peer) {
	if p.offered != (secretHash{}) {
		delete(m, p.secret)
		p.secret, p.offered = p.offered, secretHash{}
	}
}

func (m secrets) forget(p *Peer) {
	delete(m, p.secret)
	delete(m, p.offered)
}

// answer gives a session a seat, or tells it why not.
func (s *Server) answer(r *request) {
	if r.session.cause.Load() != nil {
		return
	}
	take := s.join
	if r.hello.Type == frame.Resume {
		take = s.resume
	}
	if cause := take(r); cause != nil {
		r.session.refuse(cause)
	}
}

func (s *Server) join(r *request) *CloseError {
	p := &Peer{grant: r.grant}
	format, ok := agreeFormat(r.grant.Viewer.Format, r.hello.Formats)
	if !ok {
		return because(Unsupported, "the client speaks none of the server's packet formats")
	}
	p.grant.Viewer.Format = format
	err := fitCarrier(p.grant.Viewer, &r.session.conn, func(cfg replicate.ViewerConfig) (err error) {
		p.viewer, err = s.world.AddViewer(cfg)
		return err
	})
	if errors.Is(err, replicate.ErrLimit) {
		return because(Full, "")
	} else if err != nil {
		return s.unsuited(err)
	}
	s.peers = append(s.peers, p)
	s.byViewer[p.viewer] = p
	s.connect(p, r.session, Joined)
	return nil
}

func (s *Server) resume(r *request) *CloseError {
	presented := secretHash(sha256.Sum256(r.hello.Secret[:]))
	p := s.secrets[presented]
	switch {
	case p == nil:
		return because(NoSeat, "")
	case p.ended != nil:
		return p.ended
	case r.hello.Attempt <= p.attempt:
		return because(Replaced, "")
	}
	if err := fitCarrier(p.grant.Viewer, &r.session.conn, p.viewer.Resume); err != nil {
		return s.unsuited(err)
	}
	if presented == p.offered {
		s.secrets.acknowledge(p)
	}
	p.attempt = r.hello.Attempt
	p.disconnect(because(Replaced, ""))
	s.connect(p, r.session, Resumed)
	return nil
}

func (s *Server) connect(p *Peer, to *session, kind EventKind) {
	p.session, p.carrier, p.remote, p.dropped = to, to.conn.Carrier, to.conn.Remote, nil
	to.seat(p.Format(), s.secrets.offer(p))
	s.report(kind, p, nil)
}

// unsuited is the cause for a viewer's configuration that the world refused. That may
// well be the game's mistake, so it is logged as a warning.
func (s *Server) unsuited(err error) *CloseError {
	s.cfg.Logger.Warn("a viewer could not be configured", "error", err)
	return &CloseError{Reason: Unsupported, Text: "the game cannot be played in that format on that carrier", Err: err}
}

// agreeFormat returns the format that the game requires, or if that is zero, the highest
// that the client speaks.
func agreeFormat(required int, spoken frame.Formats) (int, bool) {
	if required != 0 {
		return required, spoken.Has(required)
	}
	for format := newestFormat; format > 0; format-- {
		if spoken.Has(format) {
			return format, true
		}
	}
	return 0, false
}

// fitCarrier calls apply with cfg as it is on a connection.
func fitCarrier(cfg replicate.ViewerConfig, conn *Conn, apply func(replicate.ViewerConfig) error) error {
	cfg.Overhead, cfg.Reliable = conn.Overhead+frame.Header, conn.Reliable
	cfg.PacketLimit = min(cmp.Or(cfg.PacketLimit, replicate.MaxPacket), conn.FrameLimit+conn.Overhead)
	err := apply(cfg)
	if errors.Is(err, replicate.ErrConfig) && cfg.PacketLimit > cfg.Overhead {
		cfg.PacketLimit = 0 // the world's own limit is lower, or else this fails as well
		err = apply(cfg)
	}
	return err
}
