package schema

import (
	"errors"
	"fmt"
	"slices"
)

// Catalog lists a game's layouts. Kinds and events are known by their places in it.
type Catalog struct {
	Kinds  []*Layout
	Events []Event
	Input  *Layout // or nil

	// These need format 2.
	Requests []Request
	Payloads []Payload
	// Version is the game's number for the schema. A server turns away clients whose
	// version is below its Oldest.
	Version, Oldest uint32
}

// Event is the layout of one kind of event.
type Event struct {
	*Layout
	Reliable bool
}

// Request is the layout of one kind of message from a client.
type Request struct {
	*Layout
	Reply *Layout // or nil if none is given
}

// Payload is one kind of large, opaque message. Its layout is that of its header.
type Payload struct {
	*Layout
	Upstream bool
	MaxBytes int
}

// MaxPayload is the greatest [Payload.MaxBytes].
const MaxPayload = 1 << 26

// Layouts returns every layout of the catalog.
func (c *Catalog) Layouts() []*Layout {
	all := slices.Clone(c.Kinds)
	for _, e := range c.Events {
		all = append(all, e.Layout)
	}
	for _, r := range c.Requests {
		all = append(all, r.Layout, r.Reply)
	}
	for _, p := range c.Payloads {
		all = append(all, p.Layout)
	}
	return slices.DeleteFunc(append(all, c.Input), func(l *Layout) bool { return l == nil })
}

// BeyondFormat1 names the first thing in the catalog that format 1 cannot carry,
// or returns "".
func (c *Catalog) BeyondFormat1() string {
	for _, l := range c.Layouts() {
		for _, f := range l.Fields {
			if f.Type > Ref {
				return fmt.Sprintf("the field %s.%s", l.Name, f.Name)
			}
		}
	}
	switch {
	case len(c.Requests) > 0:
		return fmt.Sprintf("the message %q", c.Requests[0].Name)
	case len(c.Payloads) > 0:
		return fmt.Sprintf("the payload %q", c.Payloads[0].Name)
	case c.Oldest > 0:
		return "the schema's version"
	}
	return ""
}

// HasHeight reports whether distances are measured in three dimensions.
func (c *Catalog) HasHeight() bool {
	return slices.ContainsFunc(c.Kinds, func(l *Layout) bool { return l.Axes[Y-X] != nil })
}

// Check reports every mistake that lies between layouts, or in a layout's role.
func (c *Catalog) Check() error {
	var all []error
	refuse := func(l *Layout, why string) { all = append(all, fmt.Errorf("%q: %s", l.Name, why)) }
	var events, requests, payloads []*Layout
	for _, e := range c.Events {
		events = append(events, e.Layout)
	}
	for _, q := range c.Requests {
		requests = append(requests, q.Layout)
	}
	for _, p := range c.Payloads {
		payloads = append(payloads, p.Layout)
		if len(p.Refs) > 0 || p.MaxBytes < 1 || p.MaxBytes > MaxPayload {
			refuse(p.Layout, fmt.Sprintf("a payload has 1 to %d bytes, and no Ref in its header", MaxPayload))
		}
	}
	for _, list := range [][]*Layout{c.Kinds, events, requests, payloads} {
		if len(list) > MaxKinds {
			all = append(all, fmt.Errorf("more than %d kinds of entity, event, message or payload", MaxKinds))
		}
		for i, l := range list {
			if slices.ContainsFunc(list[:i], func(other *Layout) bool { return other.Name == l.Name }) {
				refuse(l, "the name is taken")
			}
		}
	}
	for _, l := range c.Layouts()[len(c.Kinds):] {
		if l.Private != 0 || l.Placed() {
			refuse(l, "only an entity has axes and private fields")
		}
	}
	if c.Input != nil && len(c.Input.Collections) > 0 {
		refuse(c.Input, "an input has no collections")
	}
	return errors.Join(all...)
}
