package transport

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/earshot-go/earshot/replicate/transport/internal/frame"
)

const (
	// repeatHello is the time between a client's Join or Resume frames.
	repeatHello = 250 * time.Millisecond
	// The pause between rounds of the dialers doubles from firstPause to longestPause.
	firstPause, longestPause = 100 * time.Millisecond, 2 * time.Second
)

// connector is a client's goroutine: it gets a seat, and gets it back.
type connector struct {
	cfg   ClientConfig
	links *linkConfig
	ctx   context.Context // its cause is a *CloseError

	// changes holds one, so a game that has stopped calling Receive stops reconnecting.
	changes chan change
	outcome atomic.Pointer[CloseError]
	running sync.WaitGroup // the links
	done    chan struct{}

	seated  bool // secret is that of a seat, as far as the client knows
	secret  frame.Secret
	attempt uint32
}

// change is an [Event] on its way to [Client.Receive].
type change struct {
	kind  EventKind
	link  *link
	cause *CloseError
}

func (c *connector) run() {
	c.outcome.Store(c.stayConnected())
	c.running.Wait()
	close(c.done)
}

func (c *connector) stayConnected() *CloseError {
	made, cause := c.round()
	for cause == nil {
		c.tell(made)
		<-made.link.ending
		cause = made.link.cause.Load()
		if cause.Reason.resumable() && c.cfg.Reconnect > 0 {
			c.tell(change{kind: Dropped, link: made.link, cause: cause})
			made, cause = c.reconnect()
		}
	}
	return cause
}

func (c *connector) tell(news change) {
	select {
	case c.changes <- news:
	case <-c.ctx.Done():
	}
}

func (c *connector) stopped() *CloseError { return lost(context.Cause(c.ctx)) }

func (c *connector) reconnect() (change, *CloseError) {
	deadline := time.Now().Add(c.cfg.Reconnect)
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		// The pause is random, so that clients that were cut off together come back apart.
		select {
		case <-time.After(pause/2 + rand.N(pause/2)):
		case <-c.ctx.Done():
			return change{}, c.stopped()
		}
		made, cause := c.round()
		if cause == nil || !cause.Reason.resumable() || time.Now().After(deadline) {
			return made, cause
		}
	}
}

// round tries each dialer, until one gives a seat or the server's final word.
func (c *connector) round() (change, *CloseError) {
	var failures []error
	var unsupported *CloseError
	for i, dial := range c.cfg.Dialers {
		made, cause := c.try(dial)
		if cause != nil && cause.Reason == NoSeat {
			c.seated = false
			made, cause = c.try(dial)
		}
		switch {
		case cause == nil:
			return made, nil
		case c.ctx.Err() != nil:
			return change{}, c.stopped()
		case cause.Reason == Unsupported:
			unsupported = cause // another carrier's packets may be large enough
		case !cause.Reason.resumable() || len(c.cfg.Dialers) == 1:
			return change{}, cause
		default:
			failures = append(failures, cause)
		}
		c.cfg.Logger.Debug("a dialer failed", "dialer", i, "cause", cause)
	}
	if unsupported != nil && (len(failures) == 0 || !c.seated) {
		return change{}, unsupported
	}
	return change{}, &CloseError{Reason: Lost, Err: errors.Join(failures...)}
}

// try makes one connection, and asks for a seat on it.
func (c *connector) try(dial Dialer) (change, *CloseError) {
	hello, kind, err := c.hello()
	if err != nil {
		return change{}, &CloseError{Reason: Lost, Err: err}
	}
	ctx, cancel := context.WithTimeout(c.ctx, c.cfg.DialTimeout)
	conn, err := dial(ctx)
	cancel()
	if err != nil {
		return change{}, &CloseError{Reason: Lost, Err: err}
	}
	l, welcomed := c.start(conn)
	secret, cause := c.await(l, &hello, welcomed)
	if cause != nil {
		return change{}, cause
	}
	if kind == Joined {
		c.attempt = 0
	}
	c.seated, c.secret = true, secret
	return change{kind: kind, link: l}, nil
}

// hello returns a connection's first frame, and the event that its success would be.
func (c *connector) hello() (frame.Frame, EventKind, error) {
	if c.seated {
		c.attempt++
		return frame.Frame{Type: frame.Resume, Attempt: c.attempt, Secret: c.secret}, Resumed, nil
	}
	ctx, cancel := context.WithTimeout(c.ctx, c.cfg.HandshakeTimeout)
	defer cancel()
	token, err := c.cfg.Token(ctx)
	if err == nil && len(token) > MaxToken {
		err = fmt.Errorf("%w: a token of %d bytes, where the most is %d", ErrConfig, len(token), MaxToken)
	}
	return frame.Frame{Type: frame.Join, Formats: formats, Body: []byte(token)}, Joined, err
}

// start runs a link, and returns the channel on which its Welcome's secret comes.
func (c *connector) start(conn Conn) (*link, <-chan frame.Secret) {
	l, welcomed := newLink(conn, c.links), make(chan frame.Secret, 1)
	handle := func(f frame.Frame) {
		switch {
		case l.seated.Load():
			l.play(f)
		case f.Type == frame.Welcome && !formats.Has(int(f.Format)):
			l.end(because(Unsupported, fmt.Sprintf("packet format %d was not offered", f.Format)))
		case f.Type == frame.Welcome:
			welcomed <- f.Secret
			l.seated.Store(true)
			l.send(&frame.Frame{Type: frame.Pong}) // which acknowledges the secret
		}
	}
	c.running.Go(func() {
		defer context.AfterFunc(c.ctx, func() { l.end(c.stopped()) })()
		l.run(func(int) bool { return true }, handle)
	})
	return l, welcomed
}

// await repeats hello until the server answers.
func (c *connector) await(l *link, hello *frame.Frame, welcomed <-chan frame.Secret) (frame.Secret, *CloseError) {
	repeat := time.NewTicker(min(repeatHello, c.cfg.Timeout/checksPerTimeout))
	defer repeat.Stop()
	expired := time.After(c.cfg.HandshakeTimeout)
	for l.cause.Load() == nil && len(welcomed) == 0 {
		l.send(hello)
		select {
		case secret := <-welcomed:
			return secret, nil
		case <-expired:
			l.end(because(Timeout, "the login took too long"))
		case <-repeat.C:
		case <-l.ending:
		}
	}
	// A Welcome that came just before the end holds the only secret that is still good.
	select {
	case secret := <-welcomed:
		return secret, nil
	default:
		return frame.Secret{}, l.cause.Load()
	}
}
