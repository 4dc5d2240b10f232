package replicate_test

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/replicate"
	"github.com/earshot-go/earshot/wire"
)

type gem struct {
	Weight float32
	Label  string
	Runes  []uint8
}

type purse struct {
	Coins uint64
	Gems  []gem
}

// hoard has every type of field, and each kind of collection within the others.
type hoard struct {
	Lean, Yaw float32
	Spin      wire.Quat
	Level     int8
	Open      bool
	Name      string
	Debt      int64
	Exact     float64
	Blob      []byte
	Scores    []int
	Purse     purse
	ByName    map[string]purse
	ByID      map[int64]string
	Grid      [][]bool
}

func hoardFields() []replicate.Field[hoard] {
	purseFields := []replicate.Field[purse]{
		replicate.Int64("coins", func(p *purse) *uint64 { return &p.Coins }),
		replicate.List("gems", func(p *purse) *[]gem { return &p.Gems }, 8,
			replicate.Float("weight", func(g *gem) *float32 { return &g.Weight }, 0, 100, 0.5),
			replicate.String("label", func(g *gem) *string { return &g.Label }, 200),
			replicate.Bytes("runes", func(g *gem) *[]uint8 { return &g.Runes }, 16)),
	}
	return []replicate.Field[hoard]{
		replicate.Float("lean", func(h *hoard) *float32 { return &h.Lean }, -10, 10, 0.25),
		replicate.Angle("yaw", func(h *hoard) *float32 { return &h.Yaw }, 8),
		replicate.Rotation("spin", func(h *hoard) *wire.Quat { return &h.Spin }, 10),
		replicate.Int("level", func(h *hoard) *int8 { return &h.Level }, -100, 100),
		replicate.Bool("open", func(h *hoard) *bool { return &h.Open }),
		replicate.String("name", func(h *hoard) *string { return &h.Name }, 12),
		replicate.Int64("debt", func(h *hoard) *int64 { return &h.Debt }),
		replicate.Float64("exact", func(h *hoard) *float64 { return &h.Exact }),
		replicate.Bytes("blob", func(h *hoard) *[]byte { return &h.Blob }, 5000),
		replicate.List("scores", func(h *hoard) *[]int { return &h.Scores }, 10, replicate.Int("score", replicate.Self[int], -5, 500)),
		replicate.Struct("purse", func(h *hoard) *purse { return &h.Purse }, purseFields...),
		replicate.Map("by name", func(h *hoard) *map[string]purse { return &h.ByName }, 4, replicate.String("name", replicate.Self[string], 40), purseFields...),
		replicate.Map("by id", func(h *hoard) *map[int64]string { return &h.ByID }, 4, replicate.Int64("id", replicate.Self[int64]), replicate.String("name", replicate.Self[string], 8)),
		replicate.List("grid", func(h *hoard) *[][]bool { return &h.Grid }, 4, replicate.List("row", replicate.Self[[]bool], 4, replicate.Bool("cell", replicate.Self[bool]))),
	}
}

func fullHoard() hoard {
	return hoard{
		Lean: -2.25, Spin: wire.Quat{W: 1}, Level: -100, Open: true, Name: "Smaug", Debt: math.MinInt64, Exact: math.Pi,
		Blob: noiseBytes(300), Scores: []int{-5, 0, 500},
		Purse:  purse{math.MaxUint64, []gem{{1.5, strings.Repeat("é", 100), []byte{0, 255}}, {}}},
		ByName: map[string]purse{"": {}, "left": {7, []gem{{Weight: 100, Runes: []byte{1}}}}},
		ByID:   map[int64]string{math.MinInt64: "least", -1: "", math.MaxInt64: "most"},
		Grid:   [][]bool{{true, false}, nil, {true}},
	}
}

// hoardEdits each change a hoard in place.
var hoardEdits = map[string]func(h *hoard){
	"a byte":              func(h *hoard) { h.Blob[150]++ },
	"an element":          func(h *hoard) { h.Scores[1]++ },
	"a shorter list":      func(h *hoard) { h.Scores = h.Scores[:2] },
	"a list in a struct":  func(h *hoard) { h.Purse.Gems[1].Label = "opal" },
	"bytes in a list":     func(h *hoard) { h.Purse.Gems[0].Runes[0]++ },
	"bytes within a map":  func(h *hoard) { h.ByName["left"].Gems[0].Runes[0]++ },
	"a new entry":         func(h *hoard) { h.ByName["a"] = purse{Coins: 1} },
	"a removed entry":     func(h *hoard) { delete(h.ByID, -1) },
	"a changed entry":     func(h *hoard) { h.ByID[-1] = "one" },
	"a list in a list":    func(h *hoard) { h.Grid[0][1] = true },
	"two swapped rows":    func(h *hoard) { h.Grid[0], h.Grid[2] = h.Grid[2], h.Grid[0] },
	"more than a packet":  func(h *hoard) { h.Blob = noiseBytes(5000) },
	"the high half alone": func(h *hoard) { h.Debt += 1 << 32 },
}

func hoardSite(t *testing.T) (*site, *replicate.Kind[hoard], *camper, replicate.Key) {
	s := replicate.NewSchema()
	kind := replicate.Define(s, "hoard", hoardFields()...)
	w := newSite(t, s, replicate.Config{})
	key := must(kind.Spawn(w.server, hoard{}))
	w.ok(w.server.SetAlwaysRelevant(key, true))
	return w, kind, w.direct(), key
}

func TestEveryTypeOfFieldTravelsInEveryRole(t *testing.T) {
	s := replicate.NewSchema()
	kind := replicate.Define(s, "hoard", hoardFields()...)
	sure := replicate.DefineEvent(s, "sure", replicate.Reliable, hoardFields()...)
	unsure := replicate.DefineEvent(s, "unsure", replicate.Unreliable, hoardFields()...)
	told := replicate.DefineMessage(s, "told", hoardFields()...)
	asked := replicate.DefineRequest(s, "asked", hoardFields(), hoardFields())
	down := replicate.DefineDownload(s, "down", 1, hoardFields()...)
	up := replicate.DefineUpload(s, "up", 1, hoardFields()...)
	w := newSite(t, s, replicate.Config{})
	c := w.direct()

	got := map[string]hoard{}
	w.ok(kind.On(c.replica, replicate.Handlers[hoard]{Enter: func(_ replicate.Key, h hoard) { got["entity"] = h }}))
	w.ok(sure.On(c.replica, func(h hoard) { got["reliable"] = h }))
	w.ok(sure.OnDrawn(c.replica, func(h hoard) { got["drawn"] = h }))
	w.ok(unsure.On(c.replica, func(h hoard) { got["unreliable"] = h }))
	w.ok(down.On(c.replica, func(h hoard, _ replicate.Transfer) { got["download"] = h }))
	w.ok(told.Handle(w.server, func(_ *replicate.Viewer, h hoard) { got["message"] = h }))
	w.ok(up.Handle(w.server, func(_ *replicate.Viewer, h hoard, _ replicate.Transfer) { got["upload"] = h }))
	w.ok(asked.Handle(w.server, func(call replicate.Call[hoard, hoard]) {
		got["request"] = call.Request
		w.ok(call.Reply(call.Request))
	}))

	for _, value := range []hoard{fullHoard(), {Spin: wire.Quat{W: 1}}} {
		clear(got)
		w.ok(w.server.SetAlwaysRelevant(must(kind.Spawn(w.server, value)), true))
		w.ok(sure.Send(w.server, replicate.ToAll(), value))
		w.ok(unsure.Send(w.server, replicate.ToAll(), value))
		must(down.Send(c.Viewer, value, nil))
		w.ok(told.Send(c.replica, value))
		must(up.Send(c.replica, value, nil))
		w.ok(asked.Send(c.replica, value, func(h hoard, err error) { got["reply"] = must(h, err) }))
		w.run(time.Second)

		want := must(kind.Quantize(value))
		value.Spin = want.Spin
		require.Equal(t, value, want, "all else is exact")
		assert.Len(t, got, 9)
		for role, h := range got {
			if role == "entity" {
				h = heldBy(t, kind, c, slices.Max(keysHeld(kind, c)))
			}
			assert.Equal(t, want, h, role)
		}
	}
}

func TestACollectionChangedInPlaceIsNoticed(t *testing.T) {
	for name, edit := range hoardEdits {
		for _, whose := range []string{"the game's", "the server's"} {
			w, kind, c, key := hoardSite(t)
			value := fullHoard()
			w.ok(kind.Set(w.server, key, value))
			w.run(time.Second / 2)
			before := must(kind.Quantize(fullHoard()))
			handed := heldBy(t, kind, c, key)
			if whose == "the server's" {
				value, _ = kind.Value(w.server, key)
			}

			edit(&value)
			w.run(time.Second / 2)
			require.Equal(t, before, heldBy(t, kind, c, key), "%s of %s counts only once it is set", name, whose)
			if kept, _ := kind.Value(w.server, key); whose == "the game's" {
				require.Equal(t, fullHoard(), kept, "%s: the server has its own copy", name)
			}

			w.ok(kind.Set(w.server, key, value))
			w.run(time.Second / 2)
			require.NotEqual(t, before, heldBy(t, kind, c, key), name)
			require.Equal(t, must(kind.Quantize(value)), heldBy(t, kind, c, key), "%s of %s", name, whose)
			require.Equal(t, before, handed, "%s: what the client was handed stays as it was", name)
		}
	}
}

func TestEntitiesSetFromOneValueShareNothing(t *testing.T) {
	for name, edit := range hoardEdits {
		w, kind, _, first := hoardSite(t)
		w.ok(kind.Set(w.server, first, fullHoard()))
		value, _ := kind.Value(w.server, first)
		second := must(kind.Spawn(w.server, value))
		edit(&value)
		kept, _ := kind.Value(w.server, second)
		require.Equal(t, fullHoard(), kept, name)
	}
}

func TestQuantizeLeavesTheCallersCollectionsAlone(t *testing.T) {
	_, kind, _, _ := hoardSite(t)
	value := fullHoard()
	value.ByName["left"].Gems[0].Weight = 1.3
	assert.Equal(t, float32(1.5), must(kind.Quantize(value)).ByName["left"].Gems[0].Weight)
	assert.Equal(t, float32(1.3), value.ByName["left"].Gems[0].Weight)
}

func TestABadCollectionIsRefusedByNameAndChangesNothing(t *testing.T) {
	w, kind, c, key := hoardSite(t)
	w.ok(kind.Set(w.server, key, fullHoard()))
	for name, spoil := range map[string]func(h *hoard){
		"hoard.blob":       func(h *hoard) { h.Blob = make([]byte, 5001) },
		"hoard.scores":     func(h *hoard) { h.Scores = make([]int, 11) },
		"scores.score":     func(h *hoard) { h.Scores[2] = 501 },
		"hoard.exact":      func(h *hoard) { h.Exact = math.Inf(1) },
		"gems.weight":      func(h *hoard) { h.ByName["left"].Gems[0].Weight = float32(math.NaN()) },
		"hoard.purse.gems": func(h *hoard) { h.Purse.Gems[0].Label += "!" },
		"hoard.by name":    func(h *hoard) { h.ByName[strings.Repeat("k", 41)] = purse{} },
		"hoard.by id":      func(h *hoard) { h.ByID[1], h.ByID[2] = "", "" },
	} {
		value := fullHoard()
		value.Level, value.Grid = 5, nil
		spoil(&value)
		err := kind.Set(w.server, key, value)
		require.ErrorIs(t, err, replicate.ErrRange, name)
		assert.ErrorContains(t, err, name)
	}
	w.run(time.Second)
	kept, _ := kind.Value(w.server, key)
	assert.Equal(t, fullHoard(), kept)
	assert.Equal(t, must(kind.Quantize(fullHoard())), heldBy(t, kind, c, key))
}

func TestPrivateCollectionsFollowOwnerAndGroup(t *testing.T) {
	s := replicate.NewSchema()
	kind := replicate.Define(s, "hoard",
		replicate.Bytes("blob", func(h *hoard) *[]byte { return &h.Blob }, 5000).GroupOnly(),
		replicate.List("scores", func(h *hoard) *[]int { return &h.Scores }, 10, replicate.Int("score", replicate.Self[int], -5, 500)),
		replicate.Struct("purse", func(h *hoard) *purse { return &h.Purse },
			replicate.Int64("coins", func(p *purse) *uint64 { return &p.Coins }),
			replicate.List("gems", func(p *purse) *[]gem { return &p.Gems }, 8, replicate.String("label", func(g *gem) *string { return &g.Label }, 8))).OwnerOnly())
	public := hoard{Scores: []int{1}}
	grouped := hoard{Scores: []int{1}, Blob: noiseBytes(4000)}
	owned := hoard{Scores: []int{1}, Blob: grouped.Blob, Purse: purse{9, []gem{{Label: "jet"}}}}

	w := newSite(t, s, replicate.Config{})
	key := must(kind.Spawn(w.server, owned))
	w.ok(w.server.SetAlwaysRelevant(key, true))
	w.ok(w.server.SetGroup(key, 1))
	a, b := w.join(replicate.ViewerConfig{}, lossy(10)), w.join(replicate.ViewerConfig{}, lossy(10))
	expect := func(forA, forB hoard) {
		t.Helper()
		w.run(3 * time.Second)
		assert.Equal(t, forA, heldBy(t, kind, a, key))
		assert.Equal(t, forB, heldBy(t, kind, b, key))
	}
	expect(public, public)
	w.ok(w.server.SetOwner(key, a.Viewer))
	w.ok(b.Join(1))
	expect(owned, grouped)
	w.ok(w.server.SetOwner(key, b.Viewer))
	expect(public, owned)
	w.ok(w.server.SetOwner(key, nil))
	b.Leave(1)
	expect(public, public)
}

func TestAPredictorsStepMayChangeCollectionsInPlace(t *testing.T) {
	w := newCamp(t, replicate.Config{})
	c := w.join(replicate.ViewerConfig{}, tripOf(200, 0))
	key := w.embody(c, survivor{Bag: []itemStack{{1, 1000}}})
	eat := func(p *survivor, _ stride) { p.Bag[0].Count-- }
	me := must(replicate.NewPredictor(c.replica, w.survivors, w.strides, replicate.PredictorConfig[survivor, stride]{Step: eat}))
	w.each(func() {
		for _, command := range w.strides.AppendDue(nil, c.Viewer) {
			w.change(key, func(p *survivor) { eat(p, command.Input) })
		}
	})
	w.settled(c)
	for sent := 1; sent <= 60; sent++ {
		earlier, _ := me.Logical()
		held := heldBy(t, w.survivors, c, key).Bag[0].Count
		must(me.Send(stride{}))
		require.Equal(t, 1001-sent, earlier.Bag[0].Count, "an earlier prediction stays as it was")
		require.Equal(t, held, heldBy(t, w.survivors, c, key).Bag[0].Count, "and so does the replica")
		w.step()
		predicted, _ := me.Logical()
		require.Equal(t, 1000-sent, predicted.Bag[0].Count)
	}
	assert.Positive(t, me.Stats().Pending)
	w.run(time.Second)
	assert.Equal(t, 940, heldBy(t, w.survivors, c, key).Bag[0].Count)
}

func TestAFieldCanClampInsteadOfRefusing(t *testing.T) {
	type gauge struct {
		Lean  float32
		Level int8
		Big   uint64
		Name  string
		Gems  []gem
	}
	type dial struct{ Gauge gauge }
	s := replicate.NewSchema()
	kind := replicate.Define(s, "dial", replicate.Struct("gauge", func(d *dial) *gauge { return &d.Gauge },
		replicate.Float("lean", func(g *gauge) *float32 { return &g.Lean }, -1, 1, 0.25),
		replicate.Int("level", func(g *gauge) *int8 { return &g.Level }, -3, 5),
		replicate.Int("big", func(g *gauge) *uint64 { return &g.Big }, 2, 9),
		replicate.String("name", func(g *gauge) *string { return &g.Name }, 5),
		replicate.List("gems", func(g *gauge) *[]gem { return &g.Gems }, 1, replicate.String("label", func(g *gem) *string { return &g.Label }, 41).Clamp())).Clamp())
	w := newSite(t, s, replicate.Config{})
	key := must(kind.Spawn(w.server, dial{}))
	w.ok(w.server.SetAlwaysRelevant(key, true))
	c := w.direct()
	for _, pair := range [][2]gauge{
		{{7, 100, math.MaxUint64, "abcdefg", nil}, {1, 5, 9, "abcde", nil}},
		{{float32(math.Inf(-1)), -100, 0, "ééé", nil}, {-1, -3, 2, "éé", nil}},
		{{0, 0, 5, "ab😀", []gem{{Label: strings.Repeat("é", 30)}}}, {0, 0, 5, "ab", []gem{{Label: strings.Repeat("é", 20)}}}},
	} {
		w.ok(kind.Set(w.server, key, dial{pair[0]}))
		w.run(time.Second / 4)
		assert.Equal(t, dial{pair[1]}, heldBy(t, kind, c, key))
		assert.Equal(t, dial{pair[1]}, must(kind.Quantize(dial{pair[0]})))
	}
	assert.ErrorIs(t, kind.Set(w.server, key, dial{gauge{Lean: float32(math.NaN())}}), replicate.ErrRange)
	assert.ErrorIs(t, kind.Set(w.server, key, dial{gauge{Gems: make([]gem, 2)}}), replicate.ErrRange)
}

func TestAStringLongerThanAPacketTravelsAsACollection(t *testing.T) {
	s := replicate.NewSchema()
	books := replicate.Define(s, "book",
		replicate.Int("n", func(r *remark) *int { return &r.N }, 0, 9),
		replicate.String("text", func(r *remark) *string { return &r.Text }, replicate.MaxString))
	_, err := replicate.NewServer(s, replicate.Config{Format: 1})
	require.ErrorIs(t, err, replicate.ErrTooLarge)

	w := newSite(t, s, replicate.Config{Format: 2})
	book := remark{Text: string(noiseBytes(replicate.MaxString))}
	key := must(books.Spawn(w.server, book))
	w.ok(w.server.SetAlwaysRelevant(key, true))
	c := w.settled(w.join(replicate.ViewerConfig{}, tripOf(100, 0)))
	require.Equal(t, book, heldBy(t, books, c, key))
	w.run(time.Second)

	largest := 0
	c.onSent = func(packet []byte) { largest = max(largest, len(packet)) }
	book.Text = book.Text[:9000] + "word" + book.Text[9000:len(book.Text)-4]
	w.ok(books.Set(w.server, key, book))
	w.run(time.Second)
	assert.Equal(t, book, heldBy(t, books, c, key))
	assert.Less(t, largest, 32)
	assert.ErrorIs(t, books.Set(w.server, key, remark{Text: book.Text + "!"}), replicate.ErrRange)

	w.ok(books.Set(w.server, key, remark{N: 1}))
	w.run(time.Second)
	assert.Equal(t, remark{N: 1}, heldBy(t, books, c, key))
}

func TestMistakesInCollectionsAreReportedByName(t *testing.T) {
	type box struct {
		Keys  []replicate.Key
		Ints  []int
		Deep  [][][][][]byte
		Tally map[int]int
		Rates map[float32]int
		Names []string
		Open  bool
	}
	number := replicate.Int("n", replicate.Self[int], 0, 9)
	ints := func(most int, f replicate.Field[int]) replicate.Field[box] {
		return replicate.List("it", func(b *box) *[]int { return &b.Ints }, most, f)
	}
	for want, f := range map[string]replicate.Field[box]{
		"no axis, private field or Ref": replicate.List("it", func(b *box) *[]replicate.Key { return &b.Keys }, 2, replicate.Ref("to", replicate.Self[replicate.Key])),
		"private field":                 ints(2, number.OwnerOnly()),
		"a length of 0":                 ints(0, number),
		"a length of 262145":            ints(replicate.MaxLength+1, number),
		"no default":                    ints(2, number).Default(box{}),
		"can be clamped":                replicate.Bool("it", func(b *box) *bool { return &b.Open }).Clamp(),
		"key cannot be clamped":         replicate.Map("it", func(b *box) *map[int]int { return &b.Tally }, 2, number.Clamp(), number),
		"an integer or a string":        replicate.Map("it", func(b *box) *map[float32]int { return &b.Rates }, 2, replicate.Float("k", replicate.Self[float32], 0, 1, 1), number),
		"bytes of memory":               replicate.List("it", func(b *box) *[]string { return &b.Names }, 1000, replicate.String("s", replicate.Self[string], 30000)),
		"at most 1048576":               replicate.List("it", func(b *box) *[]string { return &b.Names }, 100, replicate.String("s", replicate.Self[string], 30000)),
		"cannot have a default":         replicate.List("it", func(b *box) *[]string { return &b.Names }, 2, replicate.String("s", replicate.Self[string], 33).Default("x")),
		"more than 4 deep": replicate.List("it", func(b *box) *[][][][][]byte { return &b.Deep }, 1,
			replicate.List("a", replicate.Self[[][][][]byte], 1, replicate.List("b", replicate.Self[[][][]byte], 1,
				replicate.List("c", replicate.Self[[][]byte], 1, replicate.Bytes("d", replicate.Self[[]byte], 1))))),
	} {
		s := replicate.NewSchema()
		replicate.Define(s, "box", f)
		_, err := replicate.NewServer(s, replicate.Config{})
		if assert.ErrorIs(t, err, replicate.ErrSchema, want) {
			assert.ErrorContains(t, err, want)
			assert.ErrorContains(t, err, `"box"`)
		}
	}
}
