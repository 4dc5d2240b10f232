package protocol

// These are replicas for the schemas of the small golden transcripts.

import (
	"github.com/earshot-go/earshot/replicate"
	"github.com/earshot-go/earshot/wire"
)

func eventsReplica() client {
	type count struct{ N int }
	schema := replicate.NewSchema()
	dots := defineDots(schema)
	counts := replicate.DefineEvent(schema, "count", replicate.Reliable,
		replicate.Int("n", func(c *count) *int { return &c.N }, 0, 511))
	c := newReplicaClient(schema)
	watch(c, dots)
	listen(c, counts)
	return c
}

func inputsReplica() client {
	type button struct{ Down bool }
	schema := replicate.NewSchema()
	dots := defineDots(schema)
	buttons := replicate.DefineInput(schema, "button", replicate.Bool("down", func(b *button) *bool { return &b.Down }))
	c := newReplicaClient(schema)
	watch(c, dots)
	predict(c, dots, buttons)
	return c
}

func guessReplica() client {
	type comet struct{ X, Z float32 }
	return replicaOfKind("comet",
		replicate.Float("x", func(c *comet) *float32 { return &c.X }, 0, 1<<20-1, 1).Axis(replicate.X),
		replicate.Float("z", func(c *comet) *float32 { return &c.Z }, 0, 1<<20-1, 1).Axis(replicate.Z))
}

func halvesReplica() client {
	type gauge struct{ Across, Below, Above float32 }
	return replicaOfKind("gauge",
		replicate.Float("across", func(g *gauge) *float32 { return &g.Across }, -1.25, 1.25, 0.5),
		replicate.Float("below", func(g *gauge) *float32 { return &g.Below }, -3.25, -0.25, 0.5),
		replicate.Float("above", func(g *gauge) *float32 { return &g.Above }, 0.25, 3.25, 0.5))
}

func rotationsReplica() client {
	type turret struct{ Body, Aim wire.Quat }
	return replicaOfKind("turret",
		replicate.Rotation("body", func(t *turret) *wire.Quat { return &t.Body }, 4),
		replicate.Rotation("aim", func(t *turret) *wire.Quat { return &t.Aim }, 4).OwnerOnly())
}

func replicaOfKind[T any](name string, fields ...replicate.Field[T]) client {
	schema := replicate.NewSchema()
	kind := replicate.Define(schema, name, fields...)
	c := newReplicaClient(schema)
	watch(c, kind)
	return c
}
