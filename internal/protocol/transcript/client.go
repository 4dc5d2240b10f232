package transcript

import (
	"cmp"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/earshot-go/earshot/replicate"
	"github.com/earshot-go/earshot/subscription"
)

// client is the Go replica, as a transcript drives it.
type client struct {
	game      *game
	replica   *replicate.Replica
	predictor *replicate.Predictor[record, record] // of the first kind; nil without an input
	clock     *time.Duration                       // nil until it is set
	epoch     uint32

	entities []entity // that have been held in this stream, in order of key
	crowds   []string
	download replicate.Transfer   // the latest
	uploads  []replicate.Transfer // not yet said to be over

	results []string // of the step so far
	refusal error    // of the last packet, or nil
}

type entity struct {
	key  replicate.Key
	kind *handle[*replicate.Kind[record]]
	line string // as last written
}

func newClient(d description) (c *client, err error) {
	c = new(client)
	if c.game, err = define(d); err != nil {
		return nil, err
	}
	if c.replica, err = replicate.NewReplica(c.game.schema, replicate.ReplicaConfig{Budget: math.MaxInt32}); err != nil {
		return nil, err
	}
	if g := c.game; g.input != nil && len(g.kinds) > 0 {
		cfg := replicate.PredictorConfig[record, record]{Step: func(*record, record) {}, MaxInputs: 1 << 17}
		c.predictor, err = replicate.NewPredictor(c.replica, g.kinds[0].is, g.input.is, cfg)
	}
	return c, cmp.Or(err, c.listen())
}

func (c *client) say(words ...string) { c.results = append(c.results, join(words...)) }

func (c *client) listen() (err error) {
	for i := range c.game.kinds {
		k := &c.game.kinds[i]
		err = cmp.Or(err, k.is.On(c.replica, replicate.Handlers[record]{
			Enter:  func(key replicate.Key, _ record) { c.enter(entity{key: key, kind: k}) },
			Change: func(key replicate.Key, _ record) { c.say("change", key.String()) },
			Leave:  func(key replicate.Key, _ record, why replicate.Departure) { c.say("leave", key.String(), why.String()) },
		}))
	}
	for _, e := range c.game.events {
		err = cmp.Or(err, e.is.On(c.replica, func(r record) {
			c.say("event", fmt.Sprint("@", c.replica.EventTick()), e.name, e.layout.format(&r))
		}))
	}
	for _, d := range c.game.downloads {
		err = cmp.Or(err, d.is.On(c.replica, func(header record, t replicate.Transfer) {
			c.say("download", d.name, d.layout.format(&header))
			c.download = t
			t.OnDone(c.downloaded)
		}))
	}
	return err
}

func (c *client) enter(e entity) {
	c.say("enter", e.key.String())
	if i, known := slices.BinarySearchFunc(c.entities, e, func(a, b entity) int { return cmp.Compare(a.key, b.key) }); known {
		c.entities[i] = e
	} else {
		c.entities = slices.Insert(c.entities, i, e)
	}
}

func (c *client) downloaded(data []byte, err error) {
	if err != nil {
		c.say("download cancelled")
	} else {
		c.say("download", fmt.Sprint(crc32.ChecksumIEEE(data)))
	}
}

func (c *client) perform(verb, argument string) (_ []string, err error) {
	c.results = nil
	switch verb {
	case "clock":
		var ms int64
		ms, err = strconv.ParseInt(argument, 10, 64)
		c.clock = new(time.Duration(ms) * time.Millisecond)
	case "down":
		err = c.down(argument)
	case "input":
		err = c.input(argument)
	case "call":
		err = c.call(argument)
	case "upload":
		err = c.upload(argument)
	case "withdraw":
		if len(c.uploads) > 0 {
			c.uploads[0].Cancel()
			c.sayUploads()
		}
	case "decline":
		c.download.Cancel()
	case "up":
		c.up()
	case "draw":
		err = c.draw(argument)
	default:
		err = fmt.Errorf("%q is no step", verb)
	}
	return c.results, err
}

// apply gives the replica a packet, and gathers only what its handlers say.
func (c *client) apply(packet []byte) error {
	c.results = nil
	if c.clock == nil {
		return c.replica.Apply(packet)
	}
	return c.replica.ApplyAt(packet, *c.clock)
}

func (c *client) down(argument string) error {
	packet, err := hex.DecodeString(argument)
	if err != nil {
		return err
	}
	applied, reconciled := c.replica.Stats().Packets, c.predicted().Reconciled
	c.refusal = c.apply(packet)
	if c.replica.Stats().Packets == applied {
		c.say("refused")
		return nil
	}
	c.noteStream(packet)
	if c.refusal != nil {
		c.say("ended")
		return nil
	}
	c.sayUploads()
	if c.replica.Complete() {
		c.say("tick", fmt.Sprint(c.replica.Tick()), "complete")
	} else {
		c.say("tick", fmt.Sprint(c.replica.Tick()))
	}
	if stats := c.predicted(); stats.Reconciled != reconciled {
		c.say("synced", fmt.Sprint(stats.Pending))
	}
	c.sayHeld()
	c.sayCrowds()
	return nil
}

func (c *client) predicted() (stats replicate.PredictorStats) {
	if c.predictor != nil {
		return c.predictor.Stats()
	}
	return stats
}

// noteStream forgets the last stream's entities, if an applied packet has begun another.
func (c *client) noteStream(packet []byte) {
	if greets := packet[3]&3 == 1; !greets {
		return
	}
	if epoch := uint32(binary.LittleEndian.Uint64(packet[3:]) >> 2); epoch != c.epoch {
		c.epoch = epoch
		c.entities = slices.DeleteFunc(c.entities, func(e entity) bool { return !slices.Contains(c.results, "enter "+e.key.String()) })
	}
}

func outcome(err error) string {
	switch {
	case err == nil:
		return "done"
	case errors.Is(err, replicate.ErrNeverSent):
		return "unsent"
	case errors.Is(err, replicate.ErrOutcomeUnknown):
		return "unknown"
	}
	return "cancelled"
}

func (c *client) sayUploads() {
	c.uploads = slices.DeleteFunc(c.uploads, func(t replicate.Transfer) bool {
		over, err := t.Result()
		if over {
			c.say("upload", outcome(err))
		}
		return over
	})
}

func (c *client) sayHeld() {
	var line []byte
	for i := range c.entities {
		e := &c.entities[i]
		s, held := c.replica.Sighting(e.key)
		if !held {
			continue
		}
		value, _ := e.kind.is.Get(c.replica, e.key)
		line = fmt.Appendf(line[:0], "held %v @%d %s %s", e.key, s.Tick, c.how(e.key, s), e.kind.name)
		if len(e.kind.layout) > 0 {
			line = e.kind.layout.append(append(line, ' '), &value)
		}
		if string(line) != e.line {
			e.line = string(line)
			c.results = append(c.results, e.line)
		}
	}
}

func (c *client) how(key replicate.Key, s replicate.Sighting) string {
	followed, _ := c.replica.Followed()
	names := [...]string{"near", "subscribed", "followed", "owned", "grouped", "controlled", "behind"}
	words := names[:0]
	for i, holds := range [...]bool{s.Reason.IsNear(), s.Reason != subscription.Near, key == followed, s.Owned, s.Grouped, s.Controlled, s.Behind} {
		if holds {
			words = append(words, names[i])
		}
	}
	return strings.Join(words, ",")
}

func (c *client) sayCrowds() {
	var lines []string
	for _, crowd := range c.replica.Crowds() {
		lines = append(lines, fmt.Sprintf("crowd x=%s z=%s count=%d", formatFloat(float64(crowd.X)), formatFloat(float64(crowd.Z)), crowd.Count))
	}
	switch {
	case slices.Equal(lines, c.crowds):
	case len(lines) == 0:
		c.say("crowd none")
	default:
		c.results = append(c.results, lines...)
	}
	c.crowds = lines
}

func (c *client) sent(err error) {
	if err != nil {
		c.say("refused")
	}
}

func (c *client) input(values string) error {
	if c.predictor == nil {
		return errors.New("an input needs its definition, and a kind")
	}
	r, err := c.game.input.layout.parse(values)
	if err == nil {
		_, refusal := c.predictor.Send(r)
		c.sent(refusal)
	}
	return err
}

func (c *client) call(argument string) error {
	name, values, _ := strings.Cut(argument, " ")
	if m := find(c.game.messages, name); m != nil {
		r, err := m.layout.parse(values)
		c.sent(m.is.Send(c.replica, r))
		return err
	}
	q := find(c.game.requests, name)
	if q == nil {
		return fmt.Errorf("the client has no call %q", name)
	}
	r, err := q.layout.parse(values)
	c.sent(q.is.Send(c.replica, r, func(reply record, err error) {
		if refused, ok := errors.AsType[*replicate.RefusedError](err); ok {
			c.say("reply refused", quote(refused.Reason))
		} else if err != nil {
			c.say("reply", outcome(err))
		} else {
			c.say("reply", q.replyLayout.format(&reply))
		}
	}))
	return err
}

func (c *client) upload(argument string) error {
	name, values, _ := strings.Cut(argument, " ")
	u := find(c.game.uploads, name)
	if u == nil {
		return fmt.Errorf("the client has no upload %q", name)
	}
	s := scanner{rest: values}
	header, data := s.record(u.layout), s.text()
	t, err := u.is.Send(c.replica, header, []byte(data))
	if err == nil {
		c.uploads = append(c.uploads, t)
	}
	c.sent(err)
	return s.finish()
}

func (c *client) up() {
	var ack []byte
	if c.clock == nil {
		ack = c.replica.AppendAck(nil)
	} else {
		ack = c.replica.AppendAckAt(nil, *c.clock)
	}
	if len(ack) > 0 {
		c.say(hex.EncodeToString(ack))
	}
}

func (c *client) draw(argument string) error {
	tick, err := strconv.ParseFloat(argument, 64)
	for _, e := range c.entities {
		if value, ok := e.kind.is.At(c.replica, e.key, replicate.Instant{Tick: tick}); ok {
			c.say(e.key.String(), e.kind.name, e.kind.layout.format(&value))
		}
	}
	return err
}
