package transcript

import "strings"

func writeMessages(s *script) {
	writeNotices(s)
	writeReplies(s)
	writePayloads(s)
	writeFaults(s)
}

func writeNotices(s *script) {
	s.begin("Notices.", basic)
	s.comment("Unknown ones, a cancelled one, another stream's, and a cancel of nothing.")
	s.sent[control]++
	s.gives(packet{part: s.section(cancelled(control, 1), s.whole(control, "u8:3"), s.whole(control, "x:ffffffff"), s.whole(control, "u8:1 u32:8"), s.whole(control, "u8:2 u32:1"))})
	s.comment("The one that named the next stream counts once that begins.")
	s.greeting.epoch++
	s.gives(packet{header: s.greeting.String()}, "tick 100 complete")
	s.comment("Only the latest counts.")
	s.gives(s.messages(control, "u8:1 u32:7"))
	s.rawGives(s.further(0, s.messages(control, "u8:1 u32:8").part), "tick 101 complete")

	s.begin("Reliable events' ticks add up. They may be of the other sort.", basic)
	s.gives(s.messages(events, say(90, 0, 1), say(0, 5, 2), "g0:1 g0:3 u4:3", say(1<<40, 0, 4)),
		"event @90 say 0:0 1", "event @90 say 0:0 2", "event @93 ping 3", "event @1099511627869 say 0:0 4")
}

func writeReplies(s *script) {
	s.begin("Replies.", basic)
	for _, call := range []string{"ask 1", "note 2", "ask 3", "ask 4", "ask 5", "ask 6"} {
		s.step("call " + call)
	}
	s.step("call ask 10", "refused")
	s.do("up")
	s.comment("They come in any order. The rest of one that is not awaited is ignored.")
	s.gives(s.messages(calls, "g0:0 g0:2 u4:9 g8:0 g0:0", "g0:0 g0:1 x:ffffff", "g0:1 g0:2", "g0:0 g0:1099511627776", "g0:1 g0:0 n:no"), "reply 0:0 9", `reply refused "no"`)
	s.gives(s.messages(calls, "g0:1 g0:3 n:", "g0:1 g0:4 u8:255 x:"+strings.Repeat("61", 255)), `reply refused ""`, `reply refused "`+strings.Repeat("a", 255)+`"`)
	s.comment("One reason says that the outcome is unknown.")
	s.gives(s.messages(calls, f("g0:1 g0:5 u8:15 x:%x", "outcome unknown")), "reply unknown")
}

func writePayloads(s *script) {
	s.begin("Downloads that are cancelled, by either end.", basic)
	s.do("up")
	s.step("decline")
	s.gives(s.messages(payloads, "g0:0 g0:100000 u4:1"), "download map 1")
	s.sent[payloads]++
	s.gives(polled(payloads, 3, cancelled(payloads, 1)), "download cancelled")
	s.gives(polled(payloads, 4, s.whole(payloads, "g0:0 g0:2 u4:2")), "download map 2")
	s.do("up")
	s.step("decline", "download cancelled")
	s.step("decline")
	s.acksPart(sends(1, 1, fragment(control, 0, 0, true, "u8:2 u32:3")))
	s.comment("Its bytes are still taken.")
	s.gives(s.messages(payloads, "x:6869", "g0:0 g0:0 u4:3", ""), "download map 3", "download 0")

	header := func(message, size int) string {
		return fragment(payloads, message, 0, true, f("g0:1 g0:%d u4:1", size))
	}
	s.begin("Uploads.", basic)
	s.do("up")
	s.step("upload photo 1 "+quote(strings.Repeat("a", 501)), "refused")
	s.step(`upload photo 1 "a"`)
	s.step("withdraw", "upload cancelled")
	s.step(`upload photo 1 ""`)
	s.step(`upload photo 1 "b"`)
	s.acksPart(sends(16, 1, header(0, 1), "1 1", following(header(2, 0)), "1 0 g6:0 1 g4:0", following(header(4, 1)), "1 0 g6:0 1 g4:1 x:62"))
	s.comment("A notice that names a header does nothing.")
	s.gives(s.messages(control, "u8:2 u32:2", "u8:2 u32:5"), "upload cancelled")
	s.do("up")
	s.comment("A cancelled fragment that is lost goes again, and the bytes do not.")
	s.gives(packet{part: report(2, nil, map[int]int{payloads: 3})})
	s.acksPart(sends(16, 3, fragment(payloads, 3, 0, true, ""), following(header(4, 1)), "1 1"))
	s.gives(packet{part: report(3, []int{0, 0}, map[int]int{payloads: 6})}, "upload done")
	s.step("withdraw")
	s.comment("Bytes count as cancelled if the packet that reports them taken also has the notice.")
	s.step(`upload photo 1 "c"`)
	s.do("up")
	s.gives(packet{part: "1 u20:4 g0:0 0000 1 u20:8" + s.messages(control, "u8:2 u32:7").part[1:]}, "upload cancelled")
	s.do("up")
}

func writeFaults(s *script) {
	const badPayload = "too large, or going the wrong way"
	for _, c := range []struct {
		title, words string
		stream       int
		message      string
	}{
		{"An empty notice", "is empty", control, ""},
		{"A short notice", "wrong length", control, "u8:1 u24:7"},
		{"A long notice", "wrong length", control, "u8:2 u40:1"},
		{"A second schema", "second schema", control, "u8:0 x:" + saved(basic)},
		{"An empty event", endsEarly, events, ""},
		{"Event 2 of 2", "unknown kind", events, "g0:2 g0:0"},
		{"An event more than 2^40 ticks later", outOfRange, events, say(1<<40+1, 0, 1)},
		{"An event with a code above its max", outOfRange, events, say(0, 0, 10)},
		{"An event that names index 2^24", outOfRange, events, say(0, 1<<24, 1)},
		{"An event that names generation 65,536", outOfRange, events, "g0:0 g0:0 u4:1 g8:1 g0:65536"},
		{"An event with a one in its padding", leftOver, events, "g0:1 g0:1 u4:1 01"},
		{"An event with a byte left over", leftOver, events, say(0, 0, 1) + " u8:0"},
		{"An empty reply", endsEarly, calls, ""},
		{"A reply of a third sort", "unknown kind", calls, "g0:2 g0:5"},
		{"A reply to a call beyond 2^40", outOfRange, calls, "g0:0 g0:1099511627777"},
		{"A reply with a code above its max", outOfRange, calls, "g0:0 g0:0 u4:10 g8:0 g0:0"},
		{"A reason that ends early", "ends inside", calls, "g0:1 g0:0 u8:3 x:61"},
		{"A reason with a byte left over", leftOver, calls, "g0:1 g0:0 n:no u8:0"},
		{"Payload 2 of 2", "unknown kind", payloads, "g0:2 g0:0"},
		{"An upload that comes down", badPayload, payloads, "g0:1 g0:1 u4:1"},
		{"A download that is too large", badPayload, payloads, "g0:0 g0:100001 u4:1"},
		{"A header with a byte left over", leftOver, payloads, "g0:0 g0:1 u4:1 u8:0"},
	} {
		s.begin(c.title+" ends the session.", basic)
		if c.stream == calls {
			s.step("call ask 1")
			s.do("up")
		}
		s.ends(c.words, s.messages(c.stream, c.message))
		s.step("up")
	}
	s.begin("So does a header that is cancelled.", basic)
	s.ends(endsEarly, polled(payloads, 2, cancelled(payloads, 0)))
	for _, data := range []string{"x:61", "x:616263"} {
		s.begin("So do bytes that are not as many as announced.", basic)
		s.ends("size announced", s.messages(payloads, "g0:0 g0:2 u4:1", data), "download map 1", "download cancelled")
	}

	s.begin("The rest of that packet is reported, but no more of its messages.", basic)
	s.applies(keyed(dot(1, 32)))
	s.step("call ask 1")
	s.do("up")
	s.ends("unknown kind", packet{
		keyed: []string{destroyed(1), dot(1, 32)}, events: []string{"g0:1 g0:0 u4:1"},
		part: s.section(s.whole(events, say(1, 0, 2)), s.whole(events, "g0:2 g0:0"), s.whole(events, say(1, 0, 3)), s.whole(calls, "g0:1 g0:0 n:no")),
	}, "enter 2:0", "event @102 ping 1", "event @1 say 0:0 2", "leave 1:0 destroyed")
	s.refuses("A later packet.", "unknown kind", packet{})
	s.rawRefuses("A further one.", "unknown kind", s.further(0, ""))
	s.greeting.epoch++
	s.refuses("A new stream of the same session.", "unknown kind", packet{header: s.greeting.String()})
	s.step("up")
	s.greeting.session++
	s.gives(s.session(s.greeting, "x:"+s.saved), "leave 2:0 disconnected", "reply unknown")
	s.acksPart(report(1, []int{0, 0}, map[int]int{0: 1, 1: 0, 2: 0, 3: 0, 4: 0}))
}
