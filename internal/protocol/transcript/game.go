package transcript

import (
	"cmp"
	"encoding/hex"
	"slices"

	"github.com/earshot-go/earshot/replicate"
)

// game is a description, defined in Go.
type game struct {
	description
	schema *replicate.Schema

	kinds     []handle[*replicate.Kind[record]]
	events    []handle[*replicate.Event[record]]
	input     *handle[*replicate.Input[record]]
	messages  []handle[*replicate.Message[record]]
	requests  []handle[*replicate.Request[record, record]]
	downloads []handle[*replicate.Download[record]]
	uploads   []handle[*replicate.Upload[record]]
}

// handle is one definition, as replicate knows it.
type handle[T any] struct {
	definition
	layout, replyLayout layout
	is                  T
}

func find[T any](handles []handle[T], name string) *handle[T] {
	if i := slices.IndexFunc(handles, func(h handle[T]) bool { return h.name == name }); i >= 0 {
		return &handles[i]
	}
	return nil
}

// with gives a definition's layouts their handle.
func with[T any](h handle[struct{}], is T) handle[T] {
	return handle[T]{h.definition, h.layout, h.replyLayout, is}
}

func define(d description) (g *game, err error) {
	s := replicate.NewSchema()
	s.SetVersion(d.version, d.oldest)
	g = &game{description: d, schema: s}
	place := func(d definition) (h handle[struct{}], fields []replicate.Field[record]) {
		var faults [2]error
		h.definition = d
		h.layout, faults[0] = newLayout(d.fields)
		if d.reply != nil {
			h.replyLayout, faults[1] = newLayout(d.reply.fields)
		}
		err = cmp.Or(err, faults[0], faults[1])
		return h, h.layout.fields()
	}
	for _, k := range d.kinds {
		h, fields := place(k)
		g.kinds = append(g.kinds, with(h, replicate.Define(s, k.name, fields...)))
	}
	for _, e := range d.events {
		h, fields := place(e)
		delivery := replicate.Unreliable
		if e.reliable {
			delivery = replicate.Reliable
		}
		g.events = append(g.events, with(h, replicate.DefineEvent(s, e.name, delivery, fields...)))
	}
	if d.input != nil {
		h, fields := place(*d.input)
		g.input = new(with(h, replicate.DefineInput(s, h.name, fields...)))
	}
	for _, c := range d.calls {
		if h, fields := place(c); c.reply == nil {
			g.messages = append(g.messages, with(h, replicate.DefineMessage(s, c.name, fields...)))
		} else {
			g.requests = append(g.requests, with(h, replicate.DefineRequest(s, c.name, fields, h.replyLayout.fields())))
		}
	}
	for _, p := range d.payloads {
		if h, fields := place(p); p.upload {
			g.uploads = append(g.uploads, with(h, replicate.DefineUpload(s, p.name, p.most, fields...)))
		} else {
			g.downloads = append(g.downloads, with(h, replicate.DefineDownload(s, p.name, p.most, fields...)))
		}
	}
	return g, err
}

// saved returns the schema's description, in hex.
func (g *game) saved() (string, error) {
	data, err := g.schema.MarshalBinary()
	return hex.EncodeToString(data), err
}
