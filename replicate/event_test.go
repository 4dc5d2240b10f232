package replicate_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/clientutils"
	"github.com/earshot-go/earshot/field"
	"github.com/earshot-go/earshot/replicate"
)

func (w *world) collect(c *client, event *replicate.Event[note]) *[]note {
	got := new([]note)
	w.ok(event.On(c.replica, func(n note) { *got = append(*got, n) }))
	return got
}

func TestTenThousandReliableEventsArriveOnceAndInOrder(t *testing.T) {
	w := newWorld(t, replicate.Config{})
	c := w.join(replicate.ViewerConfig{Budget: 64_000}, lossy(50))
	notes, sparks := w.collect(c, w.notes), w.collect(c, w.sparks)
	for sent, ticks := 0, 0; len(*notes) < 10_000; ticks++ {
		require.Less(t, ticks, 10_000)
		for i := 0; i < 10 && sent < 10_000 && c.Stats().EventsQueued < 1000; i, sent = i+1, sent+1 {
			w.ok(w.notes.Send(w.server, replicate.ToViewer(c.Viewer), note{N: sent}))
		}
		w.ok(w.sparks.Send(w.server, replicate.ToAll(), note{N: ticks}))
		w.step()
	}
	w.run(200)
	require.Len(t, *notes, 10_000)
	for i, n := range *notes {
		require.Equal(t, i, n.N)
	}
	require.NotEmpty(t, *sparks)
	require.Less(t, len(*sparks), int(w.server.Stats().Tick)*2/3, "unreliable events are not resent")
	for i := 1; i < len(*sparks); i++ {
		require.Greater(t, (*sparks)[i].N, (*sparks)[i-1].N)
	}
	require.Zero(t, c.Stats().EventsQueued)
	require.Greater(t, c.Stats().Loss, 0.4)
	require.Greater(t, c.down.Stats().Delivered, c.replica.Stats().Packets, "some packets were repeated or overtaken")
}

func TestAnOversizedEventIsRefusedAndBlocksNothing(t *testing.T) {
	w, c, _ := connected(t, unit{})
	got := w.collect(c, w.notes)
	require.ErrorIs(t, w.notes.Send(w.server, replicate.ToAll(), note{Text: strings.Repeat("x", 1500)}), replicate.ErrTooLarge)
	for range 10 {
		w.ok(w.notes.Send(w.server, replicate.ToAll(), note{Text: strings.Repeat("y", 20)}))
	}
	w.step()
	require.Len(t, *got, 10)
	require.Equal(t, strings.Repeat("y", 20), (*got)[9].Text)
}

func TestAViewerThatCannotTakeAnEventIsNamedAndTheRestGetIt(t *testing.T) {
	w := newWorld(t, replicate.Config{EventLimit: 2})
	stalled, poor, fine := w.direct(), w.join(replicate.ViewerConfig{Budget: 2000}, clientutils.LinkConfig{}), w.direct()
	got := w.collect(fine, w.notes)
	stalled.paused = true
	refusal := func(n note) *replicate.DeliveryError {
		var refused *replicate.DeliveryError
		require.ErrorAs(t, w.notes.Send(w.server, replicate.ToAll(), n), &refused)
		return refused
	}
	big := refusal(note{Text: strings.Repeat("x", 500)})
	require.ErrorIs(t, big, replicate.ErrTooLarge)
	require.Equal(t, []*replicate.Viewer{poor.Viewer}, big.Viewers)
	require.ErrorIs(t, fine.SetBudget(2000), replicate.ErrTooLarge, "the queued event would never fit")
	w.ok(w.notes.Send(w.server, replicate.ToAll(), note{}))
	w.run(10)
	full := refusal(note{})
	require.ErrorIs(t, full, replicate.ErrQueueFull)
	require.ErrorContains(t, full, "1 of")
	require.Equal(t, []*replicate.Viewer{stalled.Viewer}, full.Viewers)
	w.step()
	require.Len(t, *got, 3)
}

func TestAudiences(t *testing.T) {
	var blind *client
	w := newWorld(t, replicate.Config{Veto: func(v *replicate.Viewer, _ replicate.Key) bool { return v == blind.Viewer }})
	near, member, fan := w.direct(), w.direct(), w.direct()
	blind = w.direct()
	w.ok(member.SetEye(field.Point{X: 900}))
	w.ok(member.Join(4))
	w.ok(fan.SetEye(field.Point{X: 900}))
	var got []*[]note
	for _, c := range w.clients {
		got = append(got, w.collect(c, w.notes))
	}
	key := w.unit(unit{}) // nobody has seen it yet
	w.ok(fan.Subscribe(key))
	for n, to := range []replicate.Audience{replicate.ToViewer(near.Viewer), replicate.ToGroup(4), replicate.ToObservers(key), replicate.ToAll(), {}, replicate.ToGroup(0), replicate.ToGroup(4).Except(member.Viewer)} {
		w.ok(w.notes.Send(w.server, to, note{N: n, About: key}))
	}
	w.run(2)
	require.Equal(t, []note{{N: 0, About: key}, {N: 2, About: key}, {N: 3, About: key}}, *got[0])
	require.Equal(t, []note{{N: 1}, {N: 3}}, *got[1], "an entity out of view is not named")
	require.Equal(t, []note{{N: 2, About: key}, {N: 3, About: key}}, *got[2])
	require.Equal(t, []note{{N: 3}}, *got[3])
}

func TestAnEventComesAfterTheEntityItNames(t *testing.T) {
	w := newWorld(t, replicate.Config{})
	c := w.join(replicate.ViewerConfig{Budget: 8000}, lossy(30))
	var got int
	for _, event := range []*replicate.Event[note]{w.notes, w.sparks} {
		w.ok(event.On(c.replica, func(n note) {
			require.Equal(t, n.N, w.seen(c, n.About).Health)
			got++
		}))
	}
	for i := range 100 {
		key := w.unit(unit{X: float32(99 - i), Health: i})
		w.ok(w.notes.Send(w.server, replicate.ToAll(), note{N: i, About: key}))
		w.ok(w.sparks.Send(w.server, replicate.ToAll(), note{N: i, About: key}))
	}
	w.run(900)
	require.GreaterOrEqual(t, got, 100)
	require.Positive(t, c.Stats().EventsExpired)
	require.Greater(t, c.Stats().LongestWait, uint64(30))
}

func TestAnEventCanNameTheEntityThatItDestroys(t *testing.T) {
	w, c, key := connected(t, unit{Name: "victim"})
	log := w.record(c)
	w.ok(w.notes.On(c.replica, func(n note) { *log = append(*log, "event about "+w.seen(c, n.About).Name) }))
	w.ok(w.notes.Send(w.server, replicate.ToObservers(key), note{About: key}))
	w.ok(w.server.Despawn(key))
	require.ErrorIs(t, w.notes.Send(w.server, replicate.ToObservers(key), note{}), replicate.ErrNoEntity)
	w.step()
	require.Equal(t, []string{"event about victim", "destroyed victim"}, *log)
}

func TestAResentEventDoesNotNameAnEntityThatNeverArrived(t *testing.T) {
	w, c, _ := connected(t, unit{})
	got, key := w.collect(c, w.notes), w.unit(unit{})
	w.ok(w.notes.Send(w.server, replicate.ToAll(), note{N: 1, About: key}))
	w.tick() // lost, with both
	w.set(key, unit{X: 900})
	w.run(3)
	require.Equal(t, []note{{N: 1}}, *got)
}

func TestObserversAreJudgedFromWhereTheyWillBe(t *testing.T) {
	w := newWorld(t, replicate.Config{})
	coming, going := w.direct(), w.direct()
	a, b := w.unit(unit{X: 900}), w.unit(unit{})
	w.ok(coming.Follow(a))
	w.ok(going.Follow(b))
	w.step()
	heard, missed := w.collect(coming, w.notes), w.collect(going, w.notes)
	w.set(a, unit{})
	w.set(b, unit{X: 900})
	w.ok(w.notes.Send(w.server, replicate.ToObservers(w.unit(unit{})), note{}))
	w.run(2)
	require.Len(t, *heard, 1)
	require.Empty(t, *missed)
}

func TestAStandingQueueOfReliableEventsStarvesNoOtherMessage(t *testing.T) {
	w := newWorld(t, replicate.Config{})
	c := w.join(replicate.ViewerConfig{Budget: 8000}, clientutils.LinkConfig{})
	notes, sparks := w.collect(c, w.notes), w.collect(c, w.sparks)
	w.unit(unit{X: 900})
	for range 1000 {
		w.ok(w.notes.Send(w.server, replicate.ToAll(), note{Text: "twelve bytes"}))
	}
	w.ok(w.sparks.Send(w.server, replicate.ToAll(), note{Text: "twelve bytes"}))
	c.SetCrowds(true)
	w.run(30)
	require.NotEmpty(t, *notes)
	require.Len(t, *sparks, 1)
	require.Len(t, c.replica.Crowds(), 1)
}
