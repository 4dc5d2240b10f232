package transcript

import (
	"math"
	"strings"
)

func greets(change func(g *greeting)) packet {
	g := usualGreeting
	change(&g)
	return packet{header: g.String()}
}

func writeStream(s *script) {
	writeGreetings(s)
	writeBases(s)
	writeFraming(s)
	writeRestarts(s)
}

func writeGreetings(s *script) {
	const badGreeting, disorder = "its greeting is out of range", "its greeting is out of order"
	s.fresh("Before there is a stream.", basic)
	s.greeting = greeting{}
	s.step("up")
	s.step("input 1", "refused")
	s.refuses("A base.", stale, packet{})
	s.rawRefuses("A further packet.", stale, s.further(0, ""))
	s.rawRefuses("No bytes.", endsEarly, "")
	first := s.build(greets(func(*greeting) {}))
	for _, version := range []string{"0", "3", "10"} {
		s.rawRefuses("Version "+version+".", "packet format", strings.Replace(first, "u4:2", "u4:"+version, 1))
	}
	s.rawRefuses("The tag of another seq.", badGreeting, strings.Replace(first, "u6:1", "u6:2", 1))
	s.refuses("Seq 0.", badGreeting, greets(func(g *greeting) { g.seq = 0 }))
	s.refuses("Tick 0.", badGreeting, greets(func(g *greeting) { g.tick = 0 }))
	s.refuses("Too short an interval.", badGreeting, greets(func(g *greeting) { g.interval = 999_999 }))
	s.refuses("Too long an interval.", badGreeting, greets(func(g *greeting) { g.interval = 1_000_000_001 }))
	s.comment("The extremes that are allowed.")
	s.gives(greets(func(g *greeting) { g.interval, g.history, g.limit, g.tick = 1_000_000, 0, 0, 1 }))
	s.gives(greets(func(g *greeting) { *g = greeting{8, 8, 63, 1_000_000_000, 2047, 65535, 1<<40 - 1} }))
	s.greeting.epoch = 8
	s.acks("g2:62 u62:0 0 g0:0 0 0")

	s.fresh("A stream's later greetings.", basic)
	s.greeting = usualGreeting
	s.gives(greets(func(g *greeting) { g.seq = 2 }))
	s.comment("There is a stream, but no schema yet.")
	s.step("input 1", "refused")
	s.step("call note 1", "refused")
	s.step(`upload photo 1 "a"`, "refused")
	later := func(change func(g *greeting)) packet {
		return greets(func(g *greeting) { g.seq, g.tick = 4, 104; change(g) })
	}
	s.refuses("The same seq.", stale, later(func(g *greeting) { g.seq = 2 }))
	s.refuses("An earlier seq.", stale, later(func(g *greeting) { g.seq = 1 }))
	s.refuses("The same tick.", disorder, later(func(g *greeting) { g.tick = 100 }))
	s.refuses("An earlier epoch.", stale, later(func(g *greeting) { g.epoch-- }))
	s.refuses("Another session.", disorder, later(func(g *greeting) { g.session++ }))
	s.refuses("Another interval.", disorder, later(func(g *greeting) { g.interval++ }))
	s.refuses("Another history.", disorder, later(func(g *greeting) { g.history++ }))
	s.refuses("Another limit.", disorder, later(func(g *greeting) { g.limit++ }))
	s.gives(later(func(*greeting) {}))
	s.acks("g2:3 010 0 g0:0 0 0")
	s.refuses("A base of 0.", "never applied", packet{older: 4, skip: 200})
	s.gives(packet{})
	s.refuses("A greeting after a base.", disorder, later(func(g *greeting) { g.seq, g.tick = 9, 200 }))

	s.fresh("Epochs are compared mod 2^32.", basic)
	epoch := func(epoch uint32) packet {
		return greets(func(g *greeting) { g.epoch, g.tick = epoch, 1+uint64(epoch) })
	}
	s.gives(epoch(math.MaxUint32))
	s.gives(epoch(0))
	s.refuses("One behind.", stale, epoch(math.MaxUint32))
	s.refuses("2^31 ahead.", stale, epoch(1<<31))
	s.gives(epoch(1<<31 - 1))
	s.greeting.epoch = 1<<31 - 1
	s.acks("g2:0 0 g0:0 0 0")
}

func writeBases(s *script) {
	const unapplied, disorder = "never applied", "its tick is out of order"
	s.begin("Bases.", basic)
	s.acksPart(report(1, []int{0, 0}, map[int]int{0: 1, 1: 0, 2: 0, 3: 0, 4: 0}))
	s.gives(packet{lost: 1, skip: 5})
	s.refuses("The newest seq again.", stale, packet{lost: -1, older: 2, skip: 9})
	s.refuses("An earlier seq.", stale, packet{lost: -2, older: 2, skip: 9})
	s.refuses("A base that was lost.", unapplied, packet{older: 1, skip: 9})
	s.refuses("A base beyond the newest.", unapplied, packet{lost: 1, older: -1, skip: 9})
	s.refuses("The newest's tick again.", disorder, packet{older: 2, skip: 4})
	s.gives(packet{older: 2, skip: 5})
	s.acks("g2:2 10 0 g0:0 0 0")
	s.gives(packet{older: 1, skip: 1})
	s.refuses("A base before the newest's.", unapplied, packet{older: 4, skip: 9})
	s.refuses("64 ahead.", outOfRange, packet{lost: 63})
	s.refuses("A base 64 back.", outOfRange, packet{lost: 62, older: 1})
	s.comment("63 ahead.")
	s.gives(packet{lost: 62})
	s.acks("g2:62 u62:0 0 g0:0 0 0")
	s.comment("Further packets, from 63 before the newest to 63 after.")
	for _, ahead := range []int64{0, 0, -63, 63} {
		s.rawGives(s.further(ahead, ""))
	}
	s.rawRefuses("64 after.", stale, s.further(64, ""))
	s.rawRefuses("64 before.", stale, s.further(-64, ""))
	s.rawRefuses("The client's own direction.", stale, s.further(1<<19, ""))
	s.acks("g2:62 u62:0 0 g0:0 0 0")
	last := func(tick uint64) packet {
		return packet{header: start(7, s.seq()+1) + f("0 g2:0 g0:%d", tick-s.tick()-1)}
	}
	s.refuses("Tick 2^40.", disorder, last(1<<40))
	s.refuses("A tick that would wrap 64 bits.", outOfRange, last(s.tick()-1))
	s.gives(last(1<<40 - 1))

	g := usualGreeting
	for (g.epoch*648055+3)%(1<<20) != 0 {
		g.epoch++
	}
	s.beginWith("The tag wraps at seq 3.", basic, g)
	s.do("up")
	for range 3 {
		s.rawGives(s.further(2, ""))
		s.gives(packet{})
		s.rawGives(s.further(-2, ""))
		s.acksPart("")
	}

	s.begin("Times of arrival.", basic)
	s.do("up")
	s.do("clock 65530")
	s.comment("That of the newest packet is not known.")
	s.acks("g2:0 0 g0:0 0 0")
	s.gives(packet{})
	s.acks("g2:0 1 u16:65530 g4:0 g0:0 0 0")
	s.do("clock 65540")
	s.rawGives(s.further(0, ""))
	s.refuses("Neither a further packet nor a refused one counts.", unapplied, packet{older: 5})
	s.acks("g2:0 1 u16:65530 g4:10 g0:0 0 0")
	s.gives(packet{})
	for _, held := range []int{65535, 65536, -1} {
		s.do(f("clock %d", 65540+held))
		s.acks(f("g2:0 1 u16:4 g4:%d g0:0 0 0", min(max(held, 0), 65535)))
	}
}

func writeFraming(s *script) {
	s.begin("The end of a packet.", basic)
	next := s.build(keyed(dot(1, 36)))
	s.rawRefuses("A one in the padding.", leftOver, next+" 1")
	s.rawRefuses("A byte too many.", leftOver, "x:"+packed(next)+"00")
	for cut := packed(next); len(cut) > 2; {
		cut = cut[:len(cut)-2]
		s.rawRefuses("Cut short.", endsEarly, "x:"+cut)
	}
	s.rawRefuses("An Exp-Golomb code that never ends.", endsEarly, start(7, 2)+"0 g2:0 u64:0 u64:0")
	s.rawRefuses("One whose value is 2^64.", endsEarly, start(7, 2)+"0 g2:0 u64:0 1 u64:1 0 g4:0 g0:0 0 0")
	s.comment("None of those changed anything.")
	s.rawGives(next, "enter 1:0", "held 1:0 @101 near dot 1 0")
	s.comment("Extensions are skipped.")
	s.gives(packet{extensions: []string{"g4:0", "g4:3 101", "g4:130 u64:1 u64:2 11"}})
	s.rawGives(start(7, s.seq()) + "11 0" + list("g4:5 11111"))
	s.refuses("An extension that ends early.", endsEarly, packet{extensions: []string{"g4:200 u64:1"}})
	s.refuses("One that is too long.", outOfRange, packet{extensions: []string{"g4:524281"}})
	s.rawRefuses("65,536 bytes.", "over the packet limit", start(7, s.seq())+"11 0"+list("g4:524224 x:"+strings.Repeat("00", 65528)))
}

func writeRestarts(s *script) {
	s.begin("A stream that is resumed keeps its session.", basic)
	s.applies(packet{keyed: []string{followed(1), dot(1, 36)}, crowds: "u8:1 u16:0 u16:65535 g0:4", part: s.section(s.whole(control, "u8:1 u32:7"))})
	s.step("input 3")
	s.step("call ask 1")
	s.step(`upload photo 1 "a"`)
	s.do("up")
	s.gives(packet{part: s.section(s.whole(events, say(90, 0, 1)), s.whole(payloads, "g0:0 g0:2 u4:5"))}, "event @90 say 0:0 1", "download map 5", "tick 102 complete")
	s.greeting.epoch, s.greeting.tick = 8, 50
	s.refuses("A difference in its first packet.", outOfRange, packet{header: s.greeting.String(), diffs: []string{"g0:1 1 0 0 0"}})
	s.comment("A key may change its kind, and the status is ignored.")
	s.gives(packet{header: s.greeting.String(), status: "u16:1 g2:0 g2:9", keyed: []string{"g4:2 g0:0 0 u2:1 0 0 0 u4:3 0"}},
		"leave 1:0 disconnected", "leave 2:0 disconnected", "enter 2:0", `held 2:0 @50 near bag 3 [] ""`, "crowd none")
	s.rawRefuses("A packet of the old stream.", stale, start(7, 4)+"0 g2:0 g0:0 0 g4:0 g0:0 0 0")
	s.step("draw 50", `2:0 bag 3 [] ""`)
	s.step("input 4")
	s.acks("g2:0 0 g0:1 g12:1 s0:-1 s0:0 s7:-256 s0:-1 u4:4 1 1 u20:3 g0:1 g0:0 g0:2 1 u20:2 1 u20:0 1 u20:1 1 u20:0 1 u20:1 0 1 u5:18 u20:1 0")
	s.gives(packet{part: s.section(s.whole(events, say(1, 2, 2)), s.whole(calls, "g0:0 g0:0 u4:7 g8:0 g0:0"), s.whole(payloads, "x:6869"), s.whole(control, "u8:1 u32:8"))},
		"event @91 say 2:0 2", "reply 0:0 7", "download 3633523372", "tick 51 complete")

	s.comment("A new session ends all that is unfinished, and has no schema.")
	s.step("call ask 2")
	s.do("up")
	s.step("call ask 3")
	s.step(`upload photo 2 "b"`)
	s.gives(s.messages(payloads, "g0:0 g0:2 u4:6"), "download map 6", "tick 52 complete")
	g := usualGreeting
	g.epoch, g.session = 9, 9
	first := s.session(g, "x:"+s.saved)
	first.keyed = []string{dot(1, 32)}
	s.refuses("An entity in the packet that brings the schema.", "unknown kind", first)
	first.keyed = nil
	s.gives(first, "leave 2:0 disconnected", "reply unknown", "reply unsent", "download cancelled", "upload unknown", "upload unsent")
	s.gives(s.messages(events, say(5, 0, 3)), "event @5 say 0:0 3")
	s.comment("The inputs' numbers run on.")
	s.step("input 5")
	s.acks("g2:0 0 g0:1 g12:2 s0:-1 s0:0 s7:-256 s0:-1 u4:5 1 " + report(2, []int{0, 1}, map[int]int{0: 1, 1: 0, 2: 1, 3: 0, 4: 0}) + " 0")
}
