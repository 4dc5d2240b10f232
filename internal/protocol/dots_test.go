package protocol

import (
	"encoding/hex"
	"time"

	"github.com/earshot-go/earshot/field"
	"github.com/earshot-go/earshot/replicate"
)

const exampleHead = `kind dot
  float x -8 8 0.25 X
  float z -8 8 0.25 Z
`

type dot struct{ X, Z float32 }

func defineDots(schema *replicate.Schema) *replicate.Kind[dot] {
	return replicate.Define(schema, "dot",
		replicate.Float("x", func(d *dot) *float32 { return &d.X }, -8, 8, 0.25).Axis(replicate.X),
		replicate.Float("z", func(d *dot) *float32 { return &d.Z }, -8, 8, 0.25).Axis(replicate.Z))
}

func defineExample() (*replicate.Schema, *replicate.Kind[dot], *replicaClient) {
	schema := replicate.NewSchema()
	dots := defineDots(schema)
	c := newReplicaClient(schema)
	watch(c, dots)
	return schema, dots, c
}

func playExample() []step {
	schema, dots, c := defineExample()
	server := must(replicate.NewServer(schema, replicate.Config{FirstEpoch: 7}))
	viewer := must(server.AddViewer(replicate.ViewerConfig{}))
	check(viewer.SetEye(field.Point{}))
	first := must(dots.Spawn(server, dot{}))
	tape := recorder{client: c, steps: parseTranscript(exampleHead)}
	for i, x := range []float32{1, 1.5, 2.25} {
		check(dots.Set(server, first, dot{X: x}))
		if i == 2 {
			must(dots.Spawn(server, dot{X: -1}))
		}
		server.Tick(time.Duration(i) * time.Second / 30)
		tape.do("down", hex.EncodeToString(must(viewer.AppendPacket(nil))))
		check(viewer.Receive(tape.ack()))
	}
	return tape.steps
}
