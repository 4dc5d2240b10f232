package message

import (
	"errors"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/errs"
	"github.com/earshot-go/earshot/replicate/internal/format2"
	"github.com/earshot-go/earshot/replicate/internal/schema"
	"github.com/earshot-go/earshot/wire"
)

func valid[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// testCatalog has a message, a request, a download, an upload, and two events: the
// second is a list of numbers that take no bits.
func testCatalog() *schema.Catalog {
	layout := func(name string, fields ...schema.Field) *schema.Layout { return valid(schema.NewLayout(name, fields)) }
	number, constant := valid(schema.NewInt("n", 0, 99)), valid(schema.NewInt("n", 0, 0))
	list := valid(schema.NewCollection("list", schema.List, 9, layout("list", number)))
	rich := func(name string) *schema.Layout {
		return layout(name, number, valid(schema.NewString("text", 9)), list)
	}
	return &schema.Catalog{
		Kinds: []*schema.Layout{rich("kind")},
		Events: []schema.Event{
			{Layout: layout("event", schema.NewRef("about"), list), Reliable: true},
			{Layout: layout("vast", valid(schema.NewCollection("list", schema.List, schema.MaxLength, layout("list", constant)))), Reliable: true},
		},
		Requests: []schema.Request{{Layout: rich("message")}, {Layout: rich("request"), Reply: rich("reply")}},
		Payloads: []schema.Payload{{Layout: rich("down"), MaxBytes: 100}, {Layout: rich("up"), Upstream: true, MaxBytes: schema.MaxPayload}},
	}
}

// pair is both ends of a session, and the game at each. Its view shows everything.
type pair struct {
	t       testing.TB
	catalog *schema.Catalog
	server  *Server
	client  *Client
	tick    schema.Tick

	handled  int   // calls of the game's handlers
	replies  int   // to the client's one request
	fault    error // the first from Dispatch
	incoming []*Transfer
}

func (*pair) Nameable(schema.Key) bool           { return true }
func (*pair) Shows(schema.Key, schema.Tick) bool { return true }
func (*pair) ShowsOwn(schema.Tick) bool          { return true }
func (*pair) Await(schema.Key, schema.Tick)      {}
func (*pair) AwaitOwn(schema.Tick)               {}
func (*pair) Schema(*schema.Catalog) error       { return nil }
func (p *pair) Event(*Event)                     { p.handled++ }
func (p *pair) Call(int, uint64, format2.Value)  { p.handled++ }

func (p *pair) Payload(_ int, _ format2.Value, t *Transfer) { p.incoming = append(p.incoming, t) }

// newPair returns a session in which the schema has arrived, and a request is unanswered.
func newPair(t testing.TB, c *schema.Catalog, cfg *Config) *pair {
	p := &pair{t: t, catalog: c}
	p.server, p.client = NewServer(cfg, p), NewClient(p)
	p.exchange()
	require.True(t, p.server.Ready())
	require.NoError(t, p.client.Call(1, bodyOf(c.Requests[1].Layout, 2), func(*Reply) { p.replies++ }))
	p.exchange()
	p.handled = 0
	return p
}

func testPair(t testing.TB) *pair {
	c := testCatalog()
	return newPair(t, c, valid(NewConfig(c, 1024, 240, 30)))
}

// bodyOf returns a value of zeros whose one list has so many elements.
func bodyOf(l *schema.Layout, elements int) *format2.Body {
	body := new(format2.Body)
	body.Encode(l, format2.Value{State: make([]uint32, l.Width), Collections: schema.Collections{{Len: elements, Words: make([]uint32, elements)}}})
	return body
}

// exchange sends a packet down, and one up.
func (p *pair) exchange() {
	p.down()
	var w wire.Writer
	p.client.Channel().WriteAll(&w, codec.BitsIn(1200))
	require.NoError(p.t, p.up(&w))
}

func (p *pair) down() {
	var w wire.Writer
	var r codec.Reader
	p.tick++
	p.server.channel.WriteAll(&w, codec.BitsIn(1200))
	r.Reset(w.Bytes())
	p.client.Channel().ReadOptional(&r, &p.server.incoming)
	require.NoError(p.t, r.Finish())
	p.client.Channel().Accept(&p.server.incoming)
	p.client.DeliverNotices()
	p.client.DeliverEvents()
	p.client.DeliverReplies()
	p.client.DeliverPayloads()
}

func (p *pair) up(w *wire.Writer) error {
	var r codec.Reader
	format2.EndExtensions(w)
	r.Reset(w.Bytes())
	p.server.Read(&r)
	if err := r.Finish(); err != nil {
		return err
	}
	p.server.Accept()
	p.fault = errors.Join(p.fault, p.server.Dispatch(p.tick, p))
	return nil
}

func allocated(f func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestAByteAtAFarOffsetDoesNotAllocateAPayload(t *testing.T) {
	p := testPair(t)
	var w wire.Writer
	w.Bits(0b01, 2) // a part, with no report
	far := format2.Fragment{Stream: format2.Payloads, Offset: schema.MaxPayload - 1, Data: []byte{1}}
	far.Write(&w, nil)
	format2.Poll{Streams: 1 << format2.Payloads, Section: 2}.Write(&w)
	assert.Less(t, allocated(func() { require.NoError(t, p.up(&w)) }), uint64(1<<20))
}

func TestValuesOfFewBitsAndMuchMemoryAreSpreadOverPackets(t *testing.T) {
	p := testPair(t)
	vast := appendMessage(nil, format2.Head{Kind: 1}, bodyOf(p.catalog.Events[1].Layout, schema.MaxLength))
	for range 40 {
		p.server.Sender().Push(format2.Events, vast)
	}
	p.down()
	assert.Equal(t, maxSpent/(4*schema.MaxLength), p.handled)
	p.down()
	assert.Equal(t, 40, p.handled)
}

func TestAMalformedMessageIsPassedOver(t *testing.T) {
	p := testPair(t)
	p.client.Channel().Sender.Push(format2.Calls, []byte{0xFF, 0xFF, 0xFF})
	require.NoError(t, p.client.Call(0, bodyOf(p.catalog.Requests[0].Layout, 1), nil))
	p.exchange()
	assert.ErrorIs(t, p.fault, errs.ErrMalformed)
	assert.Equal(t, 1, p.handled)
}

func TestAClientThatNeverTakesItsRepliesIsNotServed(t *testing.T) {
	c := testCatalog()
	p := newPair(t, c, valid(NewConfig(c, 1024, 1e6, 30)))
	for range 3 * MaxPending {
		p.client.Channel().Sender.Push(format2.Calls, appendMessage(nil, format2.Head{Kind: 1}, bodyOf(c.Requests[1].Layout, 1)))
	}
	for range 100 {
		p.exchange()
		for number := range p.server.calls.unanswered {
			require.NoError(t, p.server.Reply(&Draft{Head: format2.Head{Number: number}, Tick: p.tick + 1}))
		}
	}
	assert.Equal(t, MaxPending-1, p.handled)
}

func TestAPayloadOfAnotherSizeThanAnnouncedFails(t *testing.T) {
	p := testPair(t)
	out := &p.client.Channel().Sender
	out.Push(format2.Payloads, appendMessage(nil, format2.Head{Kind: 1, Number: 2}, bodyOf(p.catalog.Payloads[1].Layout, 1)))
	out.Push(format2.Payloads, []byte{1, 2, 3})
	p.exchange()
	require.Len(t, p.incoming, 1)
	_, err := p.incoming[0].Result()
	assert.ErrorIs(t, err, errs.ErrMalformed)
}

// addSeeds adds, for each stream, two messages such as might travel in it.
func addSeeds(f *testing.F, c *schema.Catalog) {
	head := func(kind int, number uint64, l *schema.Layout) []byte {
		return appendMessage(nil, format2.Head{Kind: kind, Number: number}, bodyOf(l, 3))
	}
	var refusal format2.Body
	refusal.EncodeReason("no")
	f.Add(uint8(format2.Control), format2.CancelNotice.With(1), format2.CompleteNotice.With(1))
	f.Add(uint8(format2.Control), append([]byte{0}, valid(format2.Describe(c))...), []byte{9})
	f.Add(uint8(format2.Calls), head(0, 0, c.Requests[0].Layout), head(1, 0, c.Requests[1].Layout))
	f.Add(uint8(format2.Calls), appendMessage(nil, format2.Head{Kind: format2.Refusal}, &refusal), []byte{})
	f.Add(uint8(format2.Events), head(0, 5, c.Events[0].Layout), head(1, 0, c.Events[1].Layout))
	f.Add(uint8(format2.Collections), []byte{3, 1}, []byte{})
	f.Add(uint8(format2.Payloads), head(0, 2, c.Payloads[0].Layout), []byte{1, 2})
	f.Add(uint8(format2.Payloads), head(1, 2, c.Payloads[1].Layout), []byte{1, 2})
}

// FuzzClientMessages gives a client two messages of a stream. Each is handled at most
// once, or ends the session as malformed, and every request and transfer ends once.
func FuzzClientMessages(f *testing.F) {
	c := testCatalog()
	cfg := valid(NewConfig(c, 1024, 240, 30))
	addSeeds(f, c)
	f.Fuzz(func(t *testing.T, stream uint8, first, second []byte) {
		p, id := newPair(t, c, cfg), format2.StreamID(stream%format2.Streams)
		upload := valid(p.client.SendPayload(1, bodyOf(c.Payloads[1].Layout, 1), []byte{1}))
		for _, data := range [][]byte{first, second} {
			p.server.Sender().Push(id, data[:min(len(data), 500)])
			p.down()
		}
		if err := p.client.Err(); err != nil {
			require.ErrorIs(t, err, errs.ErrMalformed)
		} else {
			require.Equal(t, p.server.Sender().Next(id), p.client.Channel().Receiver.Taken(id))
		}
		p.client.Close()
		require.LessOrEqual(t, p.handled, 2)
		require.Equal(t, 1, p.replies)
		requireOver(t, append(p.incoming, upload))
	})
}

// FuzzServerMessages gives a server two messages of a stream, after which it must still
// take a proper one.
func FuzzServerMessages(f *testing.F) {
	c := testCatalog()
	cfg := valid(NewConfig(c, 1024, 240, 30))
	addSeeds(f, c)
	f.Fuzz(func(t *testing.T, stream uint8, first, second []byte) {
		p := newPair(t, c, cfg)
		id := format2.StreamID(stream % format2.Streams)
		if id == format2.Events || id == format2.Collections { // the channel refuses all that goes up these
			var w wire.Writer
			p.client.Channel().Sender.Push(id, nil)
			p.client.Channel().WriteAll(&w, codec.BitsIn(1200))
			require.ErrorIs(t, p.up(&w), errs.ErrMalformed)
			return
		}
		download := valid(p.server.SendPayload(0, bodyOf(c.Payloads[0].Layout, 1), []byte{1}))
		for _, data := range [][]byte{first, second} {
			p.client.Channel().Sender.Push(id, data[:min(len(data), 500)])
			p.exchange()
		}
		if p.fault != nil {
			require.ErrorIs(t, p.fault, errs.ErrMalformed)
		}
		before := p.handled
		require.NoError(t, p.client.Call(0, bodyOf(c.Requests[0].Layout, 1), nil))
		p.exchange()
		require.Equal(t, before+1, p.handled)
		p.server.Close()
		p.client.Close()
		requireOver(t, append(p.incoming, download))
	})
}

func requireOver(t *testing.T, transfers []*Transfer) {
	for _, transfer := range transfers {
		over, _ := transfer.Result()
		done, size := transfer.Progress()
		require.True(t, over)
		require.LessOrEqual(t, done, size)
	}
}
