package game

import (
	"math"

	"github.com/earshot-go/earshot/examples/cluster/world"
	"github.com/earshot-go/earshot/replicate"
)

// Schema describes the game to a gateway's server and a client's replica.
type Schema struct {
	*replicate.Schema
	Entities *replicate.Kind[Entity]
	// Private is an entity of its own, so that a change to it does not correct a prediction.
	Private  *replicate.Kind[Private]
	Inputs   *replicate.Input[Input]
	Requests *replicate.Request[Request, Reply]
	Notices  *replicate.Event[Notice]
	Effects  *replicate.Event[Effect]
	Status   *replicate.Event[world.Status]
}

// NewSchema returns the schema for a world.
func NewSchema(l world.Layout) Schema {
	s, size := replicate.NewSchema(), float64(l.Size())
	return Schema{
		Schema: s,
		Entities: replicate.Define(s, "entity",
			id("id", func(e *Entity) *world.ID { return &e.ID }),
			replicate.Float("x", func(e *Entity) *float32 { return &e.X }, 0, size, world.Step).Axis(replicate.X),
			replicate.Float("z", func(e *Entity) *float32 { return &e.Z }, 0, size, world.Step).Axis(replicate.Z),
			replicate.Angle("heading", func(e *Entity) *float32 { return &e.Heading }, headingBits),
			replicate.Int("health", func(e *Entity) *uint8 { return &e.Health }, 0, math.MaxUint8)),
		Private: replicate.Define(s, "private",
			count("coins", func(p *Private) *uint32 { return &p.Coins }),
			count("minutes", func(p *Private) *uint32 { return &p.Minutes })),
		Inputs: replicate.DefineInput(s, "input",
			replicate.Int("dx", func(in *Input) *int8 { return &in.DX }, -pace, pace),
			replicate.Int("dz", func(in *Input) *int8 { return &in.DZ }, -pace, pace)),
		Requests: replicate.DefineRequest(s, "dig",
			[]replicate.Field[Request]{count("serial", func(q *Request) *uint32 { return &q.Serial })},
			[]replicate.Field[Reply]{
				count("serial", func(r *Reply) *uint32 { return &r.Serial }),
				count("coins", func(r *Reply) *uint32 { return &r.Coins }),
			}),
		Notices: replicate.DefineEvent(s, "notice", replicate.Reliable,
			count("rank", func(n *Notice) *uint32 { return &n.Rank })),
		Effects: replicate.DefineEvent(s, "effect", replicate.Unreliable,
			id("digger", func(e *Effect) *world.ID { return &e.Digger })),
		Status: replicate.DefineEvent(s, "status", replicate.Reliable,
			replicate.Bool("lost", func(s *world.Status) *bool { return &s.Lost })),
	}
}

func count[T any](name string, at func(*T) *uint32) replicate.Field[T] {
	return replicate.Int(name, at, 0, math.MaxUint32)
}

func id[T any](name string, at func(*T) *world.ID) replicate.Field[T] {
	return replicate.Struct(name, at,
		count("origin", func(id *world.ID) *uint32 { return &id.Origin }),
		count("serial", func(id *world.ID) *uint32 { return &id.Serial }))
}
