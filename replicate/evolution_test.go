package replicate_test

import (
	"flag"
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/replicate"
)

// settler is the Go struct of every version of a game, each of which lists only some of it.
type settler struct {
	X, Z         float32
	Health, Mana int
	Title        string
	Bag          []itemStack
	Friend       replicate.Key
}

type purchase struct{ Item, Count int }

type push struct {
	DX     float32
	Sprint bool
}

// edition is one version of a game's schema. What a version lacks is nil.
type edition struct {
	schema         *replicate.Schema
	settlers, pets *replicate.Kind[settler]
	news, weather  *replicate.Event[remark]
	buy            *replicate.Request[purchase, purchase]
	wave           *replicate.Message[purchase]
	music          *replicate.Download[region]
	pushes         *replicate.Input[push]
}

// newEdition returns version 1, 2 or 3. Version 2 drops the title and the wave, adds
// mana, counts, pets, weather, music and sprinting, and changes orders, ranges and steps.
// Version 3 has everything.
func newEdition(version int) edition {
	e := edition{schema: replicate.NewSchema()}
	step, most := []float64{0.01, 0.25, 0.1}[version-1], int64([]int{100, 50, 1000}[version-1])
	x := replicate.Float("x", func(p *settler) *float32 { return &p.X }, -500*float64(version), 500*float64(version), step).Axis(replicate.X)
	z := replicate.Float("z", func(p *settler) *float32 { return &p.Z }, -500, 500, step).Axis(replicate.Z)
	health := replicate.Int("health", func(p *settler) *int { return &p.Health }, 0, 100*int64(version))
	mana := replicate.Int("mana", func(p *settler) *int { return &p.Mana }, 0, 99).Default(settler{Mana: 42})
	title := replicate.String("title", func(p *settler) *string { return &p.Title }, 16).Default(settler{Title: "stranger"})
	friend := replicate.Ref("friend", func(p *settler) *replicate.Key { return &p.Friend })
	bag := func(fields ...replicate.Field[itemStack]) replicate.Field[settler] {
		return replicate.List("bag", func(p *settler) *[]itemStack { return &p.Bag }, 2*version, fields...)
	}
	held := replicate.Int("item", func(s *itemStack) *uint16 { return &s.Item }, 0, most)
	stacked := replicate.Int("count", func(s *itemStack) *int { return &s.Count }, 1, 99)
	item := replicate.Int("item", func(p *purchase) *int { return &p.Item }, 0, most)
	count := replicate.Int("count", func(p *purchase) *int { return &p.Count }, 0, 99).Default(purchase{Count: 1})
	n := replicate.Int("n", func(r *remark) *int { return &r.N }, 0, most)
	text := replicate.String("text", func(r *remark) *string { return &r.Text }, 20)
	dx := replicate.Float("dx", func(p *push) *float32 { return &p.DX }, -float64(most)/100, float64(most)/100, step/10)

	if version == 1 {
		e.settlers = replicate.Define(e.schema, "settler", x, z, health, title, friend, bag(held))
		e.news = replicate.DefineEvent(e.schema, "news", replicate.Reliable, n)
		e.buy = replicate.DefineRequest(e.schema, "buy", []replicate.Field[purchase]{item}, []replicate.Field[purchase]{item})
		e.pushes = replicate.DefineInput(e.schema, "push", dx)
	} else {
		fields := []replicate.Field[settler]{bag(stacked, held), friend, mana, health, z, x}
		if version == 3 {
			fields = append(fields, title)
		}
		e.pets = replicate.Define(e.schema, "pet", z, x, bag(held))
		e.settlers = replicate.Define(e.schema, "settler", fields...)
		e.weather = replicate.DefineEvent(e.schema, "weather", replicate.Reliable, text)
		e.news = replicate.DefineEvent(e.schema, "news", replicate.Reliable, text, n)
		replicate.DefineMessage(e.schema, "bow", count)
		e.buy = replicate.DefineRequest(e.schema, "buy", []replicate.Field[purchase]{count, item}, []replicate.Field[purchase]{count, item})
		e.music = replicate.DefineDownload[region](e.schema, "music", 1<<20)
		e.pushes = replicate.DefineInput(e.schema, "push", replicate.Bool("sprint", func(p *push) *bool { return &p.Sprint }).Default(push{Sprint: true}), dx)
	}
	if version != 2 {
		e.wave = replicate.DefineMessage(e.schema, "wave", item)
	}
	e.schema.SetVersion(uint32(version), 0)
	return e
}

func (s *site) joinAs(schema *replicate.Schema, link int) *camper {
	return s.joinWith(must(replicate.NewReplica(schema, replicate.ReplicaConfig{})), replicate.ViewerConfig{}, tripOf(link, 0))
}

func TestThreeVersionsOfASchemaPlayOnOneServer(t *testing.T) {
	served := newEdition(2)
	w := newSite(t, served.schema, replicate.Config{})
	pet := must(served.pets.Spawn(w.server, settler{Bag: []itemStack{{Item: 1}}}))
	bag := []itemStack{{7, 3}, {8, 4}, {9, 5}}
	key := must(served.settlers.Spawn(w.server, settler{X: 1.3, Health: 200, Mana: 5, Title: "unsent", Bag: bag, Friend: pet}))
	w.ok(served.buy.Handle(w.server, func(call replicate.Call[purchase, purchase]) { w.ok(call.Reply(call.Request)) }))
	w.each(func() { w.ok(served.pets.Set(w.server, pet, settler{X: float32(w.server.Stats().Tick % 50)})) })

	type outcome struct {
		Settler  settler
		Entities int
		News     remark
		Bought   purchase
		Pushed   push
		Music    error
	}
	got := make([]outcome, 3)
	editions := []edition{newEdition(1), newEdition(2), newEdition(3)}
	for _, e := range editions {
		w.joinWith(must(replicate.NewReplica(e.schema, replicate.ReplicaConfig{})), replicate.ViewerConfig{}, lossy(10))
	}
	w.run(2 * time.Second)
	var music []replicate.Transfer
	for i, e := range editions {
		c := w.campers[i]
		w.ok(e.news.On(c.replica, func(r remark) { got[i].News = r }))
		w.ok(e.buy.Send(c.replica, purchase{30, 6}, func(p purchase, err error) { got[i].Bought = must(p, err) }))
		assert.ErrorIs(t, e.buy.Send(c.replica, purchase{Item: 51}, func(purchase, error) {}), replicate.ErrRange, "it must not buy item 50 instead")
		c.onTick = func() { must(e.pushes.Send(c.replica, push{DX: float32(i%2)*-1.5 + 1})) }
		if e.music != nil {
			w.ok(e.music.On(c.replica, func(region, replicate.Transfer) {}))
		}
		if e.wave != nil {
			assert.ErrorIs(t, e.wave.Send(c.replica, purchase{}), replicate.ErrSchema)
		}
		music = append(music, must(served.music.Send(c.Viewer, region{}, noiseBytes(30_000))))
	}
	w.ok(served.weather.Send(w.server, replicate.ToAll(), remark{Text: "rain"}))
	w.ok(served.news.Send(w.server, replicate.ToAll(), remark{N: 9, Text: "gold"}))
	w.run(5 * time.Second)
	for i, e := range editions {
		c := w.campers[i]
		got[i].Settler, got[i].Entities = heldBy(t, e.settlers, c, key), c.replica.Len()
		got[i].Pushed, _ = served.pushes.Held(c.Viewer)
		_, got[i].Music = music[i].Result()
		assert.True(t, c.replica.Complete())
	}
	assert.Equal(t, []outcome{{
		Settler:  settler{X: 1.25, Health: 200, Title: "stranger", Bag: []itemStack{{Item: 7}, {Item: 8}, {Item: 9}}},
		Entities: 1, News: remark{N: 9}, Bought: purchase{Item: 30}, Pushed: push{0.5, true}, Music: replicate.ErrCancelled,
	}, {
		Settler:  settler{X: 1.25, Health: 200, Mana: 5, Bag: bag, Friend: pet},
		Entities: 2, News: remark{N: 9, Text: "gold"}, Bought: purchase{30, 6}, Pushed: push{-0.5, false},
	}, {
		Settler:  settler{X: 1.25, Health: 200, Mana: 5, Title: "stranger", Bag: bag, Friend: pet},
		Entities: 2, News: remark{N: 9, Text: "gold"}, Bought: purchase{30, 6}, Pushed: push{0.5, false},
	}}, got)
}

func TestWhatOneSideLacksTakesItsDefault(t *testing.T) {
	old, current := newEdition(1), newEdition(3)

	w := newSite(t, current.schema, replicate.Config{})
	c := w.settled(w.joinAs(old.schema, 0))
	var asked purchase
	w.ok(current.buy.Handle(w.server, func(call replicate.Call[purchase, purchase]) { asked = call.Request }))
	w.ok(old.buy.Send(c.replica, purchase{5, 77}, func(purchase, error) {}))
	w.run(time.Second / 4)
	assert.Equal(t, purchase{5, 1}, asked)

	w = newSite(t, old.schema, replicate.Config{})
	key := must(old.settlers.Spawn(w.server, settler{Mana: 7, Bag: []itemStack{{3, 77}}}))
	c = w.settled(w.joinAs(current.schema, 0))
	w.run(time.Second)
	want := settler{Mana: 42, Bag: []itemStack{{3, 1}}} // a count has no Default, and 1 is nearest zero
	assert.Equal(t, want, heldBy(t, current.settlers, c, key))
	drawn, _ := current.settlers.At(c.replica, key, c.replica.Instant())
	assert.Equal(t, want, drawn)
	assert.Empty(t, keysHeld(current.pets, c))
}

func TestAStructsDefaultMarksItsPlainFields(t *testing.T) {
	served, own := replicate.NewSchema(), replicate.NewSchema()
	bare := replicate.Define[hoard](served, "hoard")
	full := replicate.Define(own, "hoard", replicate.Struct("all", replicate.Self[hoard], hoardFields()...).Default(hoard{Level: 3, Name: "Ann", Debt: -1, Exact: 0.1}))
	w := newSite(t, served, replicate.Config{Format: 2})
	key := must(bare.Spawn(w.server, fullHoard()))
	w.ok(w.server.SetAlwaysRelevant(key, true))
	c := w.settled(w.joinAs(own, 0))
	assert.Equal(t, must(full.Quantize(hoard{Level: 3, Name: "Ann", Debt: -1, Exact: 0.1})), heldBy(t, full, c, key))
}

func TestPredictionRoundsAsTheServerDoes(t *testing.T) {
	mispredicted := func(quantize bool) float32 {
		served, own := newEdition(2), newEdition(1) // steps of 0.25 and 0.01
		walk := func(p *settler, in push) { p.X += in.DX }
		w := newSite(t, served.schema, replicate.Config{})
		key := must(served.settlers.Spawn(w.server, settler{}))
		c := w.joinAs(own.schema, 300)
		w.ok(c.Follow(key))
		w.each(func() {
			for _, command := range served.pushes.AppendDue(nil, c.Viewer) {
				p, _ := served.settlers.Value(w.server, key)
				walk(&p, command.Input)
				w.ok(served.settlers.Set(w.server, key, must(served.settlers.Quantize(p))))
			}
		})
		cfg := replicate.PredictorConfig[settler, push]{Step: walk, Quantize: true}
		if !quantize {
			cfg = replicate.PredictorConfig[settler, push]{Step: func(p *settler, in push) {
				walk(p, in)
				*p = must(own.settlers.Quantize(*p))
			}}
		}
		me := must(replicate.NewPredictor(c.replica, own.settlers, own.pushes, cfg))
		w.settled(c)
		for i := range 200 {
			must(me.Send(push{DX: []float32{0.11, 0.11, 0.11, 0.36, 0.9}[i%5]})) // the last is beyond the server's range
			w.step()
		}
		predicted, _ := me.Logical()
		w.run(time.Second)
		require.Equal(t, float32(30), heldBy(t, own.settlers, c, key).X)
		return predicted.X - 30
	}
	assert.Zero(t, mispredicted(true))
	assert.Positive(t, mispredicted(false))
}

func TestWhatCannotBeReconciledIsAnErrorThatNamesIt(t *testing.T) {
	type schemaFunc = func(s *replicate.Schema)
	kind := func(f replicate.Field[hoard]) schemaFunc {
		return func(s *replicate.Schema) { replicate.Define(s, "hoard", f) }
	}
	level := replicate.Int("level", func(h *hoard) *int8 { return &h.Level }, 0, 9)
	gems := func(f replicate.Field[gem]) schemaFunc {
		return kind(replicate.List("gems", func(h *hoard) *[]gem { return &h.Purse.Gems }, 2, f))
	}
	levels := []replicate.Field[hoard]{level}
	open := []replicate.Field[hoard]{replicate.Bool("level", func(h *hoard) *bool { return &h.Open })}
	for _, test := range []struct {
		want           string
		server, client schemaFunc
	}{
		{`"hoard": field "level": it is a int here, and a bool`, kind(open[0]), kind(level)},
		{`field "level": its type here cannot hold the server's range, 0 to 128`, kind(replicate.Int("level", func(h *hoard) *int64 { return &h.Debt }, 0, 128)), kind(level)},
		{`field "id": its type here cannot hold`, kind(replicate.Int64("id", func(h *hoard) *int64 { return &h.Debt })), kind(replicate.Int64("id", func(h *hoard) *uint64 { return &h.Purse.Coins }))},
		{`field "gems": field "worth"`, gems(replicate.Float("worth", func(g *gem) *float32 { return &g.Weight }, 0, 1, 1)), gems(replicate.String("worth", func(g *gem) *string { return &g.Label }, 4))},
		{`"ask reply": field "level"`, func(s *replicate.Schema) { replicate.DefineRequest(s, "ask", levels, open) }, func(s *replicate.Schema) { replicate.DefineRequest(s, "ask", levels, levels) }},
		{`"ask" has no reply`, func(s *replicate.Schema) { replicate.DefineMessage(s, "ask", level) }, func(s *replicate.Schema) { replicate.DefineRequest(s, "ask", levels, levels) }},
		{`"map" goes the other way`, func(s *replicate.Schema) { replicate.DefineUpload(s, "map", 1, level) }, func(s *replicate.Schema) { replicate.DefineDownload(s, "map", 1, level) }},
		{`"stick": field "level"`, func(s *replicate.Schema) { replicate.DefineInput(s, "stick", open...) }, func(s *replicate.Schema) { replicate.DefineInput(s, "stick", level) }},
	} {
		served, own := replicate.NewSchema(), replicate.NewSchema()
		test.server(served)
		test.client(own)
		w := newSite(t, served, replicate.Config{Format: 2})
		c := w.joinAs(own, 0)
		c.wary = true
		w.run(time.Second)
		assert.ErrorIs(t, c.err, replicate.ErrSchema)
		assert.NotErrorIs(t, c.err, replicate.ErrOutdated)
		assert.ErrorContains(t, c.err, test.want)
	}
}

func TestAGameCanTurnOldVersionsAway(t *testing.T) {
	served, old := newEdition(3), newEdition(1)
	served.schema.SetVersion(3, 2)
	w := newSite(t, served.schema, replicate.Config{})
	must(served.settlers.Spawn(w.server, settler{}))
	outdated, welcome := w.joinAs(old.schema, 100), w.joinAs(newEdition(2).schema, 100)
	outdated.wary = true
	w.run(5 * time.Second)
	assert.Equal(t, 1, welcome.replica.Len())
	assert.ErrorIs(t, outdated.err, replicate.ErrOutdated)
	assert.ErrorIs(t, outdated.err, replicate.ErrSchema)
	assert.Zero(t, outdated.replica.Len())
	assert.Greater(t, outdated.Stats().Silence, 4*time.Second)
	assert.ErrorIs(t, old.wave.Send(outdated.replica, purchase{}), replicate.ErrNotConnected)

	outdated.replica.Reset()
	w = newSite(t, old.schema, replicate.Config{})
	w.settled(w.joinWith(outdated.replica, replicate.ViewerConfig{}, tripOf(0, 0)))

	served.schema.SetVersion(3, 4)
	_, err := replicate.NewServer(served.schema, replicate.Config{})
	assert.ErrorIs(t, err, replicate.ErrSchema)
}

func TestOneServerServesBothFormats(t *testing.T) {
	for _, test := range []struct{ server, viewer, want int }{{0, 0, 1}, {0, 2, 2}, {1, 2, 2}, {2, 0, 2}, {2, 1, 1}} {
		g := newGame()
		w := newSite(t, g.schema, replicate.Config{Format: test.server})
		c, other := w.join(replicate.ViewerConfig{Format: test.viewer}, lossy(10)), w.join(replicate.ViewerConfig{Format: 3 - test.want}, lossy(10))
		key := must(g.units.Spawn(w.server, unit{}))
		var notes [2][]int
		for i, c := range w.campers {
			w.ok(g.notes.On(c.replica, func(n note) { notes[i] = append(notes[i], n.N) }))
		}
		for n := range 60 {
			w.ok(g.units.Set(w.server, key, unit{X: float32(n), Name: "both"}))
			w.ok(g.notes.Send(w.server, replicate.ToObservers(key), note{N: n}))
			w.step()
		}
		w.run(2 * time.Second)
		for i, c := range w.campers {
			assert.Equal(t, unit{X: 59, Name: "both"}, heldBy(t, g.units, c, key))
			assert.Equal(t, upTo(60), notes[i])
		}
		// Only format 2 says when the first view is complete.
		assert.Equal(t, []bool{test.want == 2, test.want == 1}, []bool{c.replica.Complete(), other.replica.Complete()}, "%+v", test)
	}
}

func TestAReplicaReadsEitherFormatInTurn(t *testing.T) {
	g := newGame()
	w := newSite(t, g.schema, replicate.Config{})
	key := must(g.units.Spawn(w.server, unit{}))
	p := must(replicate.NewReplica(g.schema, replicate.ReplicaConfig{}))
	for round, format := range []int{1, 2, 2, 1, 2} {
		w.ok(g.units.Set(w.server, key, unit{Health: round}))
		c := w.joinWith(p, replicate.ViewerConfig{Format: format}, tripOf(100, 0))
		w.run(time.Second)
		assert.Equal(t, round, heldBy(t, g.units, c, key).Health)
		assert.Equal(t, format == 2, p.Complete())
		c.Close()
		c.replica = must(replicate.NewReplica(g.schema, replicate.ReplicaConfig{}))
	}
}

func TestFormat1ForASchemaThatNeeds2NamesTheField(t *testing.T) {
	for _, f := range hoardFields()[6:] {
		s := replicate.NewSchema()
		replicate.Define(s, "hoard", f)
		_, err := replicate.NewServer(s, replicate.Config{Format: 1})
		require.ErrorIs(t, err, replicate.ErrSchema)
		assert.Regexp(t, `the field hoard\.(debt|exact|blob|scores|purse.coins|by name|by id|grid)$`, err.Error())

		_, refused := must(replicate.NewServer(s, replicate.Config{})).AddViewer(replicate.ViewerConfig{Format: 1})
		assert.EqualError(t, refused, err.Error())
	}
	for _, format := range []int{-1, 3} {
		_, err := replicate.NewServer(newGame().schema, replicate.Config{Format: format})
		assert.ErrorIs(t, err, replicate.ErrConfig)
		_, err = must(replicate.NewServer(newGame().schema, replicate.Config{})).AddViewer(replicate.ViewerConfig{Format: format})
		assert.ErrorIs(t, err, replicate.ErrConfig)
	}
}

var updateSchemas = flag.Bool("update-schemas", false, "rewrite testdata/schemas")

func TestASchemaCanBeListedAndSaved(t *testing.T) {
	s := newEdition(3).schema
	replicate.Define(s, "hoard", append(hoardFields()[1:], hoardFields()[0].Stepped().GroupOnly())...)
	replicate.DefineEvent[remark](s, "puff", replicate.Unreliable)
	replicate.DefineUpload[region](s, "photo", 4096)
	s.SetVersion(3, 1)
	saved := must(s.MarshalBinary())
	if *updateSchemas {
		require.NoError(t, os.WriteFile("testdata/schemas/settlers.bin", saved, 0o644))
		require.NoError(t, os.WriteFile("testdata/schemas/settlers.txt", []byte(s.String()), 0o644))
	}
	file, listing := must(os.ReadFile("testdata/schemas/settlers.bin")), string(must(os.ReadFile("testdata/schemas/settlers.txt")))
	assert.Equal(t, file, saved)
	assert.Equal(t, listing, s.String())

	var loaded replicate.Schema
	require.NoError(t, loaded.UnmarshalBinary(file))
	assert.Equal(t, listing, loaded.String())
	assert.Equal(t, file, must(loaded.MarshalBinary()))
	_, err := replicate.NewServer(&loaded, replicate.Config{})
	assert.ErrorIs(t, err, replicate.ErrSchema)
	for n := range len(file) {
		require.ErrorIs(t, loaded.UnmarshalBinary(file[:n]), replicate.ErrMalformed)
	}
	assert.ErrorIs(t, loaded.UnmarshalBinary(append([]byte{9}, file[1:]...)), replicate.ErrVersion)
	assert.Equal(t, listing, loaded.String(), "a bad file changes nothing")
}

func TestTheSchemaArrivesPromptlyAtATinyBudget(t *testing.T) {
	g := newSurvival(200)
	for i := range 10 {
		replicate.Define(g.schema, fmt.Sprint("hoard ", i), hoardFields()[:6]...)
	}
	size := len(must(g.schema.MarshalBinary()))
	for _, test := range []struct{ budget, overhead int }{{2400, 0}, {4000, 0}, {4000, 28}, {8000, 28}, {32_000, 28}} {
		w := newCampOf(t, g, replicate.Config{Overhead: test.overhead})
		c := w.join(replicate.ViewerConfig{Budget: test.budget}, tripOf(200, 0))
		took := w.until(time.Minute, func() bool { return w.say.Send(c.replica, remark{}) == nil })
		least := float64(8*size)/float64(test.budget) + 0.1
		t.Logf("%+v: %d bytes in %.2f s, %.2f times the least", test, size, took.Seconds(), took.Seconds()/least)
		assert.Less(t, took.Seconds(), 1.6*least, "%+v", test)
	}
}
