package replicate_test

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/field"
	"github.com/earshot-go/earshot/replicate"
	"github.com/earshot-go/earshot/wire"
)

func TestMistakesInAKindAreReportedAtSetUp(t *testing.T) {
	type sample struct {
		A, B   float32
		Small  uint8
		Text   string
		Behind *struct{ F float32 }
		Refs   [replicate.MaxRefs + 1]replicate.Key
	}
	type fields = []replicate.Field[sample]
	a, b := func(s *sample) *float32 { return &s.A }, func(s *sample) *float32 { return &s.B }
	small := func(s *sample) *uint8 { return &s.Small }
	var refs fields
	for i := range replicate.MaxRefs + 1 {
		refs = append(refs, replicate.Ref(fmt.Sprint(i), func(s *sample) *replicate.Key { return &s.Refs[i] }))
	}
	for want, bad := range map[string]fields{
		"in order":           {replicate.Float("a", a, 1, 0, 0.1)},
		"step is too small":  {replicate.Float("a", a, 0, 1e9, 1e-9)},
		"want 2 to 24":       {replicate.Angle("a", a, 40)},
		"does not fit uint8": {replicate.Int("n", small, 0, 256)},
		"-1 to 5 does not":   {replicate.Int("n", small, -1, 5)},
		"1 to 2^32 values":   {replicate.Enum("n", small, 0)},
		"0 bytes":            {replicate.String("s", func(s *sample) *string { return &s.Text }, 0)},
		"inside the struct":  {replicate.Float("f", func(s *sample) *float32 { return &s.Behind.F }, 0, 1, 1)},
		"an address inside":  {replicate.Float("f", func(*sample) *float32 { return new(float32) }, 0, 1, 1)},
		"name is taken":      {replicate.Angle("a", a, 8), replicate.Angle("a", b, 8)},
		"shares its address": {replicate.Angle("a", a, 8), replicate.Angle("b", a, 8)},
		"axes X and Z":       {replicate.Float("a", a, 0, 1, 1).Axis(replicate.X), replicate.Float("b", b, 0, 1, 1).Axis(replicate.Y)},
		"axis is taken":      {replicate.Float("a", a, 0, 1, 1).Axis(replicate.X), replicate.Float("b", b, 0, 1, 1).Axis(replicate.X)},
		"an axis is a Float": {replicate.Angle("a", a, 8).Axis(replicate.X)},
		"cannot be private":  {replicate.Float("a", a, 0, 1, 1).Axis(replicate.X).OwnerOnly()},
		"zero Field":         {{}},
		"8 references":       refs,
		"257 fields":         make(fields, replicate.MaxFields+1),
	} {
		schema := replicate.NewSchema()
		replicate.Define(schema, "sample", bad...)
		_, err := replicate.NewServer(schema, replicate.Config{})
		require.ErrorIs(t, err, replicate.ErrSchema, want)
		require.ErrorContains(t, err, want)
		_, err = replicate.NewReplica(schema, replicate.ReplicaConfig{})
		require.ErrorIs(t, err, replicate.ErrSchema, want)
	}
}

func TestMistakesInASchemaAreAllReported(t *testing.T) {
	s := newGame().schema
	replicate.Define[unit](s, "unit")
	replicate.DefineEvent[note](s, "note", 0)
	replicate.DefineInput(s, "again", replicate.Bool("fire", func(m *move) *bool { return &m.Fire }).OwnerOnly())
	_, err := replicate.NewServer(s, replicate.Config{})
	for _, want := range []string{`"unit": the name`, `"note": the name`, "neither Reliable", "already has an input", "only an entity"} {
		require.ErrorContains(t, err, want)
	}
	_, err = replicate.NewServer(nil, replicate.Config{})
	require.ErrorIs(t, err, replicate.ErrSchema)
	s = replicate.NewSchema()
	for i := range replicate.MaxKinds + 1 {
		replicate.Define[unit](s, fmt.Sprint(i))
	}
	_, err = replicate.NewServer(s, replicate.Config{})
	require.ErrorIs(t, err, replicate.ErrSchema)
}

func TestWhatCannotFitAPacketIsRefusedAtSetUp(t *testing.T) {
	text := replicate.String("text", func(s *string) *string { return s }, 1190)
	for want, define := range map[string]func(*replicate.Schema){
		`"page" may need`: func(s *replicate.Schema) { replicate.Define(s, "page", text) },
		"input may need":  func(s *replicate.Schema) { replicate.DefineInput(s, "page", text) },
	} {
		schema := replicate.NewSchema()
		define(schema)
		_, err := replicate.NewServer(schema, replicate.Config{})
		require.ErrorIs(t, err, replicate.ErrTooLarge)
		require.ErrorContains(t, err, want)
		_, err = replicate.NewServer(schema, replicate.Config{PacketLimit: 1400})
		require.NoError(t, err)
	}
	_, err := replicate.NewServer(replicate.NewSchema(), replicate.Config{PacketLimit: 40, Overhead: 28})
	require.ErrorIs(t, err, replicate.ErrTooLarge)
	_, err = newWorld(t, replicate.Config{}).server.AddViewer(replicate.ViewerConfig{Budget: 100})
	require.ErrorIs(t, err, replicate.ErrTooLarge)
}

func TestBadSettingsAreNamed(t *testing.T) {
	nan := float32(math.NaN())
	g := newGame()
	for want, cfg := range map[string]replicate.Config{
		"TickRate": {TickRate: math.NaN()}, "Radius": {Radius: -1}, "PacketLimit": {PacketLimit: 1 << 16},
		"History": {History: 65}, "MaxRewind": {History: 4, MaxRewind: time.Second}, "KeepAlive": {KeepAlive: -1},
		"EntityLimit": {EntityLimit: 1 << 24}, "InputLate": {InputLate: time.Hour}, "Theta": {Crowd: replicate.CrowdConfig{Theta: nan}},
	} {
		_, err := replicate.NewServer(g.schema, cfg)
		require.ErrorIs(t, err, replicate.ErrConfig)
		require.ErrorContains(t, err, want)
	}
	w := newWorld(t, replicate.Config{})
	for _, cfg := range []replicate.ViewerConfig{{Radius: nan}, {Margin: -1}, {Budget: -1}} {
		_, err := w.server.AddViewer(cfg)
		require.ErrorIs(t, err, replicate.ErrConfig)
	}
	_, err := replicate.NewReplica(g.schema, replicate.ReplicaConfig{RenderDelay: -1})
	require.ErrorIs(t, err, replicate.ErrConfig)
	c := w.direct()
	require.ErrorIs(t, c.SetEye(field.Point{Y: nan}), replicate.ErrRange)
	require.ErrorIs(t, c.Join(0), replicate.ErrConfig)
	require.ErrorIs(t, c.SubscribeGroup(0), replicate.ErrConfig)
	for _, cfg := range []replicate.PredictorConfig[unit, move]{{}, {Step: func(*unit, move) {}, Smoothing: -1}} {
		_, err = replicate.NewPredictor(c.replica, w.units, w.moves, cfg)
		require.ErrorIs(t, err, replicate.ErrConfig)
	}
}

func TestADifferentSchemaIsANamedError(t *testing.T) {
	w := newWorld(t, replicate.Config{})
	c, other := w.direct(), newGame()
	packet := w.packet(c)
	require.NoError(t, must(replicate.NewReplica(other.schema, replicate.ReplicaConfig{})).Apply(packet))
	replicate.Define[score](other.schema, "extra")
	require.ErrorIs(t, must(replicate.NewReplica(other.schema, replicate.ReplicaConfig{})).Apply(packet), replicate.ErrSchema)

	key := w.unit(unit{})
	_, spawnErr := other.units.Spawn(w.server, unit{})
	_, sendErr := other.moves.Send(c.replica, move{})
	_, predictErr := replicate.NewPredictor(c.replica, other.units, w.moves, replicate.PredictorConfig[unit, move]{})
	for _, err := range []error{
		spawnErr, sendErr, predictErr, other.units.Set(w.server, key, unit{}), other.notes.Send(w.server, replicate.ToAll(), note{}),
		other.units.On(c.replica, replicate.Handlers[unit]{}), other.notes.On(c.replica, nil),
	} {
		require.ErrorIs(t, err, replicate.ErrSchema)
	}
	require.ErrorIs(t, w.crates.Set(w.server, key, crate{}), replicate.ErrNoEntity)
}

func TestEveryFieldTypeArrivesAtItsExtremes(t *testing.T) {
	type metres float32
	type all struct {
		F     metres
		Step  float32
		Turn  float32
		Q     wire.Quat
		I8    int8
		I16   int16
		U32   uint32
		I64   int64
		Fixed uint64
		B     bool
		S     string
		Local int
	}
	schema := replicate.NewSchema()
	kind := replicate.Define(schema, "all",
		replicate.Float("f", func(a *all) *metres { return &a.F }, -1, 1, 0.002),
		replicate.Float("step", func(a *all) *float32 { return &a.Step }, 0, 10, 1).Stepped(),
		replicate.Angle("turn", func(a *all) *float32 { return &a.Turn }, 2),
		replicate.Rotation("q", func(a *all) *wire.Quat { return &a.Q }, 9),
		replicate.Int("i8", func(a *all) *int8 { return &a.I8 }, -128, 127),
		replicate.Int("i16", func(a *all) *int16 { return &a.I16 }, -300, 300),
		replicate.Int("u32", func(a *all) *uint32 { return &a.U32 }, 0, math.MaxUint32),
		replicate.Int("i64", func(a *all) *int64 { return &a.I64 }, math.MaxInt64-5, math.MaxInt64),
		replicate.Int("fixed", func(a *all) *uint64 { return &a.Fixed }, 7, 7),
		replicate.Bool("b", func(a *all) *bool { return &a.B }),
		replicate.String("s", func(a *all) *string { return &a.S }, 5))
	w := &world{game: game{schema: schema}, t: t, server: must(replicate.NewServer(schema, replicate.Config{}))}
	lo := all{F: 0, Q: wire.Quat{W: 1}, I8: -128, I16: -300, I64: math.MaxInt64 - 5, Fixed: 7}
	hi := all{F: 1, Step: 10, Turn: math.Pi / 2, Q: wire.Quat{X: 1}, I8: 127, I16: 300, U32: math.MaxUint32, I64: math.MaxInt64, Fixed: 7, B: true, S: "\xff\x00é!"}
	c, key := w.direct(), must(kind.Spawn(w.server, lo))
	w.ok(c.Subscribe(key))
	for _, want := range []all{lo, hi, hi, lo, hi, lo} {
		kept := want
		kept.Local = 42
		w.ok(kind.Set(w.server, key, kept))
		w.step()
		got, _ := kind.Get(c.replica, key)
		require.Equal(t, want, got)
		got, _ = kind.Value(w.server, key)
		require.Equal(t, kept, got)
	}
	require.Zero(t, kind.Blend(lo, hi, 0.5).Step)
}

func TestABadValueIsRefusedAndChangesNothing(t *testing.T) {
	nan, good := float32(math.NaN()), unit{X: 1, Name: "good"}
	w, c, key := connected(t, good)
	for field, bad := range map[string]unit{
		"x": {X: nan}, "z": {X: 5, Z: 1000.01}, "yaw": {Yaw: float32(math.Inf(1))}, "health": {Health: -1}, "stance": {Stance: 3},
		"name": {Name: strings.Repeat("x", 13)}, "target": {Target: 1 << 40},
	} {
		err := w.units.Set(w.server, key, bad)
		require.ErrorIs(t, err, replicate.ErrRange)
		require.ErrorContains(t, err, "unit."+field)
		_, err = w.units.Spawn(w.server, bad)
		require.ErrorIs(t, err, replicate.ErrRange)
		_, err = w.units.Quantize(bad)
		require.ErrorIs(t, err, replicate.ErrRange)
	}
	_, err := w.crates.Spawn(w.server, crate{Spin: wire.Quat{Z: nan}})
	require.ErrorIs(t, err, replicate.ErrRange)
	_, err = w.moves.Send(c.replica, move{DX: 2})
	require.ErrorIs(t, err, replicate.ErrRange)
	require.ErrorIs(t, w.notes.Send(w.server, replicate.ToAll(), note{N: -1}), replicate.ErrRange)
	w.step()
	require.Equal(t, map[replicate.Key]unit{key: good}, w.held(c))
	require.Equal(t, replicate.ServerStats{Tick: 4, Entities: 1, Viewers: 1}, w.server.Stats())
}
