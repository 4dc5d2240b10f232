package schema

import (
	"fmt"
	"strings"
)

// String lists the catalog, with a line for each layout and each field.
func (c *Catalog) String() string {
	var out strings.Builder
	list := func(role string, l *Layout) {
		if l != nil {
			fmt.Fprintf(&out, "%s %q\n", role, l.Name)
			l.list(&out, "  ")
		}
	}
	if c.Version != 0 {
		fmt.Fprintf(&out, "version %d, for clients from version %d\n", c.Version, c.Oldest)
	}
	for _, l := range c.Kinds {
		list("kind", l)
	}
	for _, e := range c.Events {
		list(choose(e.Reliable, "reliable event", "unreliable event"), e.Layout)
	}
	list("input", c.Input)
	for _, q := range c.Requests {
		list(choose(q.Reply == nil, "message", "request"), q.Layout)
		list("reply", q.Reply)
	}
	for _, p := range c.Payloads {
		list(fmt.Sprintf("%s of up to %d bytes", choose(p.Upstream, "upload", "download"), p.MaxBytes), p.Layout)
	}
	return out.String()
}

func choose(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}

func (l *Layout) list(out *strings.Builder, indent string) {
	for i := range l.Fields {
		f := &l.Fields[i]
		fmt.Fprintf(out, "%s%q %v", indent, f.Name, f.Type)
		switch {
		case f.Type == Float:
			fmt.Fprintf(out, " %g to %g by %g", f.Bounds[0], f.Bounds[1], f.Bounds[2])
		case f.Type == Angle || f.Type == Rotation:
			fmt.Fprintf(out, " of %d bits", f.Bits)
		case f.Type == Int:
			fmt.Fprintf(out, " %d to %d", f.Lo, f.Lo+int64(f.Max))
		case f.Type == String || f.Type.IsCollection():
			fmt.Fprintf(out, " of up to %d", f.Max)
		}
		out.WriteString([...]string{"", ", axis X", ", axis Y", ", axis Z"}[f.Axis] + choose(f.Stepped, ", stepped", "") +
			choose(f.Need.Has(Owner), ", owner only", "") + choose(f.Need.Has(Group), ", group only", "") + "\n")
		if f.Elem != nil {
			f.Elem.list(out, indent+"  ")
		}
	}
}
