package transcript

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
)

func writeMotion(s *script) {
	writeDifferences(s)
	writeBaselines(s)
	writeRandomMotion(s)
}

// still is a difference, to the first entity, that uses three baselines and changes nothing.
const still = "g0:0"

// moves is one that is alone, at age 1, and changes a dot's x by the signed number that has this code + 1.
func moves(code int) string { return f("g0:1 1 0 1 r3:%d 0", code) }

func writeDifferences(s *script) {
	const unheld = "updates an entity that is not held"
	s.begin("Which entity a difference is for.", basic)
	s.refuses("There is none.", outOfRange, diffs(moves(0)))
	s.applies(keyed(dot(1, 32), dot(1, 32), dot(1, 32)))
	s.refuses("A gap past the last.", unheld, diffs("g0:7 1 0 0 0"))
	s.refuses("One that was not present at the base.", unheld, packet{older: 1, diffs: []string{moves(0)}})
	s.gives(packet{keyed: []string{destroyed(1), "g4:0 g0:1 0 u2:0 0 0 0 u7:0 u7:0"}}, "enter 1:1", "leave 1:0 destroyed", "held 1:1 @102 near dot -8 -8")
	s.comment("Gaps count those present at the base: 1:0, and not 1:1.")
	s.gives(packet{older: 1, diffs: []string{"g0:3 1 0 1 r4:1 0"}}, "change 2:0", "held 2:0 @103 near dot 0.25 0")
	s.comment("It is against the base's sample, not the newest. It brings back one that has departed since.")
	s.gives(packet{older: 2, diffs: []string{"g0:1 1 0 1 r4:0 0", "g0:1 1 0 1 r4:3 0"}}, "enter 1:0", "change 2:0", "held 1:0 @104 near dot -0.25 0", "held 2:0 @104 near dot 0.5 0")

	s.begin("Rice codes, and codes that wrap.", basic)
	s.applies(keyed(dot(1, 0)))
	s.refuses("Code 0 less 1 is 127, above the max.", outOfRange, diffs(moves(0)))
	s.refuses("A value of 2^width.", outOfRange, diffs(moves(128)))
	s.comment("The greatest value is +64.")
	s.gives(diffs(moves(127)), "change 1:0", "held 1:0 @102 near dot 8 0")
	s.gives(diffs(moves(127)), "change 1:0", "held 1:0 @103 near dot -8 0")
	x := 0
	for _, code := range []int{7, 15, 23, 31, 8, 16, 24} {
		x += ((code + 1) >> 1) ^ -((code + 1) & 1)
		s.gives(diffs(moves(code)), "change 1:0", f("held 1:0 @%d near dot %g 0", s.tick()+1, float64(x)/4-8))
	}
	s.comment("The order follows the hold, if there is one, and is lowered to width - 1.")
	s.applies(keyed(dot(1, 32)))
	s.gives(packet{skip: 99, diffs: []string{"g0:1 1 1 g0:2 g0:0 1 r4:1 0"}}, "change 1:0", "held 1:0 @211 near dot 0.25 0")
	s.gives(packet{skip: 99, diffs: []string{"g0:1 1 0 1 r6:1 0"}}, "change 1:0", "held 1:0 @311 near dot 0.5 0")
	s.refuses("An age of 65,536.", "predicts from", packet{skip: 65535, diffs: []string{"g0:1 1 0 0 0"}})
	s.gives(packet{skip: 65534, diffs: []string{"g0:1 1 0 0 0"}}, "held 1:0 @65846 near dot 0.5 0")

	s.begin("A Rice code of order 23, which is longer than 24 bits.", description{kinds: []definition{{name: "far", fields: []field{{name: "v", typ: floatType, hi: 1<<32 - 1, step: 1}}}}})
	s.applies(keyed("g4:1 g0:0 0 0 0 0 u32:0"))
	s.applies(keyed(f("g4:1 g0:0 0 0 0 0 u32:%d", 1<<26)))
	s.gives(diffs(f("g0:0 0 r23:%d", 3<<22)), "change 1:0", f("held 1:0 @103 near far %d", 1<<27+3<<21))

	for _, c := range []struct{ from, want int }{{31, 33}, {33, 32}} {
		s.begin(f("A move of half a code, from %d by 32, rounds up.", c.from), basic)
		s.applies(keyed(dot(1, c.from)))
		s.applies(packet{skip: 1, keyed: []string{dot(1, 32)}})
		want := []string{"change 1:0", f("held 1:0 @104 near dot %g 0", float64(c.want)/4-8)}
		if c.want == 32 {
			want = want[1:]
		}
		s.gives(diffs("g0:0 r0:0"), want...)
	}
}

func writeBaselines(s *script) {
	const missing = "predicts from a state that is not held"
	g := usualGreeting
	g.history = 8
	s.beginWith("Searches for B.", basic, g)
	s.applies(keyed(dot(1, 32)))
	s.refuses("The samples run out.", missing, diffs(still))
	s.applies(keyed(dot(1, 32)))
	s.refuses("At age 4, B is at least two ticks before A.", missing, packet{skip: 3, diffs: []string{still}})
	s.gives(packet{skip: 2, diffs: []string{still}}, "held 1:0 @105 near dot 0 0")
	s.refuses("B is as old as the history.", missing, packet{skip: 4, diffs: []string{still}})
	s.gives(packet{skip: 3, diffs: []string{still}}, "held 1:0 @109 near dot 0 0")
	s.applies(keyed(dotWith(1, "1 u5:3 0 0 0", 32)))
	s.refuses("B has another shape.", missing, diffs(still))
	s.applies(keyed(dotWith(1, "1 u5:3 0 1 0", 32)))
	s.refuses("B was not controlled, and A is.", missing, diffs(still))
	s.applies(keyed(dot(1, 32)))
	s.applies(keyed(destroyed(1)))
	s.applies(keyed(dot(1, 32)))
	s.refuses("A departure comes first.", missing, diffs(still))

	g.history = 2047
	s.beginWith("A baseline's seq is less than 64 below the packet's.", basic, g)
	s.applies(keyed(dot(1, 32)))
	s.applies(packet{lost: 39, keyed: []string{dot(1, 32)}})
	s.refuses("64 below.", missing, packet{lost: 23, diffs: []string{still}})
	s.gives(packet{lost: 22, diffs: []string{still}}, "held 1:0 @164 near dot 0 0")
}

// extremes has lanes of the least and greatest widths, nearly all of whose codes are valid.
var extremes = description{kinds: []definition{
	{name: "wide", fields: []field{
		{name: "a", typ: floatType, lo: -1 << 31, hi: 1<<31 - 1, step: 1}, {name: "b", typ: floatType, hi: 1<<24 - 1, step: 1},
		{name: "c", typ: angleType, bits: 24}, {name: "d", typ: intType, max: 1<<32 - 1},
	}},
	{name: "narrow", fields: []field{
		{name: "a", typ: floatType, hi: 1, step: 1}, {name: "b", typ: floatType, lo: 5, hi: 5, step: 1}, {name: "c", typ: floatType, hi: 255, step: 1},
		{name: "d", typ: angleType, bits: 2}, {name: "e", typ: intType, max: 15}, {name: "f", typ: intType, max: 31}, {name: "g", typ: intType},
		{name: "h", typ: angleType, bits: 6, stepped: true},
	}},
	{name: "turning", fields: []field{{name: "a", typ: rotationType, bits: 11}, {name: "b", typ: angleType, bits: 16}, {name: "c", typ: floatType, hi: 65535, step: 1}}},
}}

// writeRandomMotion lets chance pick the bits of differences, at ages that no server would
// use. Only the replica says what they mean; package motion holds that to its own model.
func writeRandomMotion(s *script) {
	d := &dice{Rand: rand.New(rand.NewPCG(2, 2))}
	g := usualGreeting
	g.history = 2047
	// Among these, q just exceeds 2^20 and just does not, and the age just reaches a further B.
	gaps := slices.Concat([]int{1, 1, 1, 1, 1, 3, 126, 500, 3, 40, 155, 3, 48, 190, 3, 48, 191, 3, 400, 1500}, slices.Repeat([]int{1, 1, 1, 2, 1, 4, 3, 1, 1, 8, 1, 1, 1, 1, 20}, 3))
	for kind, width := range []int{112, 26, 67} {
		s.beginWith("Random differences to a "+extremes.kinds[kind].name+" entity.", extremes, g)
		s.applies(keyed(f("g4:1 g0:0 0 u2:%d 0 0 0 u%d:0 u%d:0", kind, width/2, width-width/2)))
		for i, gap := range gaps {
			ids := []string{"g0:0", "g0:0", "g0:0", "g0:1 0", "g0:1 0", "g0:1 1 0", "g0:1 1 1 g0:5 g0:2"}
			for tries := 0; !s.tryDifference(d, gap, oneOf(d, ids...)); tries++ {
				if tries == 100 {
					s.t.Fatalf("no difference %d was applied", i)
				}
			}
		}
	}
}

// tryDifference writes down the shortest start of some random bits that is applied, if any.
func (s *script) tryDifference(d *dice, gap int, id string) bool {
	ones := oneOf(d, 0.3, 0.5, 0.7)
	for range 250 {
		text := "down " + packed(s.build(packet{skip: gap - 1, diffs: []string{id}}))
		results := must(s.perform(text))
		if s.client.refusal == nil {
			s.write(text, results)
			return true
		}
		if strings.Contains(s.client.refusal.Error(), "predicts from") {
			return false
		}
		id += " " + flagOf(d.chance(ones))
	}
	return false
}

func writeDrawing(s *script) {
	timed := func(hold, jump, x int) string { return dotWith(1, f("0 1 g0:%d g0:%d 0", hold, jump), x) }
	draws := func(want map[float64]string) {
		s.t.Helper()
		for _, tick := range slices.Sorted(maps.Keys(want)) {
			if want[tick] == "" {
				s.step(f("draw %g", tick))
			} else {
				s.step(f("draw %g", tick), "1:0 dot "+want[tick]+" 0")
			}
		}
	}
	s.begin("From birth to the last state, and no longer.", basic)
	s.applies(keyed(dot(1, 32)))
	s.applies(packet{skip: 3, keyed: []string{dot(1, 36)}})
	draws(map[float64]string{100.5: "", 101: "0", 102: "0.25", 104.5: "0.875", 105: "1", 106: "1"})
	s.comment("A hold, one longer than the gap, a jump, and one longer than the gap.")
	s.applies(packet{skip: 3, keyed: []string{timed(2, 0, 40)}})
	s.applies(packet{skip: 3, keyed: []string{timed(9, 0, 44)}})
	s.applies(packet{skip: 3, keyed: []string{timed(4, 2, 48)}})
	s.applies(packet{skip: 3, keyed: []string{timed(0, 5, 52)}})
	s.applies(packet{skip: 3, keyed: []string{timed(0, 4, 56)}})
	draws(map[float64]string{106: "1", 107: "1", 108: "1.5", 110: "2.25", 115.5: "3", 116: "4", 118: "4.25", 121.5: "5", 122: "6"})
	s.comment("A final state, and a second stay.")
	s.applies(packet{skip: 5, keyed: []string{"g4:1 g0:0 1 1 g0:2 0 1 u2:0 0 1 g0:2 g0:0 0 u7:60 u7:32"}})
	s.applies(packet{skip: 1, keyed: []string{dot(1, 0)}})
	draws(map[float64]string{127: "6", 128: "6.5", 129.5: "7", 130: "", 132.5: "", 133: "-8"})

	blended := description{kinds: []definition{{name: "all", fields: []field{
		{name: "turn", typ: angleType, bits: 4}, {name: "spin", typ: rotationType, bits: 3}, {name: "x", typ: floatType, lo: 0, hi: 1, step: 0.1},
		{name: "jumpy", typ: floatType, hi: 3, step: 1, stepped: true}, {name: "heat", typ: floatType, lo: 1, hi: 4, step: 1, access: ownerOnly},
		{name: "text", typ: bytesType, most: 1},
	}}}}
	all := func(shape, lanes string) packet {
		return packet{skip: 3, keyed: []string{"g4:1 g0:0 0 " + shape + " 0 " + lanes}}
	}
	const owned, unowned = "1 u5:9 0 g0:0", "0 0"
	s.begin("Blends of each type. A field that only one sample shows is not blended.", blended)
	s.applies(all(owned, "u4:6 u2:3 u3:3 u3:3 u3:3 u4:1 u2:0 u2:0 0"))
	s.applies(all(owned, "u4:10 u2:3 u3:3 u3:3 u3:3 u4:1 u2:3 u2:2 100 1 1 g3:0 g0:0 g0:1 x:61 0"))
	s.step("draw 105", `1:0 all 2.7488934993743896 0,0,0,1 0.10000000149011612 0 1.5 ""`)
	s.comment("Then angles half a turn apart each way, and rotations whose product is below, at and above 0.")
	s.applies(all(unowned, "u4:2 u2:0 u3:3 u3:3 u3:0 u4:7 u2:3 0"))
	s.applies(all(owned, "u4:10 u2:1 u3:3 u3:3 u3:3 u4:3 u2:3 u2:3 0"))
	s.applies(all(owned, "u4:10 u2:2 u3:7 u3:6 u3:0 u4:10 u2:1 u2:3 0"))
	s.applies(all(owned, "u4:8 u2:3 u3:1 u3:5 u3:2 u4:0 u2:1 u2:0 0"))
	s.applies(all(owned, "u4:0 u2:3 u3:1 u3:5 u3:3 u4:9 u2:1 u2:0 0"))
	for tick := 106.0; tick < 128; tick += 0.8125 {
		s.do(f("draw %g", tick))
	}

	s.begin("A drawn Ref names what is held, or is drawn though it has left.", basic)
	s.applies(keyed(dot(1, 32), "g4:1 g0:0 0 u2:2 1 u7:33 0 0 u24:1 u16:0"))
	s.applies(packet{skip: 3, keyed: []string{"g4:1 g0:0 1 1 g0:3 0 0"}})
	s.step("draw 102.5", "1:0 dot 0 0", `2:0 link 1:0 0 0 0,0,0,0 "" 0:0`)
	s.step("draw 103", `2:0 link 0:0 0 0 0,0,0,0 "" 0:0`)
}
