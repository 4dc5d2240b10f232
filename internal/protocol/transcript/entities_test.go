package transcript

import "slices"

func writeEntities(s *script) {
	writeKeys(s)
	writeShapes(s)
	writeFarewells(s)
	writeParents(s)
	writeExtras(s)
}

func writeKeys(s *script) {
	const disorder = "twice or out of order"
	whole := func(step, generation int) string { return f("g4:%d g0:%d 0 u2:0 0 0 0 u7:32 u7:32", step, generation) }
	s.begin("Keys, and whole entities.", basic)
	s.refuses("The key 0:0.", disorder, keyed(whole(0, 0)))
	s.refuses("A key twice.", disorder, keyed(whole(1, 0), whole(0, 0)))
	s.refuses("A generation that falls.", disorder, keyed(whole(1, 2), whole(0, 1)))
	s.refuses("Index 2^24.", outOfRange, keyed(whole(1, 0), whole(1<<24-1, 1)))
	s.refuses("Generation 65,536.", outOfRange, keyed(whole(1, 65536)))
	s.refuses("More updates than there are bits.", outOfRange, packet{header: start(7, 2) + "0 g2:0 g0:0 0 g4:0 g0:4000000000"})
	s.refuses("Kind 3 of 3.", "unknown kind", keyed("g4:1 g0:0 0 u2:3 0 0 0"))
	s.refuses("A shape with neither bit 0 nor bit 1.", "no reason", keyed(dotWith(1, "1 u5:4 0 0", 32)))
	s.refuses("A code above its max.", outOfRange, keyed(dot(1, 65)))
	s.refuses("A hold of 65.", outOfRange, keyed(dotWith(1, "0 1 g0:65 g0:0 0", 32)))
	s.refuses("A jump of 65.", outOfRange, keyed(dotWith(1, "0 1 g0:0 g0:65 0", 32)))
	s.refuses("Ordinal 256.", outOfRange, keyed(dotWith(1, "1 u5:9 0 g0:256 0", 32)))
	s.refuses("A parent of index 2^24.", outOfRange, keyed(child(1, 1<<24)))
	s.refuses("A parent of generation 65,536.", outOfRange, keyed(dotWith(1, "0 0 1 g8:1 g0:65536", 32)))
	s.gives(keyed(whole(0, 1), dot(1, 64), whole(0, 1), whole(1<<24-2, 65535)),
		"enter 0:1", "enter 1:0", "enter 1:1", "enter 16777215:65535",
		"held 0:1 @101 near dot 0 0", "held 1:0 @101 near dot 8 0", "held 1:1 @101 near dot 0 0", "held 16777215:65535 @101 near dot 0 0")
	s.refuses("Another kind for a key.", "wrong kind", keyed("g4:1 g0:0 0 u2:1 0 0 0 u4:3 0"))
	s.refuses("A difference and a keyed update of one entity.", disorder, packet{diffs: []string{"g0:3 1 0 0 0"}, keyed: []string{dot(1, 1)}})
	s.comment("The same state again is no change, whatever its timing.")
	s.gives(keyed(dotWith(1, "0 1 g0:64 g0:64 0", 64)), "held 1:0 @102 near dot 8 0")
	s.comment("Ties: controlled, and a predicted spawn.")
	s.gives(keyed(dotWith(1, "1 u5:11 0 1 g0:255 u16:65535 0", 64)), "change 1:0", "held 1:0 @103 near,subscribed,owned,controlled dot 8 0")
	s.gives(diffs("g0:3 1 0 0 0"), "held 1:0 @104 near,subscribed,owned,controlled dot 8 0")
	s.gives(keyed(dotWith(1, "1 u5:11 0 0 g0:0 0", 64)), "change 1:0", "held 1:0 @105 near,subscribed,owned dot 8 0")

	s.begin("No edits follow an entity that is behind.", basic)
	s.gives(keyed("g4:1 g0:0 0 u2:1 0 0 0 u4:3 1 1 0", dot(1, 64)), "enter 1:0", "enter 2:0", `held 1:0 @101 near,behind bag 3 [] ""`, "held 2:0 @101 near dot 8 0")

	s.begin("The followed entity.", basic)
	s.gives(packet{synced: true})
	s.gives(packet{keyed: []string{followed(1), followed(1)}, synced: true}, "enter 1:0", "enter 2:0", "synced 0", "held 1:0 @102 near dot 0 0", "held 2:0 @102 near,followed dot 0 0")
	s.gives(diffs("g0:1 1 0 0 0"), "held 1:0 @103 near,followed dot 0 0", "held 2:0 @102 near dot 0 0")
	s.gives(packet{keyed: []string{dot(1, 32)}, synced: true}, "change 1:0", "held 1:0 @104 near dot 0 0")
	s.applies(keyed(followed(2)))
	s.gives(packet{keyed: []string{destroyed(2)}, synced: true}, "leave 2:0 destroyed", "synced 0")
	s.gives(packet{synced: true})
}

func writeShapes(s *script) {
	link := func(shape int, rest string) packet { return keyed(f("g4:1 g0:0 0 u2:2 1 u7:%d 0 %s", shape, rest)) }
	const private = "u2:0 u2:3 u2:1 u2:1 u2:1 u3:2 x:6869"
	s.begin("Hidden fields read as zero, not as code 0.", basic)
	s.gives(link(1, "0"), "enter 1:0", `held 1:0 @101 near link 0:0 0 0 0,0,0,0 "" 0:0`)
	s.gives(link(2+16, "0 0 u2:0"), "change 1:0", `held 1:0 @102 subscribed,grouped link 0:0 0 2 0,0,0,0 "" 0:0`)
	s.gives(link(1+8, "g0:0 0 "+private), "change 1:0", `held 1:0 @103 near,owned link 0:0 1 0 0,0,0,1 "hi" 0:0`)
	s.refuses("A string that is too long.", outOfRange, link(1+8, "g0:0 0 u2:0 u2:3 u6:21 u3:6 x:616161616161"))
	s.comment("A private Ref needs both of its bits.")
	s.gives(link(1+64, "0"), "change 1:0", `held 1:0 @104 near link 0:0 0 0 0,0,0,0 "" 0:0`)
	s.gives(link(1+8+32+64, "g0:0 0 u24:2 u16:0 "+private+" u24:1 u16:0"), "change 1:0", `held 1:0 @105 near,owned link 0:0 1 0 0,0,0,1 "hi" 1:0`)
	s.comment("The target of a Ref enters, and later leaves.")
	s.gives(keyed(dot(2, 32)), "enter 2:0", "change 1:0", `held 1:0 @105 near,owned link 2:0 1 0 0,0,0,1 "hi" 1:0`, "held 2:0 @106 near dot 0 0")
	s.gives(keyed(dot(3, 32)), "enter 3:0", "held 3:0 @107 near dot 0 0")
	s.gives(keyed(destroyed(2)), "leave 2:0 destroyed", `held 1:0 @105 near,owned link 0:0 1 0 0,0,0,1 "hi" 1:0`)
	s.comment("Lanes that are not smooth change by a difference, or whole.")
	s.gives(packet{diffs: []string{"g0:1 1 0 1 g6:1 0 1 u2:2 0 0 0 0 1 u3:1 x:ff 0 0"}},
		"change 1:0", `held 1:0 @109 near,owned link 3:0 3 0 0,0,0,1 "\xff" 1:0`)
	s.comment("Such a difference may be of any size, and counts mod 2^width: here 2^63 - 2.")
	s.refuses("But not 2^64.", endsEarly, diffs("g0:1 1 0 1 u58:0 1 u58:1 u6:0 0 0 0 0 0 0 0 0 0"))
	s.gives(diffs("g0:1 1 0 1 g6:18446744073709551611 0 0 0 0 0 0 0 0 0"), "change 1:0", `held 1:0 @110 near,owned link 1:0 3 0 0,0,0,1 "\xff" 1:0`)
}

func writeFarewells(s *script) {
	leaves := func(step int, rest string) string { return f("g4:%d g0:0 1 0 %s", step, rest) }
	s.begin("Departures.", basic)
	s.applies(keyed(dot(1, 32), dot(1, 32), followed(1)))
	s.refuses("An age of 2,048.", outOfRange, keyed(leaves(1, "g0:2048 0 0")))
	s.refuses("A final state of another kind.", "wrong kind", keyed(leaves(1, "g0:1 0 1 u2:1 0 0 0 u4:3 0")))
	s.comment("One that is not present is ignored. An age does not reach before the newest sample.")
	s.gives(keyed(leaves(1, "g0:2047 0 0"), leaves(8, "g0:0 1 u20:9 1 u2:1 0 0 0 u4:3 0")), "leave 1:0 out of view")
	s.gives(keyed(destroyed(1)))
	s.step("draw 101.99609375", "1:0 dot 0 0", "2:0 dot 0 0", "3:0 dot 0 0")
	s.step("draw 102", "2:0 dot 0 0", "3:0 dot 0 0")
	s.comment("A departure waits for an event. Its final state keeps bits 0 to 2, and has no parent.")
	s.gives(keyed(leaves(2, "g0:1 1 u20:2 0"), leaves(1, "g0:0 1 u20:1 1 u2:0 1 u5:10 0 1 g0:1 u16:1 1 g8:9 g0:0 u7:40 u7:32")),
		"held 2:0 @103 near dot 0 0", "held 3:0 @104 near,followed,owned,controlled dot 2 0")
	s.refuses("They are held, but not present.", "not held", diffs("g0:1 1 0 0 0"))
	s.rawGives(s.further(0, s.section(s.whole(events, say(104, 3, 1)))), "event @104 say 3:0 1", "leave 3:0 out of view")
	s.comment("An update calls one off.")
	s.gives(keyed(dot(2, 36)), "change 2:0", "held 2:0 @105 near dot 1 0")
	s.gives(s.messages(events, say(0, 3, 2)), "event @104 say 0:0 2")
	s.comment("A wait that is over already; and departures in the order in which they arrived.")
	s.applies(keyed(dot(1, 32), dot(2, 32)))
	s.applies(keyed(leaves(3, "g0:1 1 u20:3 0")))
	s.gives(keyed(leaves(1, "g0:1 1 u20:3 0"), leaves(1, "g0:1 1 u20:1048575 0")), "leave 2:0 out of view", "held 1:0 @108 near dot 0 0")
	s.gives(s.messages(events, say(0, 0, 3)), "event @104 say 0:0 3", "leave 3:0 out of view", "leave 1:0 out of view")

	s.begin("An entity is forgotten, and only then may its key have another kind.", basic)
	const bag = "g4:1 g0:0 0 u2:1 0 0 0 u4:3 0"
	s.applies(keyed(dot(1, 32)))
	s.applies(keyed(destroyed(1)))
	s.gives(packet{skip: 62})
	s.refuses("It departed just 64 ticks before the newest packet.", "wrong kind", keyed(bag))
	s.gives(packet{})
	s.gives(keyed(bag), "enter 1:0", `held 1:0 @167 near bag 3 [] ""`)
}

func writeParents(s *script) {
	s.begin("Children wait for their parents.", basic)
	s.gives(keyed(child(1, 2), child(1, 3), dotWith(2, "1 u5:5 0 1 g8:3 g0:0", 32), child(1, 9), child(1, 9)))
	s.comment("One that waits is present: it counts in gaps, and takes differences.")
	s.gives(packet{diffs: []string{"g0:3 1 0 1 r3:7 0"}, synced: true})
	s.step("draw 102")
	s.gives(packet{keyed: []string{dot(3, 32)}, synced: true}, "enter 3:0", "enter 2:0", "enter 4:0", "enter 1:0", "synced 0",
		"held 1:0 @101 near dot 0 0", "held 2:0 @102 near dot 1 0", "held 3:0 @103 near dot 0 0", "held 4:0 @101 near,followed dot 0 0")
	s.comment("One departs unseen, one names no parent any more, and one that is held does not wait.")
	s.gives(keyed(child(1, 9), destroyed(4), dot(1, 32)), "enter 6:0", "held 1:0 @104 near dot 0 0", "held 6:0 @104 near dot 0 0")
	s.gives(keyed(dot(9, 32)), "enter 9:0", "held 9:0 @105 near dot 0 0")
	s.comment("A parent that has departed is not present. Nor do two wait each other in.")
	s.gives(keyed(destroyed(9), child(1, 9), child(1, 12), child(1, 11)), "leave 9:0 destroyed")

	s.begin("One that departs while it waits is not drawn, until it is back.", basic)
	s.gives(keyed(dot(1, 32)), "enter 1:0", "held 1:0 @101 near dot 0 0")
	s.gives(keyed(destroyed(1)), "leave 1:0 destroyed")
	s.gives(keyed(child(1, 9)))
	s.gives(keyed(destroyed(1)))
	s.step("draw 103")
	s.gives(keyed(dot(1, 32)), "enter 1:0", "held 1:0 @105 near dot 0 0")
	s.step("draw 105", "1:0 dot 0 0")

	s.begin("A packet lets in 64 generations.", basic)
	var family []string
	for index := 1; index <= 65; index++ {
		family = append(family, child(1, index+1))
	}
	s.applies(keyed(append(family, dot(1, 32))...))
	s.rawGives(s.further(0, ""))
	s.gives(packet{}, "enter 1:0", "held 1:0 @101 near dot 0 0")
}

func writeExtras(s *script) {
	const misplaced = "out of place"
	pings := func(n int) packet { return packet{events: slices.Repeat([]string{"g0:1 g0:0 u4:1"}, n)} }
	s.begin("Unreliable events.", basic)
	s.refuses("A reliable one.", misplaced, packet{events: []string{say(0, 0, 1)}})
	s.refuses("Event 2 of 2.", "unknown kind", packet{events: []string{"g0:2 g0:0"}})
	s.refuses("An age of the packet's tick.", misplaced, packet{events: []string{"g0:1 g0:101 u4:1"}})
	s.refuses("A code above its max.", outOfRange, packet{events: []string{"g0:1 g0:0 u4:10"}})
	s.refuses("257 of them.", misplaced, pings(257))
	s.gives(packet{events: []string{"g0:1 g0:100 u4:1"}}, "event @1 ping 1")
	s.gives(pings(256), slices.Repeat([]string{"event @102 ping 1"}, 256)...)

	s.begin("The order of reporting.", basic)
	s.applies(keyed(dot(1, 32), dot(4, 32)))
	s.step("call ask 1")
	s.do("up")
	s.gives(packet{
		diffs: []string{"g0:3 1 0 1 r3:1 0"}, keyed: []string{destroyed(1), child(1, 3), dot(1, 32)}, events: []string{"g0:1 g0:0 u4:1"},
		part: s.section(s.whole(payloads, "g0:0 g0:0 u4:1"), s.whole(payloads, ""), s.whole(calls, "g0:0 g0:0 u4:2 g8:1 g0:0"), s.whole(events, say(99, 1, 3))),
	}, "change 5:0", "enter 3:0", "enter 2:0", "event @102 ping 1", "event @99 say 1:0 3", "leave 1:0 destroyed", "reply 0:0 2", "download map 1", "download 0",
		"held 2:0 @102 near dot 0 0", "held 3:0 @102 near dot 0 0", "held 5:0 @102 near dot 0.25 0")

	s.begin("Crowds.", basic)
	s.refuses("2^24 + 1 entities.", outOfRange, packet{crowds: "u8:1 u16:0 u16:0 g0:16777216"})
	s.gives(packet{crowds: "u8:2 u16:0 u16:65535 g0:0 u16:32768 u16:13107 g0:16777215"},
		"crowd x=-8 z=8 count=1", "crowd x=0.00012207217514514923 z=-4.800000190734863 count=16777216")
	s.gives(packet{})
	s.gives(pings(1), "event @103 ping 1")
	s.gives(packet{crowds: "u8:0"}, "crowd none")
	s.begin("Crowds where no kind has a position.", description{})
	s.gives(packet{crowds: "u8:1 u16:9 u16:9 g0:0"}, "crowd x=0 z=0 count=1")
	point := []field{{name: "x", typ: floatType, lo: 3, hi: 3, step: 1, axis: 1}, {name: "z", typ: floatType, lo: -3, hi: -3, step: 1, axis: 3}}
	s.begin("Crowds where the axes have one value.", description{kinds: []definition{{name: "point", fields: point}}})
	s.gives(packet{crowds: "u8:1 u16:9 u16:9 g0:0"}, "crowd x=3 z=-3 count=1")
	wide := []field{{name: "x", typ: floatType, lo: -2, hi: 20.1, step: 1, axis: 1}, {name: "z", typ: floatType, lo: -30, hi: 1, step: 1, axis: 3}}
	s.begin("Their bounds are those of all kinds together, unrounded.", description{kinds: []definition{basic.kinds[0], {name: "wide", fields: wide}}})
	s.gives(packet{crowds: "u8:2 u16:0 u16:0 g0:0 u16:65535 u16:65535 g0:0"}, "crowd x=-8 z=-30 count=1", "crowd x=20.100000381469727 z=8 count=1")
}
