package transcript

import (
	"encoding/hex"
	"math"
	"strings"
)

func status(run, backlog, lead int) packet {
	return packet{status: f("u16:%d g2:%d g2:%d", run, backlog, lead), synced: true}
}

// beginPlaying begins a case with a followed entity, at tick 101, and no report owed.
func (s *script) beginPlaying(title string, g greeting) {
	s.beginWith(title, basic, g)
	s.applies(keyed(followed(1)))
	s.do("up")
}

// acksInputs requires inputs from the one numbered first.
func (s *script) acksInputs(first int, inputs ...string) {
	s.t.Helper()
	s.acks(f("g2:0 0 g0:%d g12:%d %s 0 0", len(inputs), first-1, strings.Join(inputs, " ")))
}

// stamped is an input's four numbers, as they travel.
func stamped(stamp, ahead, saw, packet int, rest string) string {
	return f("s0:%d s0:%d s7:%d s0:%d %s", stamp, ahead, saw, packet, rest)
}

func writeInputs(s *script) {
	s.beginPlaying("Stamps run one a tick, up to two beyond what is wanted.", usualGreeting)
	for _, n := range []int{1, 1, 2, 2} {
		s.step(f("input %d", n))
	}
	s.step("input 10", "refused")
	s.acksInputs(1, stamped(-1, 0, -256, -1, "u4:1"), stamped(0, 1, -256, -1, "1"), stamped(0, 1, -256, -1, "0 u4:2"), stamped(-1, 0, -256, -1, "1"))
	s.refuses("A backlog of 256.", outOfRange, status(0, 256, 0))
	s.refuses("A lead of 16,380.", outOfRange, status(0, 0, 16380))
	s.comment("A status is ignored if it is of inputs that were never made.")
	s.gives(status(5, 0, 9), "synced 4")
	s.gives(status(65535, 0, 9), "synced 4")
	s.gives(status(2, 3, 9), "synced 4")
	s.step("input 3")
	s.do("up")
	s.comment("It raises run and received, and never lowers them.")
	s.gives(status(2, 2, 0), "synced 3")
	s.gives(status(1, 0, 70), "synced 3")
	s.step("input 4")
	s.acksInputs(5, stamped(-3, 0, -768, -3, "u4:3"), stamped(71, 70, 256, 1, "0 u4:4"))
	s.comment("A stamp goes back only if the next is over 64 beyond what is wanted.")
	s.gives(status(6, 0, 6), "synced 0")
	s.step("input 5")
	s.acksInputs(7, stamped(68, 69, -256, -1, "u4:5"))
	s.gives(status(7, 0, 4), "synced 0")
	s.step("input 6")
	s.acksInputs(8, stamped(3, 4, -256, -1, "u4:6"))
	s.gives(status(8, 0, 16379), "synced 0")
	s.step("input 7")
	s.acksInputs(9, stamped(16378, 16379, -256, -1, "u4:7"))
	s.gives(status(9, 0, 0), "synced 0")
	s.acksPart("")

	s.beginPlaying("A status may say that no input has run.", usualGreeting)
	s.step("input 1")
	s.step("input 2")
	s.gives(status(0, 1, 0), "synced 2")
	s.acksInputs(2, stamped(-1, 1, -512, -2, "u4:2"))

	for _, c := range []struct{ limit, count int }{{1200, 32}, {88, 32}, {87, 16}, {30, 8}, {10, 1}, {9, 0}} {
		g := usualGreeting
		g.limit = 1200
		s.beginPlaying(f("Of 40 inputs, a limit of %d bytes leaves %d.", c.limit, c.count), g)
		s.greeting.epoch, s.greeting.limit = 8, c.limit
		s.applies(packet{header: s.greeting.String()})
		for range 40 {
			s.step("input 1")
		}
		inputs := []string{stamped(1, 2, -256, -1, "u4:1")}
		for len(inputs) < c.count {
			inputs = append(inputs, stamped(-1, 0, -256, -1, "1"))
		}
		if c.count == 0 {
			s.acksPart("")
		} else {
			s.acksInputs(41-c.count, inputs...)
		}
	}
}

func writeValues(s *script) {
	// sent requires the lanes of each value, as the only field of a call.
	sent := func(title string, of field, cases ...string) {
		s.t.Helper()
		of.name = "v"
		s.begin(title, description{calls: []definition{{name: "put", fields: []field{of}}}})
		s.do("up")
		for i := 0; i < len(cases); i += 2 {
			s.step("call put " + cases[i])
			s.acksPart(sends(2, i/2+1, fragment(calls, i/2, 0, true, "g0:0 g0:0 "+cases[i+1])))
		}
	}
	single := func(v float64) string { return formatFloat(float64(float32(v))) }
	sent("A float's halves round up. Its bounds' halves round away from zero: here codes 0 to 19 are -1 to 8.5.",
		field{typ: floatType, lo: -0.75, hi: 8.25, step: 0.5},
		"-0.75", "u5:1", "-0.25", "u5:2", "0.25", "u5:3", single(0.24999999), "u5:2", "8.25", "u5:19")
	sent("A float may be half a step out of its range, and no more.", field{typ: floatType, lo: 2, hi: 5, step: 1}, "1.5", "u2:0", "5.5", "u2:3")
	s.step("call put 1.25", "refused")
	s.step("call put 5.75", "refused")
	sent("A value is multiplied by 1 / step, not divided by the step.", field{typ: floatType, hi: 147, step: 49}, "24.5", "u2:1", "73.5", "u2:1")
	sent("A float of 32 bits.", field{typ: floatType, lo: -1 << 31, hi: 1<<31 - 1, step: 1}, "-2147483648", "u32:0", "2147483520", "u32:4294967168", "-0.5", "u32:2147483648")
	sent("At a power of two, the code that decodes to a value is not the nearest.", field{typ: floatType, lo: -2e7, hi: 2e7, step: 1.35},
		"16777216", "u25:27242383", "-16777216", "u25:2387247")
	sent("An angle wraps.", field{typ: angleType, bits: 3},
		"0", "u3:0", single(math.Pi), "u3:4", single(-math.Pi), "u3:4", "-0.5", "u3:7", single(math.Pi/8), "u3:1", single(-math.Pi/8), "u3:7", "1000", "u3:1", "-1000000", "u3:0")
	sent("A rotation drops its first greatest component, and is normalised.", field{typ: rotationType, bits: 4},
		"0,0,0,0", "u2:3 u4:7 u4:7 u4:7", "0.5,0.5,0.5,0.5", "u2:0 u4:12 u4:12 u4:12", "0,-3,3,0", "u2:1 u4:7 u4:0 u4:7", "1,0,0,-2", "u2:3 u4:3 u4:7 u4:7")
	sent("An int at the edge of 64 bits.", field{typ: intType, min: math.MaxInt64 - 5, max: math.MaxInt64}, "9223372036854775806", "u3:4")
	sent("An int64.", field{typ: int64Type}, "-9223372036854775808", "u32:0 u32:2147483648", "-2", "u32:4294967294 u32:4294967295")
	sent("A float64.", field{typ: float64Type}, "0.1", "f:0.1", "5e-324", "f:5e-324")
	sent("A string is bytes.", field{typ: stringType, most: 4}, `""`, "u3:0", `"\xf0\x9f\x98\x80"`, "u3:4 x:f09f9880")
	s.step(`call put "\xc3\xa9\xc3\xa9a"`, "refused")
	sent("A Ref.", field{typ: refType}, "0:0", "g8:0 g0:0", "16777215:65535", "g8:16777215 g0:65535")
	sent("A collection is one edit, or unchanged if it is empty.", field{typ: listType, most: 2, elem: []field{number("n"), {name: "b", typ: bytesType, most: 2}}},
		"[]", "0", `[{1 ""}{2 "a"}]`, changed(edit(0, 0, "u4:1 0", "u4:2"+changed(edit(0, 0, "x:61")))))
	s.step(`call put [{1 ""}{2 ""}{3 ""}]`, "refused")
	sent("A map goes in order of key: strings by their bytes, not by UTF-16.", field{typ: mapType, most: 3, elem: []field{{typ: stringType, most: 4}}},
		`[{"B"}{"\xef\xbf\xbd"}{"\xf0\x9f\x98\x80"}]`, changed(edit(0, 0, "u3:1 x:42", "u3:3 x:efbfbd", "u3:4 x:f09f9880")))
	sent("A key goes before those that start with it.", field{typ: mapType, most: 3, elem: []field{{typ: stringType, most: 3}}},
		`[{"a"}{"ab"}{"b"}]`, changed(edit(0, 0, "u2:1 x:61", "u2:2 x:6162", "u2:1 x:62")))
	sent("Integer keys go by value.", field{typ: mapType, most: 3, elem: []field{{typ: intType, min: -2, max: 13}}},
		"[{-2}{9}{10}]", changed(edit(0, 0, "u4:0", "u4:11", "u4:12")))

	// read requires the value of each state, as the only field of an event.
	read := func(title string, of field, cases ...string) {
		s.t.Helper()
		of.name = "v"
		s.begin(title, description{events: []definition{{name: "got", fields: []field{of}}}})
		for i := 0; i < len(cases); i += 2 {
			s.gives(packet{events: []string{"g0:0 g0:0 " + cases[i]}}, f("event @%d got %s", s.tick()+1, cases[i+1]))
		}
	}
	read("A float's value is rounded once, to 32 bits.", field{typ: floatType, lo: -0.25, hi: 1e6, step: 0.1},
		"u24:0", single(-0.3), "u24:3", "0", "u24:9999999", single(999999.6))
	read("Bounds whose halves round away from zero.", field{typ: floatType, lo: -0.75, hi: 8.25, step: 0.5}, "u5:0", "-1", "u5:19", "8.5")
	read("Half a turn is negative.", field{typ: angleType, bits: 24}, "u24:8388608", single(-math.Pi), "u24:8388607", single(math.Pi*(1-1.0/(1<<23))), "u24:0", "0")
	third := single(-1 / math.Sqrt(3))
	read("A rotation's highest code is as the one below, and one that is too long is shortened.", field{typ: rotationType, bits: 4},
		"u2:1 u4:15 u4:7 u4:7", f("%s,%[1]s,0,0", single(math.Sqrt(0.5))), "u2:2 u4:0 u4:0 u4:0", f("%s,%[1]s,0,%[1]s", third))
	read("A float64 that is not finite is 0.", field{typ: float64Type}, "f:NaN", "0", "f:-Inf", "0", "f:1e21", "1e+21", "f:1e-7", "1e-7")
	read("A uint64.", field{typ: uint64Type}, "u32:1 u32:4294967295", "18446744069414584321")
	read("An int at the edge of 64 bits.", field{typ: intType, min: math.MinInt64, max: math.MinInt64 + math.MaxUint32}, "u32:1", "-9223372036854775807")
	read("A string is bytes.", field{typ: stringType, most: 7}, "u3:7 x:efbbbf2022005c", `"\xef\xbb\xbf\x20\x22\x00\x5c"`)

	for _, bytes := range []string{
		"7f80", "c1bf", "c280", "c27f", "dfbf", "dfc0", "e09fbf", "e0a080", "ed9fbf", "eda080", "efbfbf", "e282",
		"f08fbfbf", "f0908080", "f48fbfbf", "f4908080", "f5808080", "61e28261",
	} {
		read("A string keeps its bytes, at the edges of UTF-8.", field{typ: stringType, most: 4},
			f("u3:%d x:%s", len(bytes)/2, bytes), quote(string(must(hex.DecodeString(bytes)))))
	}

	s.begin("Equal angles and rotations are not blended, which could wrap or round them.", description{kinds: []definition{
		{name: "top", fields: []field{{name: "a", typ: angleType, bits: 3}, {name: "r", typ: rotationType, bits: 3}}},
	}})
	for range 2 {
		s.applies(keyed("g4:1 g0:0 0 0 0 0 u3:4 u2:3 u3:0 u3:2 u3:1"))
	}
	s.step("draw 101.5", s.do("draw 101")...)

	s.begin("A string that keeps its length has still changed.", description{kinds: []definition{{name: "sign", fields: []field{{name: "v", typ: stringType, most: 1}}}}})
	s.applies(keyed("g4:1 g0:0 0 0 0 0 u1:1 x:61"))
	s.gives(keyed("g4:1 g0:0 0 0 0 0 u1:1 x:62"), "change 1:0", `held 1:0 @102 near sign "b"`)

	s.begin("Rotations that differ in one component alone are blended.", description{kinds: []definition{{name: "top", fields: []field{{name: "v", typ: rotationType, bits: 3}}}}})
	for _, pair := range [][2]string{
		{"u2:3 u3:2 u3:3 u3:3", "u2:3 u3:4 u3:3 u3:3"}, {"u2:3 u3:3 u3:2 u3:3", "u2:3 u3:3 u3:4 u3:3"},
		{"u2:3 u3:3 u3:3 u3:2", "u2:3 u3:3 u3:3 u3:4"}, {"u2:0 u3:3 u3:3 u3:2", "u2:0 u3:3 u3:3 u3:4"},
	} {
		for _, lanes := range pair {
			s.applies(keyed("g4:1 g0:0 0 0 0 0 " + lanes))
		}
		halfway := map[byte]string{'3': "0,0,0,1", '0': "1,0,0,0"}[pair[0][3]]
		s.step(f("draw %d.5", s.tick()-1), "1:0 top "+halfway)
	}
}

// counterAfter returns the word for a number that starts after some bits, and rises by step in each round.
func counterAfter(before string, width, step int) string {
	return f("%d:%d:%d", length(before), width, step)
}

func (s *script) repeat(rounds int, steps ...string) {
	s.do(f("repeat %d", rounds))
	for _, text := range steps {
		s.do(text)
	}
	s.do("end")
}

func writeWraps(s *script) {
	const tag = "4:20:1"
	s.beginPlaying("Inputs' numbers pass 2^16.", usualGreeting)
	next := status(1, 0, 0)
	s.repeat(65534, "input 1", join("down", packed(s.build(next)), tag, counterAfter(start(0, 0)+"0 g2:0 g0:0 1", 16, 1)))
	for range 4 {
		s.step("input 2")
	}
	s.gives(status(65535, 0, 0), "synced 3")
	s.do("up")
	s.gives(status(1, 0, 0), "synced 1")
	s.acksInputs(65538, stamped(-1, 2, -768, -3, "u4:2"))

	s.begin("Seq passes 2^20, 63 at a time.", basic)
	s.do("up")
	s.repeat(1<<20/63+1, join("down", packed(s.build(packet{lost: 62})), "4:20:63"))
	s.gives(keyed(dot(1, 32)), "enter 1:0", "held 1:0 @1048736 near dot 0 0")
	s.step("input 1")
	s.acksInputs(1, stamped(-1, 0, -256, -1, "u4:1"))

	s.begin("The server's messages pass 2^20, 1,024 cancelled ones at a time.", basic)
	s.applies(keyed(dot(1, 32)))
	many := []string{cancelled(events, 0)}
	for len(many) < 1024 {
		many = append(many, "1 1")
	}
	before := start(0, 0) + "11 1 0 1 0 u3:2"
	s.repeat(1023, join("down", packed(s.further(0, section(2, many...))), counterAfter(before, 20, 1024)))
	many[0] = cancelled(events, 1023*1024)
	s.rawGives(s.further(0, section(3, many[:1023]...)))
	s.gives(keyed("g4:1 g0:0 1 1 g0:1 1 u20:1 0"))
	s.gives(packet{part: section(4, fragment(events, 1<<20-1, 0, true, say(1, 1, 1)))}, "event @1 say 1:0 1")
	s.gives(packet{part: section(5, fragment(events, 1<<20-1, 0, true, say(1, 1, 9)), following(fragment(events, 0, 0, true, say(1, 1, 2))))}, "event @2 say 1:0 2", "leave 1:0 destroyed")
	s.acksPart(report(5, []int{0, 4}, map[int]int{0: 1, 1: 0, 2: 1, 3: 0, 4: 0}))

	writeWindows(s)
}

func writeWindows(s *script) {
	s.begin("At most 1,024 calls are untaken, and 1,024 sections unsettled.", basic)
	s.do("up")
	s.repeat(1023, "call note 1", "up")
	s.step("call note 2")
	s.acksPart(sends(2, 1024, note(1023, 2)))
	s.step("call note 3", "refused")
	s.step(`upload photo 1 ""`)
	s.acksPart(sends(2, 1024))
	s.gives(packet{part: report(1, []int{0, 0}, map[int]int{calls: 1})})
	s.step("call note 3")
	s.acksPart(sends(18, 1025, note(1024, 3), fragment(payloads, 0, 0, true, "g0:1 g0:0 u4:1"), "1 0 g6:0 1 g4:0"))

	s.begin("At most 1,024 are unanswered.", basic)
	s.repeat(1024, "call ask 1")
	s.repeat(9, "up")
	s.gives(packet{part: report(0, nil, map[int]int{calls: 1024})})
	s.step("call ask 1", "refused")
	s.gives(s.messages(calls, "g0:1 g0:1023 n:no"), `reply refused "no"`)
	s.step("call ask 1")

	s.begin("At most 256 uploads are untaken, and those that would exceed the capacity are held back.", basic)
	s.do("up")
	s.repeat(256, "upload photo 1 "+quote(strings.Repeat("a", 500)))
	s.step(`upload photo 1 ""`, "refused")
	s.repeat(100, "up")
	s.comment("130 of them, and the next one's header, have been sent.")
	s.refuses("A report of more.", "never sent", packet{part: report(0, nil, map[int]int{payloads: 262})})
	s.gives(packet{part: report(0, nil, map[int]int{payloads: 2})}, "upload done")
	s.do("up")

	s.begin("A message that exactly fills the capacity is sent.", basic)
	s.do("up")
	s.repeat(130, "upload photo 1 "+quote(strings.Repeat("a", 500)))
	s.step("upload photo 1 " + quote(strings.Repeat("a", 65536-130*503-3)))
	s.repeat(100, "up")
	s.applies(packet{part: report(0, nil, map[int]int{payloads: 262})})
}

// writeLong takes a few seconds, and so is a file of its own.
func writeLong(s *script) {
	s.begin("The client's messages and sections pass 2^20.", basic)
	s.do("up")
	before := start(0, 0) + "11 1 1"
	taken := s.further(0, report(1, nil, map[int]int{calls: 1}))
	s.repeat(1<<20-1, "call note 1", "up", join("down", packed(taken), counterAfter(before, 20, 1), counterAfter(before+" u20:0 g0:0 0 1", 20, 1)))
	s.step("call note 2")
	s.step("call ask 3")
	ask := following(fragment(calls, 0, 0, true, "g0:1 g0:0 u4:3"))
	s.acksPart(sends(2, 0, note(1<<20-1, 2), ask))
	s.refuses("A report of a section that has not been sent.", "never sent", packet{part: report(1, nil, nil)})
	s.gives(packet{part: report(0, nil, map[int]int{calls: 1<<20 - 1})})
	s.acksPart(sends(2, 1, note(1<<20-1, 2), ask))
	s.gives(packet{part: report(1, []int{0, 0}, map[int]int{calls: 1})})
	s.acksPart("")
	s.comment("A reply has the whole number.")
	s.gives(s.messages(calls, "g0:1 g0:0 n:wrapped", "g0:1 g0:1048576 n:whole"), `reply refused "whole"`)
}
