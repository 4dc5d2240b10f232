package replicate_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/clientutils"
	"github.com/earshot-go/earshot/field"
	"github.com/earshot-go/earshot/replicate"
	"github.com/earshot-go/earshot/subscription"
)

// record collects a client's notifications about units.
func (w *world) record(c *client) *[]string {
	log := new([]string)
	w.ok(w.units.On(c.replica, replicate.Handlers[unit]{
		Enter:  func(_ replicate.Key, u unit) { *log = append(*log, "enter "+u.Name) },
		Change: func(_ replicate.Key, u unit) { *log = append(*log, "change "+u.Name) },
		Leave:  func(_ replicate.Key, u unit, why replicate.Departure) { *log = append(*log, why.String()+" "+u.Name) },
	}))
	return log
}

func TestLeavingAndBeingDestroyedAreToldApart(t *testing.T) {
	w := newWorld(t, replicate.Config{})
	c := w.direct()
	log := w.record(c)
	a, b := w.unit(unit{Name: "a"}), w.unit(unit{Name: "b"})
	w.step()
	w.set(a, unit{Name: "a", X: 100})
	w.step()
	require.True(t, c.Sees(a), "the edge is included")
	w.set(a, unit{Name: "a", X: 100.01})
	w.ok(w.server.Despawn(b))
	w.run(3)
	require.Equal(t, []string{"enter a", "enter b", "change a", "out of view a", "destroyed b"}, *log)
	require.Zero(t, c.Records())
}

// TestHiddenChangesLeaveOtherViewersPacketsTheSame plays one game twice, over bad
// links and within tight budgets, and varies only what is hidden from one viewer.
func TestHiddenChangesLeaveOtherViewersPacketsTheSame(t *testing.T) {
	play := func(variant string) (insider, outsider [][]byte) {
		var spy, far replicate.Key
		w := newWorld(t, replicate.Config{History: 8, Veto: func(v *replicate.Viewer, key replicate.Key) bool { return key == spy && v.Tag() == 2 }})
		in, out := w.join(replicate.ViewerConfig{Tag: 1}, lossy(20)), w.join(replicate.ViewerConfig{Tag: 2, Budget: 6000}, lossy(20))
		out.SetCrowds(variant != "far entity" && variant != "base without crowds")
		spy, far = w.unit(unit{}), w.unit(unit{X: 500})
		w.ok(in.Subscribe(far))
		w.ok(in.Join(5))
		var keys []replicate.Key
		for range 12 {
			key := w.unit(unit{})
			w.ok(w.server.SetOwner(key, in.Viewer))
			w.ok(w.server.SetGroup(key, 5))
			keys = append(keys, key)
		}
		for tick := range 400 {
			for i, key := range keys {
				// Each moves for a while and then stands, some for longer than the history.
				u := unit{X: float32(i) + float32(tick/(10+7*i)*5+min(tick%(10+7*i), 5))/10, Target: spy}
				switch variant {
				case "owner field":
					u.Ammo = uint16(tick)
				case "hidden reference":
					u.Target = []replicate.Key{spy, far, 0}[tick%3]
				case "group field":
					u.Plan = int8(tick % 50)
				}
				w.set(key, u)
			}
			switch {
			case variant == "vetoed entity" && tick < 300:
				w.set(spy, unit{X: float32(tick), Health: tick % 100})
			case variant == "vetoed entity" && tick == 300:
				w.ok(w.server.Despawn(spy))
			case variant == "far entity" && tick < 300:
				w.set(far, unit{X: 500, Z: float32(tick)})
			case variant == "far entity" && tick == 300:
				w.ok(w.server.Despawn(far))
			}
			w.step()
			insider, outsider = append(insider, slices.Clone(in.packet)), append(outsider, slices.Clone(out.packet))
		}
		require.Positive(t, out.Stats().LongestWait)
		require.Len(t, w.held(out), len(keys))
		return insider, outsider
	}
	for variant, base := range map[string]string{"owner field": "base", "group field": "base", "hidden reference": "base", "vetoed entity": "base", "far entity": "base without crowds"} {
		insider, outsider := play(base)
		variedInsider, variedOutsider := play(variant)
		require.Equal(t, outsider, variedOutsider, variant)
		require.NotEqual(t, insider, variedInsider, variant)
	}
}

func TestAHiddenFieldArrivesWhenAccessIsGrantedAndGoesWhenItEnds(t *testing.T) {
	w, c, key := connected(t, unit{Ammo: 30, Plan: -4})
	w.run(100)
	require.Equal(t, unit{}, w.seen(c, key))
	w.ok(w.server.SetGroup(key, 3))
	w.ok(c.Join(3))
	w.step()
	require.Equal(t, unit{Plan: -4}, w.seen(c, key))
	c.Leave(3)
	w.ok(w.server.SetOwner(key, c.Viewer))
	w.step()
	require.Equal(t, unit{Ammo: 30, Plan: -4}, w.seen(c, key))
	w.ok(w.server.SetOwner(key, nil))
	w.step()
	require.Equal(t, unit{}, w.seen(c, key))
}

func TestResendsAfterAChangeOfOwnerCarryNothingPrivate(t *testing.T) {
	play := func(secret uint16) (resends [][]byte) {
		w, c, key := connected(t, unit{Ammo: 1})
		w.ok(w.server.SetOwner(key, c.Viewer))
		w.run(3)
		w.set(key, unit{Ammo: secret})
		require.NotEmpty(t, w.packet(c)) // lost
		w.ok(w.server.SetOwner(key, nil))
		for range 5 {
			w.step()
			resends = append(resends, slices.Clone(c.packet))
		}
		require.Zero(t, w.seen(c, key).Ammo)
		return resends
	}
	require.Equal(t, play(2), play(999))
}

func TestAnEntityThatMovesBetweenTwoFollowedGroupsStays(t *testing.T) {
	w, c, key := connected(t, unit{X: 900, Name: "a"})
	log := w.record(c)
	w.ok(c.SubscribeGroup(1))
	w.ok(c.SubscribeGroup(2))
	w.ok(w.server.SetGroup(key, 1))
	w.step()
	w.ok(w.server.SetGroup(key, 2))
	w.run(3)
	require.Equal(t, []string{"enter a"}, *log)
	c.UnsubscribeGroup(2)
	w.step()
	require.Equal(t, []string{"enter a", "out of view a"}, *log)
}

func TestTheClientIsToldWhy(t *testing.T) {
	w, c, key := connected(t, unit{})
	reason := func() subscription.Reason {
		w.step()
		seen, _ := c.replica.Sighting(key)
		return seen.Reason
	}
	require.Equal(t, subscription.Near, reason())
	w.ok(c.Subscribe(key))
	require.Equal(t, subscription.Either, reason())
	w.set(key, unit{X: 500})
	require.Equal(t, subscription.Subscribed, reason())
	c.Unsubscribe(key)
	require.Zero(t, reason())
	w.ok(c.SetRadius(float32(math.Inf(1))))
	require.Equal(t, subscription.Near, reason())
}

func TestAReferenceResolvesOnlyWhileItsTargetIsInView(t *testing.T) {
	w, c, target := connected(t, unit{})
	key := w.unit(unit{Target: target})
	for _, x := range []float32{0, 500, 0} {
		w.set(target, unit{X: x})
		w.run(20)
		_, found := w.units.Get(c.replica, w.seen(c, key).Target)
		require.Equal(t, x == 0, found)
		require.Equal(t, x == 0, w.seen(c, key).Target == target)
	}
}

func TestNothingIsNearAViewerWithoutAnEye(t *testing.T) {
	w := newWorld(t, replicate.Config{})
	v, key := must(w.server.AddViewer(replicate.ViewerConfig{})), w.unit(unit{})
	board := must(w.scores.Spawn(w.server, score{}))
	w.ok(w.server.SetAlwaysRelevant(board, true))
	w.tick()
	must(v.AppendPacket(nil))
	require.Equal(t, []replicate.Key{board}, v.AppendView(nil))
	w.ok(v.Follow(key))
	w.tick()
	must(v.AppendPacket(nil))
	require.Equal(t, []replicate.Key{key, board}, v.AppendView(nil))
}

func TestAChildWaitsForItsParent(t *testing.T) {
	w := newWorld(t, replicate.Config{})
	c := w.direct()
	log := w.record(c)
	child, parent := w.unit(unit{Name: "child", X: 900}), w.unit(unit{Name: "parent"})
	w.ok(w.server.SetParent(child, parent))
	require.ErrorIs(t, w.server.SetParent(parent, child), replicate.ErrConfig)
	w.tick() // lost
	w.run(4)
	w.ok(w.server.Despawn(parent))
	w.step()
	require.Equal(t, []string{"enter parent", "enter child", "out of view child", "destroyed parent"}, *log)
}

func TestHeightCountsInThreeDimensions(t *testing.T) {
	schema := replicate.NewSchema()
	ships := replicate.Define(schema, "ship",
		replicate.Float("x", func(p *field.Point) *float32 { return &p.X }, -99, 99, 1).Axis(replicate.X),
		replicate.Float("y", func(p *field.Point) *float32 { return &p.Y }, -99, 99, 1).Axis(replicate.Y),
		replicate.Float("z", func(p *field.Point) *float32 { return &p.Z }, -99, 99, 1).Axis(replicate.Z))
	server := must(replicate.NewServer(schema, replicate.Config{Radius: 13}))
	v := must(server.AddViewer(replicate.ViewerConfig{}))
	own := must(ships.Spawn(server, field.Point{Y: 50}))
	inside := must(ships.Spawn(server, field.Point{X: 3, Y: 62, Z: 4}))
	must(ships.Spawn(server, field.Point{X: 3, Y: 63, Z: 4}))
	must(ships.Spawn(server, field.Point{}))
	require.NoError(t, v.Follow(own))
	server.Tick(0)
	must(v.AppendPacket(nil))
	require.Equal(t, []replicate.Key{own, inside}, v.AppendView(nil))
}

func TestDistantCrowdsAreSummarisedForThoseWhoAsk(t *testing.T) {
	for _, veto := range []bool{false, true} {
		hidden := map[replicate.Key]bool{}
		var w *world
		cfg := replicate.Config{Crowd: replicate.CrowdConfig{Theta: 0.01, Summaries: 4, Include: func(key replicate.Key) bool { return w.units.Has(w.server, key) }}}
		if veto {
			cfg.Veto = func(_ *replicate.Viewer, key replicate.Key) bool { return hidden[key] }
		}
		w = newWorld(t, cfg)
		asked, other := w.join(replicate.ViewerConfig{}, lossy(40)), w.join(replicate.ViewerConfig{}, clientutils.LinkConfig{})
		asked.SetCrowds(true)
		w.unit(unit{})
		must(w.crates.Spawn(w.server, crate{X: -700}))
		for i := range 40 {
			hidden[w.unit(unit{X: 600 + float32(i%5), Z: 600 + float32(i/5)})] = i < 10
		}
		w.run(90)
		total := 0
		for _, crowd := range asked.replica.Crowds() {
			total += crowd.Count
			require.InDelta(t, 602, crowd.X, 3)
			require.InDelta(t, 604, crowd.Z, 5)
		}
		require.Equal(t, map[bool]int{false: 40, true: 30}[veto], total)
		require.LessOrEqual(t, len(asked.replica.Crowds()), 4)
		require.Empty(t, other.replica.Crowds())
		asked.SetCrowds(false)
		w.run(90)
		require.Empty(t, asked.replica.Crowds())
	}
}

func TestDespawningAParentAfterTheTickWaitsForTheNext(t *testing.T) {
	w, c, parent := connected(t, unit{Name: "parent"})
	w.ok(w.server.SetParent(w.unit(unit{Name: "child"}), parent))
	w.run(3)
	log := w.record(c)
	w.server.Tick(w.now)
	w.ok(w.server.Despawn(parent))
	require.Empty(t, must(c.AppendPacket(nil)))
	w.run(3)
	require.Equal(t, []string{"destroyed parent"}, *log)
}
