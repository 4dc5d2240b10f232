package transport

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net/netip"
	"time"

	"github.com/earshot-go/earshot/replicate"
)

// Config configures a [Server]. Zero fields mean defaults.
type Config struct {
	// Authenticate checks a client's token, and is required. It runs off the tick's
	// goroutine, for many clients at once, and should return when the context ends. The
	// client is shown the text of an error from [Refuse], and of no other.
	Authenticate func(ctx context.Context, login Login) (Grant, error)

	// Timeout is the silence after which a connection counts as lost. The default is 3 s.
	Timeout time.Duration
	// Grace is how long a seat is then held. The default is 30 s, and a negative one
	// holds none.
	Grace time.Duration
	// HandshakeTimeout is the longest from a connection's start to its seat, with
	// Authenticate. The default is 10 s.
	HandshakeTimeout time.Duration

	// MaxHandshakes is the most connections that have no seat yet. The default is 1,024.
	MaxHandshakes int
	// MaxPerAddress is the most connections from one IPv4 address or IPv6 /64, and the
	// most that it may begin in a second. The default is 32.
	MaxPerAddress int
	// PacketsPerSecond and BytesPerSecond cap the frames that one connection sends, with
	// a burst of a second's worth. The defaults are 300 and 131,072.
	PacketsPerSecond, BytesPerSecond int
	// QueueBytes is the most that waits in each direction of a connection. Past it a
	// datagram is dropped, and a reliable connection ends as [Slow]. The default is 262,144.
	QueueBytes int

	// Logger gets each [Event] at Info, and what was turned away at Debug. The default
	// is [slog.Default]. Tokens and secrets are never logged.
	Logger *slog.Logger
}

// Login is a client's request for a seat.
type Login struct {
	_ incomparable

	Token   string
	Carrier string
	Remote  netip.AddrPort
}

// Grant is what [Config.Authenticate] gives a client.
type Grant struct {
	_ incomparable

	// Subject is the game's name for whoever the token stands for. Two seats may share one.
	Subject string
	// Viewer configures the seat's viewer. The carrier sets Overhead and Reliable, and
	// may lower PacketLimit. A zero Format means the highest that both ends speak.
	Viewer replicate.ViewerConfig
}

const (
	defaultTimeout    = 3 * time.Second
	defaultGrace      = 30 * time.Second
	defaultHandshake  = 10 * time.Second
	defaultQueueBytes = 256 << 10
)

func (c *Config) resolve() error {
	if c.Authenticate == nil {
		return fmt.Errorf("%w: Authenticate is required; to let anyone in, return a Grant and no error", ErrConfig)
	}
	c.Grace = cmp.Or(c.Grace, defaultGrace)
	c.Logger = cmp.Or(c.Logger, slog.Default())
	return cmp.Or(
		setting("Timeout", &c.Timeout, defaultTimeout, time.Millisecond),
		setting("HandshakeTimeout", &c.HandshakeTimeout, defaultHandshake, time.Millisecond),
		setting("MaxHandshakes", &c.MaxHandshakes, 1024, 1),
		setting("MaxPerAddress", &c.MaxPerAddress, 32, 1),
		setting("PacketsPerSecond", &c.PacketsPerSecond, 300, 1),
		setting("BytesPerSecond", &c.BytesPerSecond, 128<<10, 2048),
		setting("QueueBytes", &c.QueueBytes, defaultQueueBytes, 2048),
	)
}

// ClientConfig configures a [Client]. Zero fields mean defaults.
type ClientConfig struct {
	// Dialers are the ways to the server, best first. Each new connection tries them in
	// this order. At least one is required.
	Dialers []Dialer
	// Token returns what [Config.Authenticate] will check, of at most [MaxToken] bytes.
	// It is called off the game's goroutine before each join, and not to resume. By
	// default the token is empty.
	Token func(ctx context.Context) (string, error)

	// Timeout is the silence after which a connection counts as lost. The default is 3 s.
	Timeout time.Duration
	// DialTimeout is how long a dialer has before the next is tried. The default is 4 s.
	DialTimeout time.Duration
	// HandshakeTimeout is how long a connection then waits for its seat. The default is 10 s.
	HandshakeTimeout time.Duration
	// Reconnect is for how long after losing a connection the client begins new rounds of
	// its dialers. The default is 30 s, and with a negative one it leaves at once. The
	// first connection gets one round.
	Reconnect time.Duration
	// QueueBytes is as [Config.QueueBytes].
	QueueBytes int

	// Logger gets each [Event], and each dialer's failure, at Debug. The default is [slog.Default].
	Logger *slog.Logger
}

func (c *ClientConfig) resolve() error {
	if len(c.Dialers) == 0 {
		return fmt.Errorf("%w: a client needs a dialer", ErrConfig)
	}
	for i, dial := range c.Dialers {
		if dial == nil {
			return fmt.Errorf("%w: dialer %d is nil", ErrConfig, i)
		}
	}
	if c.Token == nil {
		c.Token = func(context.Context) (string, error) { return "", nil }
	}
	c.Reconnect = cmp.Or(c.Reconnect, defaultGrace)
	c.Logger = cmp.Or(c.Logger, slog.Default())
	return cmp.Or(
		setting("Timeout", &c.Timeout, defaultTimeout, time.Millisecond),
		setting("DialTimeout", &c.DialTimeout, 4*time.Second, time.Millisecond),
		setting("HandshakeTimeout", &c.HandshakeTimeout, defaultHandshake, time.Millisecond),
		setting("QueueBytes", &c.QueueBytes, defaultQueueBytes, 2048),
	)
}

// setting gives a zero setting its default, and refuses one that is too low.
func setting[T int | time.Duration](name string, value *T, byDefault, least T) error {
	*value = cmp.Or(*value, byDefault)
	if *value < least {
		return fmt.Errorf("%w: %s is %v, and the least is %v", ErrConfig, name, *value, least)
	}
	return nil
}
