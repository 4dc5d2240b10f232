package protocol

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math"
	"slices"
	"strconv"
	"strings"
)

const (
	bitNear = 1 << iota
	bitSubscribed
	bitFollowed
	bitOwned
	bitGroup
	bitRef
)

type key struct{ index, generation int64 }

func (k key) order() int64   { return k.index<<16 | k.generation }
func (k key) String() string { return fmt.Sprintf("%d:%d", k.index, k.generation) }

type quaternion [4]float32

// code is what one lane holds.
type code struct {
	n    int64
	text string
}

type lane struct {
	max               int64
	needs             int64 // bits of a shape
	smooth, text, ref bool
}

func (l lane) width() int             { return length(l.max) }
func (l lane) shown(shape int64) bool { return shape&l.needs == l.needs }

type fieldSpec struct {
	typ, name string
	args      [3]float64
	axis      int
	first     int // lane
	lane          // its last
	mistake   mistake
}

// record is a kind, an event or the input.
type record struct {
	name     string
	reliable bool
	fields   []fieldSpec
	lanes    []lane
	refs     int
}

type schema struct {
	kinds, events []*record
	input         *record
	checksum      int64
	mistake       mistake
}

var typeNames = []string{1: "float", "angle", "rotation", "int", "bool", "string", "ref"}

// parseSchema reads a transcript's schema, which is in the checksum's order.
func parseSchema(steps []step, mistake mistake) (s schema) {
	s.mistake = mistake
	var b []byte
	for _, st := range steps {
		r := &record{name: st.argument, reliable: st.verb == "reliable"}
		switch st.verb {
		case "kind":
			s.kinds = append(s.kinds, r)
		case "reliable", "unreliable":
			s.events = append(s.events, r)
		case "inputs":
			s.input = r
		default:
			continue
		}
		b = fmt.Appendf(b, "%s%s\x00", strings.ToUpper(st.verb[:1]), r.name)
		for _, line := range st.result {
			b = r.add(strings.Fields(line), mistake).describe(b)
		}
	}
	s.checksum = int64(crc32.ChecksumIEEE(b))
	return s
}

func (r *record) add(words []string, mistake mistake) fieldSpec {
	f := fieldSpec{typ: words[0], name: words[1], first: len(r.lanes), mistake: mistake}
	f.smooth = slices.Index(typeNames, f.typ) <= 3
	for i, word := range words[2:] {
		switch word {
		case "X", "Y", "Z":
			f.axis = int(word[0]-'X') + 1
		case "owner-only":
			f.needs = bitOwned
		case "group-only":
			f.needs = bitGroup
		case "stepped":
			f.smooth = false
		default:
			f.args[i] = must(strconv.ParseFloat(word, 64))
		}
	}
	switch f.typ {
	case "float":
		f.max = int64(f.steps(f.args[1]) - f.firstStep())
	case "angle":
		f.max = 1<<int(f.args[0]) - 1
	case "rotation":
		f.max = 1<<int(f.args[0]) - 1
		r.lanes = append(r.lanes, lane{max: 3, needs: f.needs}, f.lane, f.lane)
	case "int":
		f.max = int64(f.args[1] - f.args[0])
	case "bool":
		f.max = 1
	case "string":
		f.max, f.text = int64(f.args[0]), true
	case "ref":
		f.max, f.ref, f.needs = 1<<16-1, true, f.needs|bitRef<<r.refs
		r.lanes = append(r.lanes, lane{max: 1<<24 - 1, needs: f.needs, ref: true})
		r.refs++
	}
	r.fields, r.lanes = append(r.fields, f), append(r.lanes, f.lane)
	return f
}

// steps returns how many of a float's steps a bound is from zero.
func (f fieldSpec) steps(bound float64) float64 {
	if f.mistake == halvesRoundUp {
		return math.Floor(bound/f.args[2] + 0.5)
	}
	return math.Round(bound / f.args[2])
}

func (f fieldSpec) firstStep() float64 { return f.steps(f.args[0]) }

func (f fieldSpec) describe(b []byte) []byte {
	flags, most := byte(f.axis)+byte(f.needs&(bitOwned|bitGroup)), uint32(f.max)
	if f.smooth {
		flags += 4
	}
	if f.ref {
		most = 0
	}
	b = append(append(b, byte(slices.Index(typeNames, f.typ))), f.name...)
	b = binary.LittleEndian.AppendUint32(append(b, 0, flags), most)
	switch f.typ {
	case "int":
		return must(binary.Append(b, binary.LittleEndian, int64(f.args[0])))
	case "float":
		return must(binary.Append(b, binary.LittleEndian, f.args))
	}
	return b
}

func (l lane) read(in *source) code {
	c := code{n: in.u(l.width())}
	need(c.n <= l.max)
	for l.text && int64(len(c.text)) < c.n {
		c.text += string([]byte{byte(in.u(8))})
	}
	return c
}

func (l lane) write(out *sink, c code) {
	out.u(l.width(), c.n)
	for _, b := range []byte(c.text) {
		out.u(8, int64(b))
	}
}

func (r *record) read(in *source, shape int64) []code {
	state := make([]code, len(r.lanes))
	for i, l := range r.lanes {
		if l.shown(shape) {
			state[i] = l.read(in)
		}
	}
	return state
}

var hiddenValues = map[string]any{
	"float": float32(0), "angle": float32(0), "rotation": quaternion{}, "int": 0, "bool": false, "string": "", "ref": key{},
}

func (f fieldSpec) hidden() any {
	if f.typ == "rotation" && f.mistake == hiddenRotationIsIdentity {
		return quaternion{3: 1}
	}
	return hiddenValues[f.typ]
}

func (r *record) values(state []code, shape int64) (values []any) {
	for _, f := range r.fields {
		if f.shown(shape) {
			values = append(values, f.decode(state[f.first:]))
		} else {
			values = append(values, f.hidden())
		}
	}
	return values
}

func (r *record) format(values []any) string {
	text := r.name
	for i, f := range r.fields {
		text += formatField(f.name, values[i])
	}
	return text
}

func (f fieldSpec) decode(c []code) any {
	switch f.typ {
	case "float":
		return float32((float64(c[0].n) + f.firstStep()) * f.args[2])
	case "angle":
		return float32(float64(signed(c[0].n, f.width())) * (2 * math.Pi / float64(f.max+1)))
	case "rotation":
		return f.decodeRotation(c)
	case "int":
		return int64(f.args[0]) + c[0].n
	case "bool":
		return c[0].n == 1
	case "string":
		return c[0].text
	}
	return key{c[0].n, c[1].n}
}

func (f fieldSpec) decodeRotation(c []code) (rotation quaternion) {
	h := float64(f.max / 2)
	var parts []float64
	q, scale := 0.0, 1.0
	for _, part := range c[1:4] {
		v := (min(float64(part.n), 2*h) - h) / (h * math.Sqrt2)
		parts, q = append(parts, v), q+float64(v*v)
	}
	if q > 1 && f.mistake != longRotationIsNotScaled {
		scale = 1 / math.Sqrt(q)
	}
	for i, v := range slices.Insert(parts, int(c[0].n), math.Sqrt(max(1-q, 0))) {
		rotation[i] = float32(v * scale)
	}
	return rotation
}

// encode takes a value as a transcript writes it.
func (f fieldSpec) encode(text string) []code {
	switch f.typ {
	case "float":
		n := math.Floor(float64(parseFloat(text)*(1/f.args[2])) - f.firstStep() + 0.5)
		return []code{{n: min(max(int64(n), 0), f.max)}}
	case "angle":
		n := math.Floor(float64(parseFloat(text)*(float64(f.max+1)*(0.5/math.Pi))) + 0.5)
		return []code{{n: int64(n) & f.max}}
	case "rotation":
		return encodeRotation(parseQuaternion(text), float64(f.max/2))
	case "int":
		return []code{{n: must(strconv.ParseInt(text, 10, 64)) - int64(f.args[0])}}
	case "bool":
		return []code{{n: int64(slices.Index([]string{"false", "true"}, text))}}
	case "string":
		text = must(strconv.Unquote(text))
		return []code{{int64(len(text)), text}}
	}
	k := parseKey(text)
	return []code{{n: k.index}, {n: k.generation}}
}

func encodeRotation(q quaternion, h float64) []code {
	if q == (quaternion{}) {
		q[3] = 1
	}
	dropped, square := 0, 0.0
	for i, v := range q {
		square += float64(float64(v) * float64(v))
		if max(v, -v) > max(q[dropped], -q[dropped]) {
			dropped = i
		}
	}
	k := math.Copysign(h*math.Sqrt2/math.Sqrt(square), float64(q[dropped]))
	codes := []code{{n: int64(dropped)}}
	for _, v := range slices.Delete(q[:], dropped, dropped+1) {
		codes = append(codes, code{n: int64(math.Floor(float64(float64(v)*k) + h + 0.5))})
	}
	return codes
}

func (f fieldSpec) blend(from, to any, t float32) any {
	switch f.typ {
	case "float":
		return mix(from.(float32), to.(float32), t)
	case "angle":
		a := float64(from.(float32))
		if d := math.Remainder(float64(to.(float32))-a, 2*math.Pi); d != 0 {
			return float32(math.Remainder(a+float64(d*float64(t)), 2*math.Pi))
		}
	case "rotation":
		if from != to {
			return mixRotation(from.(quaternion), to.(quaternion), t)
		}
	}
	return from
}

func mix(a, b, t float32) float32 { return a + float32((b-a)*t) }

func mixRotation(a, b quaternion, t float32) (q quaternion) {
	sign := float32(1)
	if a.dot(b) < 0 {
		sign = -1
	}
	for i := range q {
		q[i] = mix(a[i], float32(sign*b[i]), t)
	}
	size := float32(math.Sqrt(float64(q.dot(q))))
	for i := range q {
		q[i] /= size
	}
	return q
}

func (q quaternion) dot(other quaternion) (sum float32) {
	for i := range q {
		sum += float32(q[i] * other[i])
	}
	return sum
}
