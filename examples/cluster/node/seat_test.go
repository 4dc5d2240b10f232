package node

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/examples/cluster/bus"
	"github.com/earshot-go/earshot/examples/cluster/game"
	"github.com/earshot-go/earshot/examples/cluster/internal/testbed"
	"github.com/earshot-go/earshot/examples/cluster/relay"
	"github.com/earshot-go/earshot/examples/cluster/store"
	"github.com/earshot-go/earshot/examples/cluster/world"
)

// desk stands in for a gateway, whose one player starts on node 1.
type desk struct {
	t       testing.TB
	nc      *bus.Conn
	n       *Node
	reports chan *nats.Msg
}

func newDesk(t testing.TB) *desk {
	nc, nodes := start(t)
	d := &desk{t, nc, nodes[1], make(chan *nats.Msg, 1024)}
	testbed.Must(nc.ChanSubscribe(layout.ReportSubject(9), d.reports))
	return d
}

// send ticks the node after an order, and returns the report on its stay, if any.
func (d *desk) send(o relay.Order) (report relay.Report) {
	batch := relay.NewBatch(d.nc, layout.OrderSubject(1), 9)
	require.True(d.t, batch.AddOrder(&o))
	batch.Flush()
	testbed.Flush(d.t, d.nc)
	require.NoError(d.t, d.n.Tick())
	testbed.Flush(d.t, d.nc)
	for _, msg := range testbed.Drain(d.reports) {
		require.True(d.t, relay.ReadReports(msg.Data, func(r *relay.Report) {
			if r.Player == o.Player && r.Stay == o.Stay {
				report, report.Results = *r, slices.Clone(r.Results)
			}
		}))
	}
	return report
}

func (d *desk) until(o relay.Order, done func(relay.Report) bool) (r relay.Report) {
	testbed.Await(d.t, "the report comes", func() bool {
		r = d.send(o)
		return done(r)
	})
	return r
}

func loaded(r relay.Report) bool { return r.State != relay.Loading }

func digs(login uint64, count int) relay.Order {
	return relay.Order{Player: "a", Stay: relay.Stay{Login: login}, Commands: slices.Repeat([]relay.Command{{IsRequest: true}}, count)}
}

func TestAResultIsReportedOnlyOnceItIsSaved(t *testing.T) {
	d := newDesk(t)
	d.until(digs(1, 0), loaded)
	r := d.send(digs(1, 1))
	require.EqualValues(t, 1, r.Done)
	require.Empty(t, r.Results)
	d.until(digs(1, 1), func(r relay.Report) bool { return len(r.Results) > 0 })
	saved, _, err := d.n.store.Load(t.Context(), "a")
	require.NoError(t, err)
	require.EqualValues(t, 1, saved.Avatar.Private.Coins)
}

func TestANodeThatHasLostTheAvatarAnswersNothing(t *testing.T) {
	d := newDesk(t)
	d.until(digs(1, 0), loaded)
	_, _, err := d.n.store.Claim(t.Context(), "a", relay.Stay{Login: 1, Hop: 1}, 1) // as a second node of the region would
	require.NoError(t, err)
	d.until(digs(1, 1), func(r relay.Report) bool {
		require.Empty(t, r.Results)
		return r.State == relay.Gone
	})
	require.Zero(t, d.n.Stats().Avatars)
}

func TestAStayIsClaimedOnceAndNeverAfterALaterOne(t *testing.T) {
	d := newDesk(t)
	claim := func(login, hop uint64, node int) (uint64, error) {
		_, revision, err := d.n.store.Claim(t.Context(), "a", relay.Stay{Login: login, Hop: hop}, node)
		return revision, err
	}
	require.Zero(t, testbed.Must(claim(5, 1, 0)), "it is in the other region")
	require.Positive(t, testbed.Must(claim(5, 1, 1)))
	for _, c := range []struct {
		login, hop uint64
		want       error
	}{{5, 1, store.ErrConflict}, {5, 0, store.ErrConflict}, {4, 9, store.ErrReplaced}} {
		for node := range 2 {
			_, err := claim(c.login, c.hop, node)
			require.ErrorIs(t, err, c.want)
		}
	}
	require.Equal(t, relay.Replaced, d.until(digs(4, 1), loaded).State)
	require.Zero(t, d.n.Stats().Requests)
	login, node, err := d.n.store.Login(t.Context(), "a")
	require.NoError(t, err)
	require.Greater(t, login, uint64(5))
	require.Equal(t, 1, node)
}

func TestADamagedRecordIsLeftAlone(t *testing.T) {
	d := newDesk(t)
	bucket := testbed.Must(store.OpenBucket(t.Context(), testbed.Must(jetstream.New(d.nc.Conn))))
	revision := testbed.Must(bucket.Put(t.Context(), "w.avatar.YQ", []byte("?")))
	_, _, err := d.n.store.Login(t.Context(), "a")
	require.ErrorIs(t, err, store.ErrDamaged)
	d.until(digs(1, 1), func(relay.Report) bool { return d.n.Stats().StoreErrors > 0 })
	require.Equal(t, revision, testbed.Must(bucket.Get(t.Context(), "w.avatar.YQ")).Revision())
}

func TestLimitsHold(t *testing.T) {
	d := newDesk(t)
	d.n.cfg.PlayerLimit = 1
	o := digs(1, relay.MaxCommands)
	r := d.until(o, func(r relay.Report) bool { return len(r.Results) > 0 })
	o.Done = r.Done
	require.EqualValues(t, relay.MaxResults, d.send(o).Done, "no more run until some are acknowledged")
	o.Answered = 1
	require.EqualValues(t, relay.MaxResults+1, d.send(o).Done)

	o.Player = "b"
	require.Zero(t, d.send(o))
	require.EqualValues(t, 1, d.n.Stats().Dropped)
	huge := relay.Report{State: relay.Playing, Results: []relay.Result{{Refusal: strings.Repeat("x", 255)}}}
	huge.Results = slices.Repeat(huge.Results, 9)
	require.True(t, relay.NewBatch(d.nc, "nowhere", 0).AddReport(&huge))
	require.Len(t, huge.Results, 2, "the rest wait for the next")
}

func TestARequestThatCannotBeJournalledIsNotRun(t *testing.T) {
	d, full := newDesk(t), errors.New("the disk is full")
	d.until(digs(1, 0), loaded)
	d.n.cfg.Journal = func(string, game.Request) error { return full }
	d.n.obey(9, new(digs(1, 2)))
	require.ErrorIs(t, d.n.Tick(), full)
	require.Zero(t, d.n.Stats().Requests)
}

// FuzzOrders also reads each message as reports, for a decoder must refuse or survive anything.
func FuzzOrders(f *testing.F) {
	d := newDesk(f)
	overheard := make(chan *nats.Msg, 16)
	testbed.Must(d.nc.ChanSubscribe("w.*.*", overheard))
	d.until(digs(1, 2), func(r relay.Report) bool { return len(r.Results) > 0 })
	for _, msg := range testbed.Drain(overheard) {
		f.Add(msg.Data)
	}
	d.n.cfg.PlayerLimit = 8
	f.Fuzz(func(t *testing.T, message []byte) {
		relay.ReadReports(message, func(r *relay.Report) { require.LessOrEqual(t, len(r.Results), relay.MaxResults) })
		relay.ReadOrders(message, d.n.obey)
		require.NoError(t, d.n.Tick())
		require.LessOrEqual(t, len(d.n.byPlayer), 8)
		for _, s := range d.n.seats {
			require.LessOrEqual(t, len(s.player), world.MaxName)
			require.LessOrEqual(t, len(s.results), relay.MaxResults)
		}
	})
}
