package client

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/earshot-go/earshot/examples/arena/game"
	"github.com/earshot-go/earshot/replicate"
	"github.com/earshot-go/earshot/replicate/transport"
)

const (
	// noticeAfter is the silence that the player is told of, before the transport gives up.
	noticeAfter = 1500 * time.Millisecond
	redialAfter = 2 * time.Second
)

// Session is a [Client] on the network, with its instruments. It is for one goroutine.
type Session struct {
	// Network is the bad network through which the game is played.
	Network Network

	client      *Client
	instruments *instruments
	play, watch connection
	trouble     string
	takenOver   bool
}

// Screen is all that the page shows in one frame.
type Screen struct {
	Scene
	// Trouble says what is wrong with the connection, if anything.
	Trouble string `json:"trouble"`
	Carrier string `json:"carrier"`
	// Report and Truth are nil unless they are fresh.
	Report *game.Report  `json:"report"`
	Truth  *game.Picture `json:"truth"`
}

// NewSession returns a session, which connects on its first frame. Its token is a
// secret of the visitor's own choosing: whoever presents it gets the visitor's seat.
func NewSession(token string, dialers ...transport.Dialer) (*Session, error) {
	s := &Session{trouble: "Connecting…"}
	var err error
	if s.client, err = New(); err != nil {
		return nil, err
	}
	if s.instruments, err = newInstruments(s.client.schema); err != nil {
		return nil, err
	}
	s.play = connection{replica: s.client.Replica, token: token}
	var worked atomic.Pointer[transport.Dialer] // which spares the instruments a wait for one that is blocked
	for _, dial := range dialers {
		s.play.dialers = append(s.play.dialers, s.Network.impair(func(ctx context.Context) (transport.Conn, error) {
			conn, err := dial(ctx)
			if err == nil {
				worked.Store(&dial)
			}
			return conn, err
		}))
	}
	s.watch = connection{replica: s.instruments.replica, token: game.WatchPrefix + token, dialers: []transport.Dialer{
		func(ctx context.Context) (transport.Conn, error) { return (*worked.Load())(ctx) },
	}}
	return s, nil
}

// Configure is [Client.Configure].
func (s *Session) Configure(settings game.Settings) { s.client.Configure(settings) }

// Frame moves the session on to now, and returns what to show.
func (s *Session) Frame(controls Controls, now time.Duration) (Screen, error) {
	if !s.takenOver {
		if err := s.play.open(now); err != nil {
			return Screen{}, err
		}
	}
	if !s.play.sound() {
		controls = Controls{AimX: controls.AimX, AimZ: controls.AimZ} // the server would not hear of it
	}
	scene, err := s.client.Frame(controls, now, func() {
		for _, event := range s.play.receive(now) {
			s.note(event)
		}
	})
	if err != nil {
		return Screen{}, err
	}
	s.watch.receive(now)
	if scene.Stepped {
		s.play.send()
		s.watch.send()
	}

	screen := Screen{Scene: scene, Trouble: s.diagnose(scene)}
	if screen.Trouble != "" || !s.watch.sound() {
		s.instruments.report = nil
	}
	if screen.Trouble != "" {
		return screen, nil
	}
	screen.Carrier, screen.Report = s.play.client.Carrier(), s.instruments.report
	if screen.Report != nil && s.client.settings.Truth {
		screen.Truth = s.instruments.truth()
	}
	return screen, s.watch.open(now) // only now is there a player to watch
}

func (s *Session) diagnose(scene Scene) string {
	switch {
	case s.trouble != "":
		return s.trouble
	case !s.play.sound():
		return "The server is not answering…"
	case scene.Me == nil:
		return "Joining…"
	default:
		return ""
	}
}

func (s *Session) note(event transport.Event) {
	switch event.Kind {
	case transport.Joined, transport.Resumed:
		s.trouble, s.client.settingsSent = "", false
	case transport.Dropped:
		s.trouble = "The server is not answering. Reconnecting…"
	case transport.Left:
		s.takenOver = event.Cause.Reason == transport.Kicked && event.Cause.Text == game.TakenOver
		s.trouble = explain(event.Cause)
	}
}

func explain(cause *transport.CloseError) string {
	switch {
	case cause.Text == game.TakenOver:
		return "Another page has taken this seat. Reload to take it back."
	case cause.Reason == transport.Shutdown:
		return "The server has shut down. Waiting for it to return…"
	case errors.Is(cause, replicate.ErrSchema):
		return "The game has changed. Reload the page."
	case cause.Text != "":
		return fmt.Sprintf("Disconnected: %s. Trying again…", cause.Text)
	default:
		return "The server is not answering. Trying again…"
	}
}

// Close gives up the seat.
func (s *Session) Close() {
	s.watch.close()
	s.play.close()
}

// connection is a transport's client, which is replaced a little after it has left.
type connection struct {
	replica *replicate.Replica
	token   string
	dialers []transport.Dialer

	client *transport.Client // nil between two
	dialAt time.Duration
}

func (c *connection) open(now time.Duration) (err error) {
	if c.client == nil && now >= c.dialAt {
		c.client, err = transport.NewClient(c.replica, transport.ClientConfig{
			Dialers: c.dialers,
			Token:   func(context.Context) (string, error) { return c.token, nil },
		})
	}
	return err
}

func (c *connection) receive(now time.Duration) []transport.Event {
	if c.client == nil {
		return nil
	}
	events := c.client.Receive()
	if c.client.Err() != nil {
		go c.client.Close() // a browser's callback must not wait
		c.client, c.dialAt = nil, now+redialAfter
		c.replica.Reset()
	}
	return events
}

func (c *connection) send() {
	if c.client != nil {
		c.client.Send()
	}
}

func (c *connection) sound() bool {
	return c.client != nil && c.client.Connected() && c.client.Silence() < noticeAfter
}

func (c *connection) close() {
	if c.client != nil {
		c.client.Close()
	}
}
