package replicate

import (
	"cmp"
	"fmt"
	"time"

	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/schema"
	"github.com/earshot-go/earshot/subscription"
)

// Config configures a [Server]. Zero fields mean defaults.
type Config struct {
	// Format is the packets' format: 1, 2, or zero for the lowest that can carry the
	// schema. Use 2 unless clients of a release that knows only 1 must play.
	Format int
	// TickRate is how many times a second the game calls [Server.Tick], from 1 to
	// 1,000. Replicas run their clocks by it. The default is 30.
	TickRate float64
	// Radius is how far a viewer sees unless it says otherwise, and sizes the
	// grid's cells. The default is 100.
	Radius float32
	// PacketLimit is the size in bytes that no packet exceeds, at most
	// [MaxPacket]. It counts Earshot's header and Overhead. The default is 1,200.
	PacketLimit int
	// Overhead is how many bytes the transport adds to a packet, such as 28 for
	// UDP over IPv4. They count against PacketLimit and every budget.
	Overhead int
	// History is how many ticks of states are kept for baselines and rewinding,
	// from 2 to [MaxHistory], the default. In format 2 that keeps 1.25 seconds
	// if those are more. An entity that has changed within them costs 4 bytes a tick for
	// each plain field. One whose last acknowledged state is older is sent whole.
	History int
	// MaxRewind is how far back [Kind.Rewind] goes. It should cover the round trip
	// plus the render delay, and be shorter than History. The default is 500 ms,
	// or as much as History allows.
	MaxRewind time.Duration
	// KeepAlive is the longest that a viewer with nothing to say stays silent. The
	// default is one second.
	KeepAlive time.Duration
	// RestTicks is for how many ticks an entity's public floats, angles and
	// rotations stay the same before it ranks as resting. The default is 20.
	RestTicks int

	// EntityLimit is the most entities at once: 1,048,576 by default, and at most
	// [MaxEntities].
	EntityLimit int
	// ViewerLimit is the most viewers at once. The default is 16,384.
	ViewerLimit int
	// EventLimit is the most reliable events, and the most unreliable ones, that
	// wait for one viewer. The default is 1,024.
	EventLimit int
	// MessageRate is the most messages and requests a second that [Viewer.Dispatch]
	// hands over from one client, and the most at once. The rest wait. The default is 240.
	MessageRate float64

	// InputLate is how long after its tick an input may arrive and still run, unless
	// it was the client's slow frame that made it late. InputEarly is the longest
	// that one waits for its tick. Their sum is the longest freeze of the server that
	// is sure to lose no input, and the furthest that a client's clock may leap ahead.
	// The defaults are half a second and one second, and the most is ten seconds.
	InputLate, InputEarly time.Duration

	// FirstEpoch numbers the first viewer's stream; later ones count up from it. A
	// replica follows a stream with a higher epoch and refuses a lower one, so a
	// server whose clients outlive a restart must start above every epoch of its
	// last run. uint32(time.Now().UnixMilli() / 50) does, if that run began fewer
	// than 20 streams a second on average, and began less than three years ago.
	FirstEpoch uint32

	// Veto hides an entity from a viewer, whatever its reason to see it, by
	// returning true. It cannot hide the entity that the viewer follows, nor
	// that one's ancestors.
	//
	// Veto and Priority run while packets are built, so on several goroutines at
	// once if viewers are served that way. They must not change the server.
	Veto func(viewer *Viewer, key Key) bool
	// Priority returns the rate at which an entity gains rank while it waits for
	// room in a packet. Rates are kept between 1/256 and 256, so that nothing
	// starves; NaN means [Waiting.Rate]. It is asked only when not everything fits.
	Priority func(Waiting) float32

	// Crowd configures the summaries that [Viewer.SetCrowds] turns on.
	Crowd CrowdConfig
}

// Waiting describes an entity with news for a viewer, to [Config.Priority].
type Waiting struct {
	Viewer   *Viewer
	Key      Key
	Reason   subscription.Reason
	Distance float32 // from the viewer's eye; 0 if the entity has no position
	Resting  bool
	// Rate is the default: from 4 at the eye down to 1 at the edge of the view and
	// beyond, and a quarter of that while resting.
	Rate float32
}

// ViewerConfig configures a [Viewer]. Zero fields mean defaults.
type ViewerConfig struct {
	_ incomparable

	// Format replaces [Config.Format], so that one server can have clients of both.
	Format int
	// Radius is how far the viewer sees, edge included. The default is [Config.Radius].
	Radius float32
	// Margin is how much further an entity that is near may go before it leaves,
	// so that one on the edge does not flicker.
	Margin float32
	// Budget is the most bits that any second of [Server.Tick]'s time may carry,
	// headers included. By default only the packet limit applies: one packet a tick
	// carries at most 288,000 bits a second at the default size and rate.
	Budget int
	// NoCongestionControl lets the viewer send all that Budget allows. By default
	// it also keeps under what its path carries, once delay or loss shows a limit.
	NoCongestionControl bool
	// SendRate is the most packets a second, from 1 up. The default is one a tick.
	// The view is brought up to date only on the ticks that may send. A viewer
	// lowers its own rate when headers would take over a quarter of its bits, or
	// when a round trip would hold more packets than can be unacknowledged.
	SendRate float64
	// PacketLimit and Overhead replace those of [Config], for a client on another
	// transport. The limit cannot be above the server's.
	PacketLimit, Overhead int
	// Reliable says that the transport delivers every packet in order. Each packet
	// then builds on the last, and nothing is resent.
	Reliable bool
	// Tag is the game's own number for the viewer, such as its seat.
	Tag uint64
}

// incomparable keeps a config free to gain a function later.
type incomparable [0]func()

const maxInputWindow = 10 * time.Second

func (c Config) withDefaults() (Config, error) {
	c.TickRate = cmp.Or(c.TickRate, 30)
	c.Radius = cmp.Or(c.Radius, 100)
	c.PacketLimit = cmp.Or(c.PacketLimit, 1200)
	c.History = cmp.Or(c.History, MaxHistory)
	c.KeepAlive = cmp.Or(c.KeepAlive, time.Second)
	c.RestTicks = cmp.Or(c.RestTicks, 20)
	c.EntityLimit = cmp.Or(c.EntityLimit, 1<<20)
	c.ViewerLimit = cmp.Or(c.ViewerLimit, 1<<14)
	c.EventLimit = cmp.Or(c.EventLimit, 1024)
	c.MessageRate = cmp.Or(c.MessageRate, 240)
	c.InputLate = cmp.Or(c.InputLate, time.Second/2)
	c.InputEarly = cmp.Or(c.InputEarly, time.Second)
	c.Crowd = c.Crowd.withDefaults()
	if err := cmp.Or(
		within("TickRate", c.TickRate, 1, 1000),
		within("Radius", c.Radius, 1e-30, 1e30),
		within("PacketLimit", c.PacketLimit, 1, MaxPacket),
		within("Overhead", c.Overhead, 0, c.PacketLimit),
		within("History", c.History, 2, MaxHistory),
		atLeast("KeepAlive", c.KeepAlive, 0),
		within("RestTicks", c.RestTicks, 1, 1<<30),
		within("EntityLimit", c.EntityLimit, 1, MaxEntities),
		atLeast("ViewerLimit", c.ViewerLimit, 1),
		atLeast("EventLimit", c.EventLimit, 1),
		within("MessageRate", c.MessageRate, 0, 1e9),
		within("InputLate", c.InputLate, 0, maxInputWindow),
		within("InputEarly", c.InputEarly, 0, maxInputWindow),
		c.Crowd.validate(),
	); err != nil {
		return c, err
	}
	deepest := time.Duration(c.History-1) * c.interval()
	asked := cmp.Or(c.MaxRewind, min(time.Second/2, deepest))
	c.MaxRewind = min(asked, deepest)
	// An interval is rounded down, by up to a nanosecond.
	return c, within("MaxRewind", asked, 0, deepest+time.Duration(c.History-1))
}

// forViewer returns the server's config with a viewer's format, packet limit and overhead.
func (c Config) forViewer(v *ViewerConfig, catalog *schema.Catalog) (Config, error) {
	if v.PacketLimit == 0 && v.Overhead == 0 && v.Format == 0 {
		return c, nil
	}
	most := c.PacketLimit
	c.Format = cmp.Or(v.Format, c.Format)
	c.PacketLimit, c.Overhead = cmp.Or(v.PacketLimit, c.PacketLimit), cmp.Or(v.Overhead, c.Overhead)
	if err := cmp.Or(within("PacketLimit", c.PacketLimit, 1, most), within("Overhead", c.Overhead, 0, c.PacketLimit)); err != nil {
		return c, err
	}
	return c, checkFormat(catalog, &c)
}

// longHistory returns how many ticks of states format 2 keeps.
func (c *Config) longHistory() schema.Tick {
	if c.History < MaxHistory {
		return schema.Tick(c.History)
	}
	return max(MaxHistory, c.ticks(1250*time.Millisecond))
}

func (c *Config) interval() time.Duration { return time.Duration(float64(time.Second) / c.TickRate) }

// ticks returns how many ticks cover d.
func (c *Config) ticks(d time.Duration) schema.Tick { return schema.TicksIn(d, c.interval()) }

// packetBits returns the size of the largest packet, without the transport's part.
func (c *Config) packetBits() codec.Bits { return codec.BitsIn(c.PacketLimit - c.Overhead) }

// checkFits refuses something that may need a larger packet than there can be.
func (c *Config) checkFits(need codec.Bits, what string) error {
	if need <= c.packetBits() {
		return nil
	}
	return fmt.Errorf("%w: %s may need %d bytes with its headers, and PacketLimit leaves %d", ErrTooLarge, what, need.Bytes(), c.packetBits().Bytes())
}

func within[N cmp.Ordered](name string, v, lo, hi N) error {
	if v >= lo && v <= hi {
		return nil
	}
	return fmt.Errorf("%w: %s is %v, want %v to %v", ErrConfig, name, v, lo, hi)
}

func atLeast[N cmp.Ordered](name string, v, lo N) error {
	if v >= lo {
		return nil
	}
	return fmt.Errorf("%w: %s is %v, want at least %v", ErrConfig, name, v, lo)
}
