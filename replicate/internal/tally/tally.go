// Package tally adds up what the bits of packets were for.
package tally

import (
	"cmp"
	"slices"

	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/format2"
	"github.com/earshot-go/earshot/replicate/internal/replica"
	"github.com/earshot-go/earshot/replicate/internal/schema"
)

// Class says what sort of thing a part belongs to.
type Class uint8

// The classes.
const (
	Entity Class = iota + 1
	Event
	Frame // of the packet itself, or of messages that have no fields to name
)

func (c Class) String() string { return [...]string{"none", "kind", "event", "frame"}[c] }

// Label names a part.
type Label struct {
	Name  string
	Class Class
	Of    string // the kind's or the event's name
}

// Part is the bits under one label.
type Part struct {
	Label
	Bits int64
}

// frameNames go by [codec.Part], from HeaderPart down. They are the first of a tally's parts.
var frameNames = [...]string{
	"header", "input status", "crowds", "message headers",
	"schema and notices", "replies", "events sent again", "collections in transit", "downloads",
}

func frame(p codec.Part) int { return int(codec.HeaderPart - p) }

// maxParts bounds the labels over all the schemas that a stream may go through. Any
// more are counted with the header.
const maxParts = 1 << 18

// Tally counts packets. Its zero value is not ready.
type Tally struct {
	Bits, Packets int64
	Parts         []Part // in order of first sight; some may have no bits

	byLabel map[Label]int
	catalog *schema.Catalog
	layouts map[*schema.Layout]*places // of that
}

// places says which of a tally's parts each of a layout's is.
type places struct {
	head        int
	words       []int // by word; nil for an element, all of which is its head
	collections []int
}

// New returns an empty tally.
func New() *Tally {
	t := &Tally{byLabel: map[Label]int{}, layouts: map[*schema.Layout]*places{}}
	for _, name := range frameNames {
		t.part(Label{Name: name, Class: Frame})
	}
	return t
}

func (t *Tally) part(l Label) int {
	i, known := t.byLabel[l]
	if !known && len(t.Parts) < maxParts {
		i = len(t.Parts)
		t.byLabel[l], t.Parts = i, append(t.Parts, Part{Label: l})
	}
	return i
}

func (t *Tally) learn(c *schema.Catalog) {
	t.catalog = c
	clear(t.layouts)
	for _, l := range c.Kinds {
		t.learnLayout(l, l.Name, Entity)
	}
	for _, e := range c.Events {
		name := e.Name
		if slices.ContainsFunc(c.Kinds, func(l *schema.Layout) bool { return l.Name == name }) {
			name = "event " + name
		}
		t.learnLayout(e.Layout, name, Event)
	}
}

func (t *Tally) learnLayout(l *schema.Layout, name string, class Class) {
	p := &places{head: t.part(Label{name + " (ids)", class, name}), words: make([]int, l.Width)}
	t.layouts[l] = p
	for i := range l.Fields {
		f := &l.Fields[i]
		part := t.part(Label{name + "." + f.Name, class, name})
		for n := range f.Span() {
			p.words[f.Word+n] = part
		}
		if f.Type.IsCollection() {
			p.collections = append(p.collections, part)
			t.learnElement(f.Elem, part)
		}
	}
}

func (t *Tally) learnElement(l *schema.Layout, part int) {
	if l != nil {
		t.layouts[l] = &places{head: part}
		for _, f := range l.Collections {
			t.learnElement(f.Elem, part)
		}
	}
}

// Add counts a packet of so many bytes, which a metered playback has just applied.
func (t *Tally) Add(b *replica.Playback, bytes int) {
	if bytes == 0 {
		return
	}
	if m := b.Match(); m != nil && m.Catalog != t.catalog {
		t.learn(m.Catalog)
	}
	size := int64(codec.BitsIn(bytes))
	t.Bits, t.Packets = t.Bits+size, t.Packets+1
	t.Parts[frame(codec.HeaderPart)].Bits += size - t.charge(b.Meter.Marks)
	t.move(format2.Events, b.Meters.Events.Marks)
	t.move(format2.Collections, b.Meters.Transfers.Marks)
}

// move takes the bits of messages that have been decoded from those of their stream,
// unless they arrived before the tally began.
func (t *Tally) move(stream format2.StreamID, marks []codec.Mark) {
	var size int64
	for _, m := range marks {
		size += int64(m.Bits)
	}
	if from := &t.Parts[frame(codec.StreamPart-codec.Part(stream))]; from.Bits >= size {
		from.Bits -= size
		t.charge(marks)
	}
}

func (t *Tally) charge(marks []codec.Mark) (total int64) {
	var layout *schema.Layout
	var p *places
	for _, m := range marks {
		if m.Layout != layout {
			layout, p = m.Layout, t.layouts[m.Layout]
		}
		var part int
		switch {
		case p == nil:
			part = frame(m.Part)
		case m.Part == codec.HeadPart || p.words == nil:
			part = p.head
		case m.Part >= codec.FirstCollection:
			part = p.collections[m.Part-codec.FirstCollection]
		default:
			part = p.words[m.Part]
		}
		t.Parts[part].Bits += int64(m.Bits)
		total += int64(m.Bits)
	}
	return total
}

// Ranked returns the parts that have bits, the largest first.
func (t *Tally) Ranked() []Part {
	parts := slices.DeleteFunc(slices.Clone(t.Parts), func(p Part) bool { return p.Bits == 0 })
	slices.SortStableFunc(parts, func(a, b Part) int { return cmp.Compare(b.Bits, a.Bits) })
	return parts
}
