package format2

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/errs"
	"github.com/earshot-go/earshot/replicate/internal/schema"
	"github.com/earshot-go/earshot/wire"
)

// A description is a catalog as bytes. It is the first message of a stream in
// format 2, and the form in which a schema is saved.

// Limits of a description.
const (
	MaxDescription = 1 << 20 // bytes
	MaxName        = 255     // bytes

	descriptionVersion = 1
)

// Describe returns the description of a catalog, if that can be read back.
func Describe(c *schema.Catalog) ([]byte, error) {
	if err := checkDescribable(c); err != nil {
		return nil, fmt.Errorf("%w: %w", errs.ErrSchema, err)
	}
	description := describe(c)
	if _, err := ReadDescription(description); err != nil {
		return nil, fmt.Errorf("%w: it is too large to describe: %s", errs.ErrSchema, err.Error())
	}
	return description, nil
}

func describe(c *schema.Catalog) []byte {
	var w wire.Writer
	w.Bits(descriptionVersion, 8)
	w.Golomb(uint64(c.Version), 0)
	w.Golomb(uint64(c.Oldest), 0)
	w.Golomb(uint64(len(c.Kinds)), 0)
	for _, l := range c.Kinds {
		writeLayout(&w, l)
	}
	w.Golomb(uint64(len(c.Events)), 0)
	for _, e := range c.Events {
		writeLayout(&w, e.Layout)
		w.Bool(e.Reliable)
	}
	writeOptionalLayout(&w, c.Input)
	w.Golomb(uint64(len(c.Requests)), 0)
	for _, q := range c.Requests {
		writeLayout(&w, q.Layout)
		writeOptionalLayout(&w, q.Reply)
	}
	w.Golomb(uint64(len(c.Payloads)), 0)
	for _, p := range c.Payloads {
		writeLayout(&w, p.Layout)
		w.Bool(p.Upstream)
		w.Golomb(uint64(p.MaxBytes), 0)
	}
	return w.Bytes()
}

// ReadDescription returns the catalog that a description gives, if that keeps
// every rule and limit.
func ReadDescription(data []byte) (*schema.Catalog, error) {
	if err := codec.CheckSize(data, MaxDescription); err != nil {
		return nil, err
	}
	var r codec.Reader
	r.Reset(data)
	if got := r.Bits(8); got != descriptionVersion && r.OK() {
		return nil, fmt.Errorf("%w: a schema of version %d, want %d", errs.ErrVersion, got, descriptionVersion)
	}
	c := &schema.Catalog{Version: uint32(r.Count(0, math.MaxUint32)), Oldest: uint32(r.Count(0, math.MaxUint32))}
	for range r.Count(0, schema.MaxKinds) {
		c.Kinds = append(c.Kinds, readLayout(&r))
	}
	for range r.Count(0, schema.MaxKinds) {
		c.Events = append(c.Events, schema.Event{Layout: readLayout(&r), Reliable: r.Bool()})
	}
	c.Input = readOptionalLayout(&r)
	for range r.Count(0, schema.MaxKinds) {
		c.Requests = append(c.Requests, schema.Request{Layout: readLayout(&r), Reply: readOptionalLayout(&r)})
	}
	for range r.Count(0, schema.MaxKinds) {
		c.Payloads = append(c.Payloads, schema.Payload{Layout: readLayout(&r), Upstream: r.Bool(), MaxBytes: int(r.Count(0, schema.MaxPayload))})
	}
	if err := r.Finish(); err != nil {
		return nil, err
	}
	if err := cmp.Or(c.Check(), checkDescribable(c)); err != nil {
		return nil, codec.Malformed(err.Error())
	}
	return c, nil
}

// MaxValueBytes is the most that an entity, an event or a message takes in format 2.
const MaxValueBytes = 1 << 20

// checkDescribable refuses a catalog that format 2 cannot carry.
func checkDescribable(c *schema.Catalog) error {
	for _, l := range c.Layouts() {
		if size := MaxValueBits(l).Bytes(); size > MaxValueBytes {
			return fmt.Errorf("%q may need %d bytes, at most %d", l.Name, size, MaxValueBytes)
		}
		if err := checkNames(l); err != nil {
			return err
		}
	}
	return nil
}

func checkNames(l *schema.Layout) (err error) {
	check := func(name string) {
		if len(name) > MaxName {
			err = fmt.Errorf("the name %q is over %d bytes", name, MaxName)
		}
	}
	check(l.Name)
	for _, f := range l.Fields {
		check(f.Name)
		if f.Elem != nil {
			err = cmp.Or(err, checkNames(f.Elem))
		}
	}
	return err
}

func writeName(w *wire.Writer, name string) {
	w.Bits(uint64(len(name)), 8)
	w.Copy([]byte(name), 0, 8*len(name))
}

func readName(r *codec.Reader) string { return string(r.AppendBytes(nil, r.Bits(8))) }

func writeOptionalLayout(w *wire.Writer, l *schema.Layout) {
	w.Bool(l != nil)
	if l != nil {
		writeLayout(w, l)
	}
}

func readOptionalLayout(r *codec.Reader) *schema.Layout {
	if present := r.Bool(); !present {
		return nil
	}
	return readLayout(r)
}

func writeLayout(w *wire.Writer, l *schema.Layout) {
	writeName(w, l.Name)
	writeFields(w, l)
}

func readLayout(r *codec.Reader) *schema.Layout { return readFields(r, readName(r), 0) }

func writeFields(w *wire.Writer, l *schema.Layout) {
	w.Golomb(uint64(len(l.Fields)), 0)
	for i := range l.Fields {
		f := &l.Fields[i]
		writeName(w, f.Name)
		w.Bits(uint64(f.Type), 4)
		writeParameters(w, f)
		w.Bits(uint64(f.Axis), 2)
		w.Bits(uint64(f.Need&schema.Access/schema.Owner), 2)
		w.Bool(f.Stepped)
		w.Bool(f.Default != nil)
		if f.Default != nil {
			codec.WriteState(w, alone(*f), *f.Default, schema.AllFields)
		}
	}
}

// alone returns the layout of just one plain field.
func alone(f schema.Field) *schema.Layout {
	f.Axis, f.Need = 0, 0
	l, _ := schema.NewLayout("", []schema.Field{f})
	return l
}

func readFields(r *codec.Reader, name string, depth int) *schema.Layout {
	var fields []schema.Field
	for n := r.Count(0, schema.MaxFields); n > 0 && r.OK(); n-- {
		f, err := readParameters(r, readName(r), schema.Type(r.Bits(4)), depth)
		f.Axis, f.Need, f.Stepped = schema.Axis(r.Bits(2)), schema.Shape(r.AtMost(r.Bits(2), 2))*schema.Owner, r.Bool()
		hasDefault := r.Bool()
		r.Spend(1024 + 16*int64(f.Span()))
		switch {
		case err != nil:
			r.Fail(fmt.Sprintf("%q: field %q: %v", name, f.Name, err))
		case f.Axis != 0 && f.Type != schema.Float, hasDefault && (f.Type.IsCollection() || f.Type == schema.Ref):
			r.Fail(fmt.Sprintf("%q: field %q cannot have that axis or default", name, f.Name))
		case hasDefault:
			words := make([]uint32, f.Span())
			codec.ReadState(r, alone(f), words, schema.AllFields)
			f.Default = &words
		}
		fields = append(fields, f)
	}
	if !r.OK() {
		fields = nil
	}
	l, err := schema.NewLayout(name, fields)
	if err != nil {
		r.Fail(fmt.Sprintf("%q: %v", name, err))
	}
	return l
}

func writeParameters(w *wire.Writer, f *schema.Field) {
	switch f.Type {
	case schema.Float:
		for _, v := range f.Bounds {
			w.Bits(math.Float64bits(v), 64)
		}
	case schema.Angle, schema.Rotation:
		w.Bits(uint64(f.Bits), 5)
	case schema.Int:
		w.Golomb(wire.Zigzag(f.Lo), 0)
		w.Golomb(uint64(f.Max), 0)
	case schema.String, schema.LongString, schema.Bytes:
		w.Golomb(uint64(f.Max), 0)
	case schema.List, schema.Map:
		w.Golomb(uint64(f.Max), 0)
		writeFields(w, f.Elem)
	}
}

func readParameters(r *codec.Reader, name string, typ schema.Type, depth int) (schema.Field, error) {
	float := func() float64 { return math.Float64frombits(r.Bits(64)) }
	length := func() int { return int(r.Count(0, schema.MaxLength)) }
	switch typ {
	case schema.Float:
		return schema.NewFloat(name, float(), float(), float())
	case schema.Angle, schema.Rotation:
		return schema.NewDirection(name, typ, int(r.Bits(5)))
	case schema.Int:
		lo := wire.Unzigzag(r.Golomb(0))
		return schema.NewInt(name, lo, lo+int64(r.Count(0, math.MaxUint32)))
	case schema.Bool:
		return schema.NewBool(name), nil
	case schema.String:
		return schema.NewString(name, length())
	case schema.Ref, schema.Int64, schema.Uint64, schema.Float64:
		return schema.Field{Name: name, Type: typ}, nil
	case schema.LongString, schema.Bytes:
		return schema.NewCollection(name, typ, length(), nil)
	case schema.List, schema.Map:
		if depth == schema.MaxDepth {
			return schema.Field{Name: name}, errors.New("collections lie too deep")
		}
		return schema.NewCollection(name, typ, length(), readFields(r, name, depth+1))
	}
	return schema.Field{Name: name}, fmt.Errorf("type %d is unknown", uint8(typ))
}
