package binding

import (
	"errors"
	"fmt"
	"slices"

	"github.com/earshot-go/earshot/replicate/internal/errs"
	"github.com/earshot-go/earshot/replicate/internal/schema"
)

// Definitions are a game's schema: a catalog, and the binding of each of its layouts.
type Definitions struct {
	Catalog  schema.Catalog
	Kinds    []*Binding
	Events   []*Binding
	Requests []*Binding
	Replies  []*Binding // nil for a request that has none
	Payloads []*Binding
	Input    *Binding // or nil
}

// Match ties a game's definitions to the catalog that is on the wire.
type Match struct {
	Catalog                                    *schema.Catalog
	Kinds, Events, Requests, Replies, Payloads Pairs
	Input                                      *Binding // nil unless both have one
}

// Pairs matches one list of definitions to the catalog's.
type Pairs struct {
	Bindings []*Binding // by definition: to the catalog's layout, or nil if it has none
	Wire     []int      // by definition: that layout's number, or -1
	Own      []int      // by layout: its definition's number, or -1
}

// Match binds the definitions to a catalog, by name. An error names what cannot be reconciled.
func (d *Definitions) Match(c *schema.Catalog) (*Match, error) {
	if d.Catalog.Version < c.Oldest {
		return nil, fmt.Errorf("%w: %w: this is version %d, and the server wants %d or later", errs.ErrSchema, errs.ErrOutdated, d.Catalog.Version, c.Oldest)
	}
	var faults []error
	rebind := func(b *Binding, l *schema.Layout) *Binding {
		if b == nil || l == nil {
			return nil
		}
		if b.Layout == l {
			return b
		}
		rebound, err := b.Rebind(l)
		if err != nil {
			faults = append(faults, fmt.Errorf("%w: %q: %w", errs.ErrSchema, b.Name, err))
		}
		return rebound
	}
	pair := func(own []*Binding, count int, at func(int) *schema.Layout) (p Pairs) {
		p.Own = slices.Repeat([]int{-1}, count)
		for i, b := range own {
			p.Bindings, p.Wire = append(p.Bindings, nil), append(p.Wire, -1)
			for n := range count {
				if at(n).Name == b.Name {
					p.Bindings[i], p.Wire[i], p.Own[n] = rebind(b, at(n)), n, i
				}
			}
		}
		return p
	}
	m := &Match{
		Catalog:  c,
		Kinds:    pair(d.Kinds, len(c.Kinds), func(n int) *schema.Layout { return c.Kinds[n] }),
		Events:   pair(d.Events, len(c.Events), func(n int) *schema.Layout { return c.Events[n].Layout }),
		Requests: pair(d.Requests, len(c.Requests), func(n int) *schema.Layout { return c.Requests[n].Layout }),
		Payloads: pair(d.Payloads, len(c.Payloads), func(n int) *schema.Layout { return c.Payloads[n].Layout }),
		Input:    rebind(d.Input, c.Input),
	}
	if m.Input != d.Input && m.Input != nil {
		m.Input.clampNarrowed(d.Input.Layout) // an input that is refused would stop the player
	}
	m.Replies = Pairs{make([]*Binding, len(d.Requests)), m.Requests.Wire, m.Requests.Own}
	for i, n := range m.Requests.Wire {
		if n < 0 || d.Replies[i] == nil {
			continue
		}
		m.Replies.Bindings[i] = rebind(d.Replies[i], c.Requests[n].Reply)
		if c.Requests[n].Reply == nil {
			faults = append(faults, fmt.Errorf("%w: %q has no reply on the server", errs.ErrSchema, d.Requests[i].Name))
		}
	}
	for i, n := range m.Payloads.Wire {
		if n >= 0 && c.Payloads[n].Upstream != d.Catalog.Payloads[i].Upstream {
			faults = append(faults, fmt.Errorf("%w: %q goes the other way on the server", errs.ErrSchema, d.Payloads[i].Name))
		}
	}
	return m, errors.Join(faults...)
}

// Unbound returns the match of a reader that has no Go types, and knows a catalog's
// kinds and events by their own numbers.
func Unbound(c *schema.Catalog) *Match {
	same := func(count int) Pairs {
		p := Pairs{Bindings: make([]*Binding, count)}
		for n := range count {
			p.Wire, p.Own = append(p.Wire, n), append(p.Own, n)
		}
		return p
	}
	return &Match{Catalog: c, Kinds: same(len(c.Kinds)), Events: same(len(c.Events))}
}
