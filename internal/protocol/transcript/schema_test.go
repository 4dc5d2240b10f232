package transcript

import (
	"slices"
	"strings"
)

// described is a description in the notation. The zero value has nothing in it.
type described struct {
	start                          string // in place of the usual versions
	kinds, events, calls, payloads []string
	input                          string
}

func counted(items ...string) string { return f(" g0:%d %s ", len(items), strings.Join(items, " ")) }

func (d described) String() string {
	if d.start == "" {
		d.start = "u8:1 g0:0 g0:0"
	}
	return d.start + counted(d.kinds...) + counted(d.events...) + optional(d.input) + counted(d.calls...) + counted(d.payloads...)
}

func named(name string, fields ...string) string { return "n:" + name + counted(fields...) }

// plain is a public field that has no axis, is not stepped and has no default.
func plain(name, typ string) string { return marked(name, typ, 0, 0, "0") }

func marked(name, typ string, axis, access int, fallback string) string {
	return f("n:%s %s u2:%d u2:%d 0 %s", name, typ, axis, access, fallback)
}

func kindOf(fields ...string) described { return described{kinds: []string{named("k", fields...)}} }

func numbered(n int, each func(name string) string) (all []string) {
	for i := range n {
		all = append(all, each(f("%c%c", 'a'+i/26, 'a'+i%26)))
	}
	return all
}

func writeSchemas(s *script) {
	const flag, ref, unit = "u4:5", "u4:7", "u4:1 f:0 f:1 f:1"
	float := func(lo, hi, step string) described { return kindOf(plain("v", f("u4:1 f:%s f:%s f:%s", lo, hi, step))) }
	only := func(typ string) described { return kindOf(plain("v", typ)) }
	listOf := func(most int, fields ...string) string { return f("u4:13 g0:%d", most) + counted(fields...) }
	nested := func(depth int, inner string) described {
		for range depth {
			inner = listOf(1, plain("v", inner))
		}
		return only(inner)
	}
	fields := func(n int, typ string) []string {
		return numbered(n, func(name string) string { return plain(name, typ) })
	}
	records := func(n int, rest string) []string {
		return numbered(n, func(name string) string { return named(name) + rest })
	}
	x, z := marked("x", unit, 1, 0, "0"), marked("z", unit, 3, 0, "0")
	private := marked("v", flag, 0, 1, "0")
	// Three collections of 2^18 bytes take 7 + 2 x 19 + 2^21 bits each.
	sized := func(last, bits int) described {
		return kindOf(append(fields(3, "u4:12 g0:262144"), plain("v", f("u4:12 g0:%d", last)), plain("w", f("u4:4 s0:0 g0:%d", 1<<bits-1)))...)
	}

	s.comment("The client has no definitions, and is told nothing of what a sound description defines.")
	for _, c := range []struct {
		title string
		is    described
	}{
		{"nothing, at the greatest version", described{start: "u8:1 g0:4294967295 g0:0"}},
		{"256 of each list", described{kinds: records(256, ""), events: records(256, "1"), calls: records(256, "0"), payloads: records(256, "0 g0:67108864")}},
		{"256 fields", kindOf(fields(256, flag)...)},
		{"8 Refs", kindOf(fields(8, ref)...)},
		{"names that are empty, or not UTF-8, and one in two lists", described{kinds: []string{named(""), "u8:1 x:ff g0:0", "u8:1 x:fe g0:0"}, events: []string{named("") + "0"}}},
		{"a float of 2^32 codes", float("0", "4294967295", "1")},
		{"a float of one code, 2^48 steps from 0", float("281474976710656", "281474976710656", "1")},
		{"the greatest bound and step", float("0", "3.4028234663852886e38", "3.4028234663852886e38")},
		{"the least step", float("0", "0", "1.401298464324817e-45")},
		{"the widest int, ending at 2^63 - 1", only("u4:4 s0:9223372032559808512 g0:4294967295")},
		{"the longest string", only("u4:6 g0:32767")},
		{"collections 4 deep", nested(3, "u4:12 g0:1")},
		{"a record of 2^20 bytes", sized(262121, 0)},
		{"one of 2^23 bits", sized(262121, 6)},
		{"a stepped bool with a default", kindOf("n:v u4:5 u2:0 u2:2 1 1 1")},
	} {
		s.fresh("Sound: "+c.title+".", description{})
		s.gives(s.session(usualGreeting, c.is.String()))
	}
	const element, role, badDefault = "an element can have no", "only an entity has", "axis or default"
	for _, c := range []struct {
		title, words string
		is           described
	}{
		{"layout 2", "a schema of version 2", described{start: "u8:2 g0:0 g0:0"}},
		{"version 2^32", outOfRange, described{start: "u8:1 g0:4294967296 g0:0"}},
		{"257 kinds", outOfRange, described{kinds: records(257, "")}},
		{"257 events", outOfRange, described{events: records(257, "1")}},
		{"257 calls", outOfRange, described{calls: records(257, "0")}},
		{"257 payloads", outOfRange, described{payloads: records(257, "0 g0:1")}},
		{"257 fields", outOfRange, kindOf(fields(257, flag)...)},
		{"two kinds of one name", "taken", described{kinds: slices.Repeat(records(1, ""), 2)}},
		{"two events of one name", "taken", described{events: []string{named("a") + "0", named("a") + "1"}}},
		{"two calls of one name", "taken", described{calls: []string{named("a") + "0", named("a") + "1 " + named("b")}}},
		{"two payloads of one name", "taken", described{payloads: []string{named("a") + "0 g0:1", named("a") + "1 g0:1"}}},
		{"two fields of one name", "taken", kindOf(plain("v", flag), plain("v", ref))},
		{"two in an element", "taken", only(listOf(1, plain("v", flag), plain("v", flag)))},
		{"type 0", "unknown", only("u4:0")},
		{"type 15", "unknown", only("u4:15")},
		{"access 3", outOfRange, kindOf(marked("v", flag, 0, 3, "0"))},
		{"lo above hi", "range", float("1", "0", "1")},
		{"a bound that is NaN", "range", float("0", "NaN", "1")},
		{"a bound too large for 32 bits", "range", float("0", "1e39", "1e38")},
		{"a step too large for 32 bits", "range", float("0", "1", "1e39")},
		{"a bound that rounds to too much for 32 bits", "range", float("0", "3.3e38", "2e38")},
		{"a negative step", "range", float("0", "1", "-1")},
		{"too small a step", "range", float("0", "0", "1e-45")},
		{"a float of 2^32 + 1 codes", "range", float("0", "4294967296", "1")},
		{"a bound over 2^48 steps from 0", "range", float("-281474976710657", "-281474976710657", "1")},
		{"an angle of 1 bit", "want 2 to 24", only("u4:2 u5:1")},
		{"a rotation of 25 bits", "want 2 to 24", only("u4:3 u5:25")},
		{"an int of 2^32 + 1 codes", outOfRange, only("u4:4 s0:0 g0:4294967296")},
		{"an int that ends at 2^63", "range", only("u4:4 s0:9223372036854775807 g0:1")},
		{"an int whose lo is coded as 2^64", endsEarly, only("u4:4 u64:0 1 u64:1 g0:1")},
		{"a string of 0", "want 1 to", only("u4:6 g0:0")},
		{"a string of 32,768", "want 1 to", only("u4:6 g0:32768")},
		{"a long string of 0", "want 1 to", only("u4:11 g0:0")},
		{"a list of 2^18 + 1", outOfRange, only(listOf(1<<18 + 1))},
		{"bytes 5 deep", "deep", nested(4, "u4:12 g0:1")},
		{"lists 5 deep", "deep", nested(5, flag)},
		{"a map with no key", "a map's key", only("u4:14 g0:1 g0:0")},
		{"a map whose key is bytes", "a map's key", only("u4:14 g0:1" + counted(plain("[key]", "u4:12 g0:1")))},
		{"an axis that is no float", badDefault, kindOf(x, marked("z", flag, 3, 0, "0"))},
		{"a private axis", "cannot be private", kindOf(x, marked("z", unit, 3, 1, "0"))},
		{"an axis twice", "axis is taken", kindOf(x, z, marked("w", unit, 3, 0, "0"))},
		{"X and Y without Z", "needs the axes", kindOf(x, marked("y", unit, 2, 0, "0"))},
		{"Z alone", "needs the axes", kindOf(z)},
		{"an event with axes", role, described{events: []string{named("e", x, z) + "0"}}},
		{"an input with a private field", role, described{input: named("i", private)}},
		{"a call with one", role, described{calls: []string{named("c", private) + "0"}}},
		{"a reply with one", role, described{calls: []string{named("c") + "1 " + named("r", private)}}},
		{"a header with one", role, described{payloads: []string{named("p", private) + "0 g0:1"}}},
		{"an element with one", element, only(listOf(1, private))},
		{"an element with axes", element, only(listOf(1, x, z))},
		{"an element with a Ref", element, only(listOf(1, plain("v", ref)))},
		{"9 Refs", "references", kindOf(fields(9, ref)...)},
		{"a header with a Ref", "no Ref", described{payloads: []string{named("p", plain("v", ref)) + "0 g0:1"}}},
		{"a payload of at most 0 bytes", "a payload has", described{payloads: records(1, "0 g0:0")}},
		{"one of 2^26 + 1", outOfRange, described{payloads: records(1, "0 g0:67108865")}},
		{"an input with a collection", "no collections", described{input: named("i", plain("v", "u4:11 g0:1"))}},
		{"a Ref with a default", badDefault, kindOf(marked("v", ref, 0, 0, "1 u40:0"))},
		{"a collection with one", badDefault, kindOf(marked("v", "u4:12 g0:1", 0, 0, "1"))},
		{"a long string with one", badDefault, kindOf(marked("v", "u4:11 g0:1", 0, 0, "1"))},
		{"a default above its max", outOfRange, kindOf(marked("v", "u4:4 s0:0 g0:2", 0, 0, "1 u2:3"))},
		{"a record of 2^20 + 1 bytes", "may need", sized(262122, 0)},
		{"one of 2^23 + 1 bits", "may need", sized(262121, 7)},
		{"a byte left over", leftOver, described{payloads: records(1, "0 g0:1 u8:0")}},
		{"a name that ends early", endsEarly, described{kinds: []string{"u8:9"}}},
	} {
		s.fresh("Faulty: "+c.title+".", description{})
		s.ends(c.words, s.session(usualGreeting, c.is.String()))
	}
}

// meets begins a case with a client whose definitions are not the server's.
func (s *script) meets(title string, own, server description) packet {
	s.fresh(title, own)
	return s.session(usualGreeting, "x:"+saved(server))
}

func writeBinding(s *script) {
	one := func(name string, fields ...field) []definition { return []definition{{name: name, fields: fields}} }
	flag := field{name: "flag", typ: boolType}
	with := func(f field, fallback string) field { f.fallback = fallback; return f }
	items := func(fields ...field) field { return field{name: "items", typ: listType, most: 2, elem: fields} }

	own := description{
		kinds: slices.Concat(one("gone"), one("hero",
			with(number("dropped"), "7"), field{name: "x", typ: floatType, hi: 1, step: 0.5}, field{name: "gold", typ: int64Type},
			field{name: "name", typ: stringType, most: 2}, items(number("id"), with(flag, "true")), field{name: "old", typ: bytesType, most: 1})),
		events: one("known", number("n")),
	}
	server := description{
		kinds: slices.Concat(one("hero",
			items(number("added"), number("id")), field{name: "gold", typ: intType, min: -1, max: 2}, flag, field{name: "x", typ: floatType, lo: 10, hi: 13, step: 1},
			field{name: "name", typ: stringType, most: 7}, field{name: "friend", typ: refType}), one("stranger", number("n"))),
		events:   slices.Concat(one("unknown", items(number("n"))), one("known", flag, number("n"))),
		payloads: []definition{{name: "unknown", most: 9}},
	}
	server.events[0].reliable = true
	s.gives(s.meets("Kinds, events and fields are matched by name. The unknown is skipped, and the missing takes its default.", own, server))
	s.do("up")
	s.gives(keyed("g4:1 g0:0 0 u1:1 0 0 0 u4:1", "g4:1 g0:0 0 u1:0 0 0 0 u2:0 1 u2:3 u3:3 x:616263 100"+changed(edit(0, 0, "u4:1 u4:2"))),
		"enter 2:0", `held 2:0 @101 near hero 7 13 -1 "abc" [{2 true}] ""`)
	s.comment("An entity of an unknown kind counts in gaps. A change to an unknown field is a change.")
	s.gives(diffs("g0:1 1 0 1 u4:2", "g0:1 1 0 0 1 0 0 0 0"), "change 2:0", `held 2:0 @102 near hero 7 13 -1 "abc" [{2 true}] ""`)
	s.step("draw 102", `2:0 hero 7 13 -1 "abc" [{2 true}] ""`)
	s.comment("It can be a parent.")
	s.gives(keyed(destroyed(2), "g4:1 g0:0 0 u1:0 0 0 1 g8:1 g0:0 u2:1 0 u2:0 u3:0 0"), "enter 3:0", "leave 2:0 destroyed", `held 3:0 @103 near hero 7 10 0 "" [] ""`)
	s.gives(keyed(destroyed(1)))
	s.comment("An unknown event still moves the events' tick on, and an unknown download is cancelled.")
	s.gives(packet{part: "0" + list(
		fragment(events, 0, 0, true, "g0:0 g0:5"+changed(edit(0, 0, "u4:1"))), fragment(events, 1, 0, true, "g0:1 g0:1 1 u4:3"), fragment(payloads, 0, 0, true, "g0:0 g0:9"),
	) + "1 u5:4 u20:2"}, "event @6 known 3")
	s.acksPart("1 u20:2 g0:1 g0:0 g0:1 0 0 1 u20:2 0 0" + sends(1, 1, fragment(control, 0, 0, true, "u8:2 u32:1"))[1:])

	own = description{
		kinds: one("hero"), input: &definition{name: "keys", fields: []field{number("n"), {name: "x", typ: floatType, lo: -8, hi: 8, step: 1}, number("dropped")}},
		calls: []definition{{name: "gone"}, {name: "note", fields: []field{number("n")}}, {name: "ask", reply: &definition{fields: []field{with(number("dropped"), "3"), number("n")}}}},
	}
	server = description{
		kinds: one("hero"), input: &definition{name: "controls", fields: []field{{name: "x", typ: floatType, lo: -1, hi: 0.75, step: 0.25}, {name: "n", typ: intType, min: 2, max: 5}, with(flag, "true")}},
		calls: []definition{
			{name: "ask", reply: &definition{fields: []field{number("n"), flag}}},
			{name: "note", reply: &definition{fields: []field{flag}}, fields: []field{
				with(number("given"), "6"), {name: "n", typ: intType, max: 3}, {name: "below", typ: intType, min: -9, max: -2}, {name: "above", typ: floatType, lo: 1, hi: 4, step: 1},
				{name: "around", typ: floatType, lo: -2, hi: 1, step: 1}, {name: "spin", typ: rotationType, bits: 3}, {name: "text", typ: stringType, most: 3}, items(), {name: "who", typ: refType},
			}},
		},
	}
	s.gives(s.meets("What a client sends follows the server's schema.", own, server))
	s.do("up")
	s.step("call gone", "refused")
	s.step("call note 4", "refused")
	s.step("call note 2")
	s.step("call ask")
	s.acksPart(sends(2, 1, fragment(calls, 0, 0, true, "g0:1 g0:0 u4:6 u2:2 u3:7 u2:0 u2:2 u2:3 u3:3 u3:3 u3:3 u2:0 0 g8:0 g0:0"), following(fragment(calls, 1, 0, true, "g0:0 g0:0"))))
	s.gives(packet{part: "1 u20:1 g0:0 0 1 u20:2 000" + s.messages(calls, "g0:0 g0:0 1", "g0:0 g0:1 u4:8 1").part[1:]}, "reply 3 8")
	s.do("up")
	s.comment("An input is clamped to a narrower range.")
	s.step("input 0 -8 1")
	s.step("input 9 0.375 1")
	s.acksInputs(1, stamped(-1, 0, -256, -1, "u3:0 u2:0 1"), stamped(0, 1, -256, -1, "0 u3:6 u2:3 1"))
	s.comment("A new session may have another schema: here one with no input.")
	g := usualGreeting
	g.epoch, g.session = 8, 8
	s.gives(s.session(g, "x:"+saved(description{kinds: one("hero", flag)})))
	s.step("input 1 0 1", "refused")
	s.gives(keyed("g4:1 g0:0 0 0 0 0 1"), "enter 1:0", "held 1:0 @101 near hero")

	friend := field{name: "friend", typ: refType}
	s.gives(s.meets("An entity of an unknown kind is never held, so a Ref to it is 0:0 and it is not followed.",
		description{kinds: one("hero", friend)}, description{kinds: slices.Concat(one("hero", friend), one("stranger"))}))
	s.gives(keyed("g4:1 g0:0 0 u1:1 1 u5:5 0 1 g8:2 g0:0", "g4:1 g0:0 0 u1:0 1 u6:33 0 0 u24:1 u16:0"), "enter 2:0", "held 2:0 @101 near hero 0:0")
	s.step("draw 101", "2:0 hero 0:0")

	writeClamps(s)

	s.gives(s.meets("A client at the oldest version plays.", description{version: 3}, description{version: 9, oldest: 3}))
	s.ends("too old", s.meets("An older one gives up.", description{version: 2}, description{version: 9, oldest: 3}))
	s.step("up")
	typed := func(f field) description { f.name = "v"; return description{events: one("e", f)} }
	asks := description{calls: []definition{{name: "ask", reply: &definition{fields: []field{{name: "v", typ: boolType}}}}}}
	for _, c := range []struct {
		title, words string
		own, server  description
	}{
		{"a float that has become an angle", `field "v"`, typed(field{typ: floatType, hi: 1, step: 1}), typed(field{typ: angleType, bits: 8})},
		{"a string that has become bytes", `field "v"`, typed(field{typ: stringType, most: 1}), typed(field{typ: bytesType, most: 1})},
		{"a list that has become a map", `field "v"`, typed(items()), typed(field{typ: mapType, most: 1, elem: []field{number("")}})},
		{"an element's field of another type", `field "n"`, typed(items(number("n"))), typed(items(field{name: "n", typ: boolType}))},
		{"a reply's field of another type", `field "v"`, asks, description{calls: []definition{{name: "ask", reply: &definition{fields: []field{number("v")}}}}}},
		{"an int64 that has become a uint64", "cannot hold", typed(field{typ: int64Type}), typed(field{typ: uint64Type})},
		{"a uint64 that may now be negative", "cannot hold", typed(field{typ: uint64Type}), typed(field{typ: intType, min: -1})},
		{"a request that has no reply any more", "no reply", asks, description{calls: one("ask")}},
		{"a download that has become an upload", "other way", description{payloads: []definition{{name: "p", most: 1}}}, description{payloads: []definition{{name: "p", most: 1, upload: true}}}},
	} {
		s.ends(c.words, s.meets("It gives up on "+c.title+".", c.own, c.server))
	}
	s.gives(s.meets("A uint64 may have become an int that is never negative.", typed(field{typ: uint64Type}), typed(field{typ: intType, max: 9})))
	s.gives(packet{events: []string{"g0:0 g0:0 u4:7"}}, "event @101 e 7")
	s.fresh("A string may have become a long one.", typed(field{typ: stringType, most: 1}))
	s.gives(s.session(usualGreeting, described{events: []string{named("e", plain("v", "u4:11 g0:99999")) + "0"}}.String()))
	s.gives(packet{events: []string{"g0:0 g0:0" + changed(edit(0, 0, "x:68", "x:69"))}}, `event @101 e "hi"`)
	s.gives(packet{events: []string{"g0:0 g0:0 0"}}, `event @102 e ""`)
	s.fresh("And be sent as one.", description{calls: one("put", field{name: "v", typ: stringType, most: 2})})
	s.gives(s.session(usualGreeting, described{calls: []string{named("put", plain("v", "u4:11 g0:99999")) + "0"}}.String()))
	s.do("up")
	s.step(`call put "hi"`)
	s.acksPart(sends(2, 1, fragment(calls, 0, 0, true, "g0:0 g0:0"+changed(edit(0, 0, "x:68", "x:69")))))
}

// writeClamps narrows an input's field in one way at a time.
func writeClamps(s *script) {
	input := func(of field) description {
		of.name = "v"
		return description{kinds: []definition{{name: "hero"}}, input: &definition{name: "keys", fields: []field{of}}}
	}
	float := func(lo, hi float64) field { return field{typ: floatType, lo: lo, hi: hi, step: 1} }
	integer := func(lo, hi int64) field { return field{typ: intType, min: lo, max: hi} }
	text := func(most int) field { return field{typ: stringType, most: most} }
	for _, c := range []struct {
		title       string
		own, server field
		value, sent string // which is "" if it is refused
	}{
		{"a float with a higher least is clamped", float(0, 7), float(4, 7), "1", "u2:0"},
		{"a float with a lower greatest is clamped", float(0, 7), float(0, 3), "6", "u2:3"},
		{"a float of the same range is not", float(0, 7), float(0, 7), "9", ""},
		{"an int with a higher least is clamped", integer(0, 7), integer(4, 7), "1", "u2:0"},
		{"an int with a lower greatest is clamped", integer(0, 7), integer(0, 3), "6", "u2:3"},
		{"an int of the same range is not", integer(0, 7), integer(0, 7), "9", ""},
		{"a shorter string is cut", text(7), text(3), `"abcd"`, "u2:3 x:616263"},
		{"a shorter string is cut between characters", text(7), text(4), `"a\xf0\x9f\x98\x80"`, "u3:1 x:61"},
		{"a string of the same length is not", text(3), text(3), `"abcd"`, ""},
	} {
		s.gives(s.meets("In an input, "+c.title+".", input(c.own), input(c.server)))
		s.do("up")
		if c.sent == "" {
			s.step("input "+c.value, "refused")
		} else {
			s.step("input " + c.value)
			s.acksInputs(1, stamped(-1, 0, -256, -1, c.sent))
		}
	}
}
