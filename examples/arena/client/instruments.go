package client

import (
	"github.com/earshot-go/earshot/examples/arena/game"
	"github.com/earshot-go/earshot/replicate"
)

// instruments is a second replica, which no budget or simulated network holds back.
// The game does not need it.
type instruments struct {
	schema  *game.Schema
	replica *replicate.Replica
	report  *game.Report // the newest
}

func newInstruments(schema *game.Schema) (*instruments, error) {
	replica, err := replicate.NewReplica(schema.Schema, replicate.ReplicaConfig{})
	if err != nil {
		return nil, err
	}
	in := &instruments{schema: schema, replica: replica}
	return in, schema.Reports.On(replica, func(report game.Report) { in.report = &report })
}

// truth pictures the newest states, neither blended nor predicted.
func (in *instruments) truth() *game.Picture {
	var picture game.Picture
	for _, p := range in.schema.Players.All(in.replica) {
		picture.Figures = append(picture.Figures, p.Figure())
	}
	for _, p := range in.schema.Props.All(in.replica) {
		picture.Sprites = append(picture.Sprites, p.Sprite())
	}
	for _, m := range in.schema.Moths.All(in.replica) {
		picture.Sprites = append(picture.Sprites, m.Sprite())
	}
	return &picture
}
