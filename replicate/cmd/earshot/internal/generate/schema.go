// Package generate writes a client's types from a saved schema.
package generate

import (
	"fmt"
	"unicode/utf8"

	"github.com/earshot-go/earshot/replicate/internal/format2"
	"github.com/earshot-go/earshot/replicate/internal/schema"
)

// Schema is a saved schema, with a name for each of its types.
type Schema struct {
	saved       []byte
	version     uint32
	definitions []definition
	records     []*record // each before those of its elements
	types       scope
}

// role is what a definition is to a client.
type role uint8

const (
	kind role = iota
	event
	input
	message
	request
	download
	upload
)

func (r role) String() string {
	return [...]string{"Kind", "Event", "Input", "Message", "Request", "Download", "Upload"}[r]
}

type definition struct {
	role   role
	name   string
	record *record
	reply  *record // or nil
}

// record is one generated type.
type record struct {
	name   string // an identifier in both languages
	fields []member
}

type member struct {
	*schema.Field
	fallback []uint32      // a plain field's words, for when the server lacks it
	key      *schema.Field // a map's
	element  *record       // a list's, or a map's without its key
}

// Read takes what replicate's Schema.MarshalBinary saved.
func Read(saved []byte) (*Schema, error) {
	c, err := format2.ReadDescription(saved)
	if err != nil {
		return nil, fmt.Errorf("it is not a schema as Schema.MarshalBinary saves one, or has been changed as if it were text (%w)", err)
	}
	for _, l := range c.Layouts() {
		if err := checkNames(l); err != nil {
			return nil, err
		}
	}
	s := &Schema{saved: saved, version: c.Version, types: newScope("Game", "Readonly", "ReadonlyMap", "Uint8Array")}
	s.define(c)
	return s, nil
}

func checkNames(l *schema.Layout) error {
	if !utf8.ValidString(l.Name) {
		return fmt.Errorf("the name %q is not UTF-8", l.Name)
	}
	for _, f := range l.Fields {
		if !utf8.ValidString(f.Name) {
			return fmt.Errorf("%q: the name of the field %q is not UTF-8", l.Name, f.Name)
		}
		if f.Elem == nil {
			continue
		}
		if err := checkNames(f.Elem); err != nil {
			return err
		}
	}
	return nil
}

// define names the definitions' own types first, so that no reply or element takes their names.
func (s *Schema) define(c *schema.Catalog) {
	var layouts, replies []*schema.Layout
	add := func(r role, l, reply *schema.Layout) {
		name := s.types.claim(identifier(l.Name, r.String()), r.String())
		s.definitions = append(s.definitions, definition{role: r, name: l.Name, record: &record{name: name}})
		layouts, replies = append(layouts, l), append(replies, reply)
	}
	for _, l := range c.Kinds {
		add(kind, l, nil)
	}
	for _, e := range c.Events {
		add(event, e.Layout, nil)
	}
	if c.Input != nil {
		add(input, c.Input, nil)
	}
	for _, q := range c.Requests {
		if q.Reply == nil {
			add(message, q.Layout, nil)
		} else {
			add(request, q.Layout, q.Reply)
		}
	}
	for _, p := range c.Payloads {
		if p.Upstream {
			add(upload, p.Layout, nil)
		} else {
			add(download, p.Layout, nil)
		}
	}
	for i := range s.definitions {
		d := &s.definitions[i]
		s.fill(d.record, layouts[i], 0)
		if replies[i] != nil {
			d.reply = &record{name: s.types.claim(d.record.name+"Reply", "")}
			s.fill(d.reply, replies[i], 0)
		}
	}
}

// fill gives a record the fields of a layout, from the one numbered first.
func (s *Schema) fill(r *record, l *schema.Layout, first int) {
	s.records = append(s.records, r)
	for i := first; i < len(l.Fields); i++ {
		m := member{Field: &l.Fields[i]}
		if !m.Type.IsCollection() {
			m.fallback = l.Defaults[m.Word:][:m.Span()]
		}
		if m.Elem != nil {
			m.element = &record{name: s.types.claim(r.name+identifier(m.Name, "Element"), "Element")}
			if m.Type == schema.Map {
				m.key = &m.Elem.Fields[0]
				s.fill(m.element, m.Elem, 1)
			} else {
				s.fill(m.element, m.Elem, 0)
			}
		}
		r.fields = append(r.fields, m)
	}
}

// within reports whether an Int's range lies between two bounds.
func within(f *schema.Field, lo, hi int64) bool { return f.Lo >= lo && f.Lo+int64(f.Max) <= hi }
