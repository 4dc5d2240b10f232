package replicate_test

import (
	"math"
	"slices"

	"github.com/earshot-go/earshot/replicate"
	"github.com/earshot-go/earshot/wire"
)

// release says how a client's schema stands to the server's.
type release uint8

const (
	sameRelease release = iota
	// olderRelease lacks scores, cargoes and downloads, a unit's name, a locker's label,
	// a good's runes and a cargo's serial. It has another order, and other ranges and steps.
	olderRelease
	// newerRelease has a kind, an event, a locker's shine and a good's wear that the server lacks.
	newerRelease
)

func (r release) String() string { return [...]string{"same", "older", "newer"}[r] }

// The defaults of fields that one side lacks.
const (
	defaultShine  = 3
	defaultWear   = 7
	defaultSerial = 1 << 40
)

const (
	mostHeat    = 100
	mostMotto   = 6 // bytes
	mostGoods   = 600
	mostPayload = 6000
)

// simSchema is one release's definitions. Those after kinds need format 2, and may be nil.
type simSchema struct {
	game
	release release
	kinds   simKinds

	cargoes   *replicate.Event[cargo]
	tell      *replicate.Message[cargo]
	ask       *replicate.Request[cargo, cargo]
	downloads *replicate.Download[label]
	uploads   *replicate.Upload[label]
}

// cargo is the content of an event, a message, a request or a reply.
type cargo struct {
	note
	Serial uint64
	Goods  []good
}

// label is the header of a payload.
type label struct{ N int }

func groundSchema() *simSchema {
	d := &simSchema{game: newGame()}
	d.kinds.addGround(d.game)
	return d
}

func flyingSchema() *simSchema {
	d := groundSchema()
	d.kinds.addFlying(d.schema)
	return d
}

// wholeSchemas returns every release of a game that uses all of format 2.
func wholeSchemas() []*simSchema {
	all := []*simSchema{groundSchema(), otherSchema(olderRelease), otherSchema(newerRelease)}
	for _, d := range all {
		d.addFormat2()
	}
	return all
}

// otherSchema defines what newGame does, backwards and with other ranges and steps.
func otherSchema(r release) *simSchema {
	s := replicate.NewSchema()
	d := &simSchema{game: game{schema: s}, release: r}
	points := replicate.Int("points", func(c *score) *int64 { return &c.Points }, 0, 10)
	if r == newerRelease {
		replicate.Define(s, "medal", points)
		replicate.DefineEvent(s, "medal won", replicate.Reliable, points)
		d.scores = replicate.Define(s, "score", points)
	}
	d.crates = replicate.Define(s, "crate",
		replicate.Bool("open", func(c *crate) *bool { return &c.Open }),
		replicate.Rotation("spin", func(c *crate) *wire.Quat { return &c.Spin }, 6),
		replicate.Float("z", func(c *crate) *float32 { return &c.Z }, -10, 10, 0.5).Axis(replicate.Z),
		replicate.Float("x", func(c *crate) *float32 { return &c.X }, -10, 10, 0.5).Axis(replicate.X))
	d.units = replicate.Define(s, "unit", slices.Concat(
		unless(r == olderRelease, replicate.String("name", func(u *unit) *string { return &u.Name }, 40)),
		[]replicate.Field[unit]{
			replicate.Ref("target", func(u *unit) *replicate.Key { return &u.Target }),
			replicate.Int("plan", func(u *unit) *int8 { return &u.Plan }, -5, 5).GroupOnly(),
			replicate.Int("ammo", func(u *unit) *uint16 { return &u.Ammo }, 0, 9999).OwnerOnly(),
			replicate.Enum("stance", func(u *unit) *stance { return &u.Stance }, 2),
			replicate.Int("health", func(u *unit) *int { return &u.Health }, 0, 10),
			replicate.Angle("yaw", func(u *unit) *float32 { return &u.Yaw }, 12),
			replicate.Float("z", func(u *unit) *float32 { return &u.Z }, -5000, 5000, 0.001).Axis(replicate.Z),
			replicate.Float("x", func(u *unit) *float32 { return &u.X }, -5000, 5000, 0.001).Axis(replicate.X),
		})...)
	noteFields := backwards(fieldsOfNote())
	d.sparks = replicate.DefineEvent(s, "spark", replicate.Unreliable, noteFields...)
	d.notes = replicate.DefineEvent(s, "note", replicate.Reliable, noteFields...)
	d.moves = replicate.DefineInput(s, "move", replicate.Bool("fire", func(m *move) *bool { return &m.Fire }))
	d.kinds.addGround(d.game)
	return d
}

func (d *simSchema) addFormat2() {
	s, r := d.schema, d.release
	cargoFields := append(unless(r == olderRelease,
		replicate.Int64("serial", func(p *cargo) *uint64 { return &p.Serial }).Default(cargo{Serial: defaultSerial})),
		replicate.Struct("note", func(p *cargo) *note { return &p.note }, fieldsOfNote()...),
		replicate.List("goods", func(p *cargo) *[]good { return &p.Goods }, mostGoods, r.goodFields()...))
	number := replicate.Int("n", func(l *label) *int { return &l.N }, 0, 1<<20)
	definitions := append(unless(r == olderRelease,
		func() { d.cargoes = replicate.DefineEvent(s, "cargo", replicate.Reliable, cargoFields...) },
		func() { d.downloads = replicate.DefineDownload(s, "download", mostPayload, number) }),
		func() { d.uploads = replicate.DefineUpload(s, "upload", mostPayload, number) },
		func() { d.tell = replicate.DefineMessage(s, "tell", cargoFields...) },
		func() { d.ask = replicate.DefineRequest(s, "ask", cargoFields, cargoFields) },
		func() { d.kinds.addLockers(replicate.Define(s, "locker", r.lockerFields()...)) })
	if r != sameRelease {
		definitions, cargoFields = backwards(definitions), backwards(cargoFields)
	}
	for _, define := range definitions {
		define()
	}
}

func fieldsOfNote() []replicate.Field[note] {
	return []replicate.Field[note]{
		replicate.Int("n", func(n *note) *int { return &n.N }, 0, 1<<20),
		replicate.String("text", func(n *note) *string { return &n.Text }, 400),
		replicate.Ref("about", func(n *note) *replicate.Key { return &n.About }),
	}
}

func (r release) goodFields() []replicate.Field[good] {
	return slices.Concat(
		unless(r != newerRelease, replicate.Int("wear", func(g *good) *uint8 { return &g.Wear }, 0, 9).Default(good{Wear: defaultWear})),
		unless(false, replicate.Int("item", func(g *good) *uint16 { return &g.Item }, 0, math.MaxUint16)),
		unless(r == olderRelease, replicate.List("runes", func(g *good) *[]int8 { return &g.Runes }, 4, replicate.Int("rune", replicate.Self[int8], -9, 9))))
}

func (r release) lockerFields() []replicate.Field[locker] {
	fields := slices.Concat([]replicate.Field[locker]{
		replicate.Float("x", func(l *locker) *float32 { return &l.X }, -1000, 1000, 0.01).Axis(replicate.X),
		replicate.Float("z", func(l *locker) *float32 { return &l.Z }, -1000, 1000, 0.01).Axis(replicate.Z),
		replicate.Int64("serial", func(l *locker) *uint64 { return &l.Serial }),
		replicate.Struct("till", func(l *locker) *till { return &l.Till },
			replicate.Int64("debt", func(t *till) *int64 { return &t.Debt }),
			replicate.Float64("rate", func(t *till) *float64 { return &t.Rate })),
		replicate.Int("heat", func(l *locker) *int { return &l.Heat }, 0, mostHeat).Clamp(),
		replicate.String("motto", func(l *locker) *string { return &l.Motto }, mostMotto).Clamp(),
		replicate.List("shelf", func(l *locker) *[]good { return &l.Shelf }, mostGoods, r.goodFields()...),
		replicate.List("bag", func(l *locker) *[]good { return &l.Bag }, mostGoods, r.goodFields()...).OwnerOnly(),
		replicate.Map("slots", func(l *locker) *map[int]good { return &l.Slots }, 8, replicate.Int("slot", replicate.Self[int], 0, 7), r.goodFields()...),
		replicate.Map("marks", func(l *locker) *map[string]int64 { return &l.Marks }, 8,
			replicate.String("name", replicate.Self[string], 8), replicate.Int64("mark", replicate.Self[int64])).GroupOnly(),
	},
		unless(r == olderRelease, replicate.Bytes("label", func(l *locker) *[]byte { return &l.Label }, 2000)),
		unless(r != newerRelease, replicate.Int("shine", func(l *locker) *int { return &l.Shine }, 0, 9).Default(locker{front: front{Shine: defaultShine}})))
	if r != sameRelease {
		return backwards(fields)
	}
	return fields
}

func unless[T any](lacks bool, values ...T) []T {
	if lacks {
		return nil
	}
	return values
}

func backwards[T any](values []T) []T {
	slices.Reverse(values)
	return values
}

// adapt gives a state the plain fields that a client of this release should read.
func (r release) adapt(s *state) {
	switch {
	case r == olderRelease:
		s.unit.Name = ""
	case r == newerRelease && s.kind == lockerKind:
		s.front.Shine = defaultShine
	}
}

// sameGood reports whether a client of this release should read want as got.
func (r release) sameGood(got, want good) bool {
	switch r {
	case olderRelease:
		want.Runes = nil
	case newerRelease:
		want.Wear = defaultWear
	case sameRelease:
	}
	return got.Item == want.Item && got.Wear == want.Wear && slices.Equal(got.Runes, want.Runes)
}

// sameCargo is sameGood for a cargo, less the key in it.
func (r release) sameCargo(got, want cargo) bool {
	if r == olderRelease {
		want.Serial = 0
	}
	return got.N == want.N && got.Text == want.Text && got.Serial == want.Serial && slices.EqualFunc(got.Goods, want.Goods, r.sameGood)
}
