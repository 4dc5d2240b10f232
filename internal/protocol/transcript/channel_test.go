package transcript

import (
	"encoding/hex"
	"hash/crc32"
	"slices"
	"strings"

	"github.com/stretchr/testify/assert"

	"github.com/earshot-go/earshot/wire"
)

func writeChannel(s *script) {
	writeParts(s)
	writeFragments(s)
	writeReports(s)
	writeSending(s)
	writeFilling(s)
	writeExactFits(s)
}

// polled is section for a poll of one stream.
func polled(stream, number int, fragments ...string) packet {
	return packet{part: "0" + list(fragments...) + f("1 u5:%d u20:%d", 1<<stream, number)}
}

func writeParts(s *script) {
	const tooLarge, unsent = "too large for its stream", "never sent"
	with := func(fragments ...string) packet { return packet{part: section(2, fragments...)} }
	s.fresh("Until the schema has arrived, only the control stream has a capacity.", basic)
	s.greeting = usualGreeting
	s.gives(packet{header: s.greeting.String()})
	s.refuses("An event.", tooLarge, with(cancelled(events, 0)))
	s.refuses("Beyond 2^20 + 1 bytes.", tooLarge, with(fragment(control, 0, 1<<20+1, false, "x:00")))
	s.gives(with(fragment(control, 0, 1<<20, false, "x:00")))
	s.refuses("An unreliable event.", "unknown kind", packet{events: []string{"g0:0 g0:0"}})

	s.begin("A stream that has no record has none afterwards either.", description{payloads: basic.payloads[1:]})
	for stream := calls; stream <= payloads; stream++ {
		s.refuses(f("Stream %d.", stream), tooLarge, with(cancelled(stream, 0)))
	}
	large := definition{name: "large", fields: []field{{name: "text", typ: stringType, most: 30}, {name: "list", typ: listType, most: 70_000, elem: []field{{name: "n", typ: intType, max: 511}}}}}
	s.begin("A record of 5 + 240 + 7 + 2 x 17 + 70,000 x 9 bits gives a capacity of 78,786 + 319.", description{events: []definition{large}})
	s.refuses("A byte more.", tooLarge, with(fragment(events, 0, 79_105, false, "x:00")))
	s.gives(with(fragment(events, 0, 79_104, false, "x:00")))

	s.begin("Parts that are refused.", basic)
	s.refuses("Fragments and no poll.", "no poll", packet{part: "0" + list(cancelled(events, 0)) + "0"})
	s.refuses("Fragments and a poll of no streams.", "no poll", packet{part: "0" + list(cancelled(events, 0)) + "1 u5:0 u20:2"})
	s.refuses("A first fragment that follows another.", "follows none", with("1 1"))
	s.refuses("Stream 5.", outOfRange, with(cancelled(5, 0)))
	s.refuses("An offset above 2^26.", outOfRange, with(fragment(events, 0, 1<<26+1, false, "")))
	s.refuses("A length above 65,535.", outOfRange, with("0 u3:2 u20:0 0 g6:0 0 g4:65536"))
	s.refuses("Bytes that end early.", "ends inside", with("0 u3:2 u20:0 0 g6:0 0 g4:100 x:00"))
	s.refuses("Beyond the least capacity, 65,536.", tooLarge, with(fragment(events, 0, 65536, false, "x:00")))
	s.refuses("Beyond a payload's, 100,000 + 1 + 319.", tooLarge, with(fragment(payloads, 0, 100_320, false, "x:00")))
	s.gives(with(fragment(events, 0, 65535, false, "x:00"), fragment(payloads, 0, 100_319, false, "x:00")))
	s.step("call note 1")
	s.refuses("A report of a section that has not been sent.", unsent, packet{part: report(1, nil, nil)})
	s.refuses("A report of a message that is queued, and not sent.", unsent, packet{part: report(0, nil, map[int]int{calls: 1})})
	s.do("up")
	s.refuses("Section 1 + 2^19 - 1.", unsent, packet{part: report(1<<19, nil, nil)})
	s.refuses("Nine runs.", outOfRange, packet{part: report(1, make([]int, 18), nil)})
	s.refuses("1,025 missing.", outOfRange, packet{part: report(1, []int{1025, 0}, nil)})
	s.refuses("1,025 arrived.", outOfRange, packet{part: report(1, []int{0, 1024}, nil)})
	s.comment("Section 1 - 2^19 is in the past, and settles nothing.")
	s.gives(packet{part: report(1<<19+1, slices.Repeat([]int{1024, 1023}, 8), nil)})
	s.comment("A poll of no streams is none.")
	s.gives(packet{part: "0 0 1 u5:0 u20:9"})
	s.acksPart("0 0 1 u5:2 u20:1")
}

func writeFragments(s *script) {
	number := 1
	begin := func(title string) { s.begin(title, basic); s.do("up"); number = 1 }
	// stores gives the next section, and requires the report that shows whether it arrived.
	stores := func(stream int, arrives bool, taken int, fragments []string, want ...string) {
		s.t.Helper()
		number++
		s.gives(polled(stream, number, fragments...), want...)
		ack := s.do("up")[0]
		var r wire.Reader
		r.Reset(must(hex.DecodeString(ack)))
		r.Bits(24 + 3 + 1 + 1 + 2 + 20)
		runs, missing := r.Golomb(0), r.Golomb(0)
		assert.Equal(s.t, arrives, missing == 0, "section %d", number)
		for range 2*runs - 1 {
			r.Golomb(0)
		}
		r.Bits(stream + 1)
		assert.EqualValues(s.t, taken, r.Bits(20), "section %d", number)
	}
	one := func(fragments ...string) []string { return fragments }
	piece := func(message, offset int, last bool, data string) string {
		return fragment(payloads, message, offset, last, "x:"+hex.EncodeToString([]byte(data)))
	}

	begin("Fragments may come in any order, overlap, or be empty.")
	stores(payloads, true, 0, one(piece(1, 4, false, "o"), piece(1, 2, false, "")))
	stores(payloads, true, 1, one(fragment(payloads, 0, 0, true, "g0:0 g0:6 u4:1")), "download map 1")
	s.comment("One that is last, and ends before a byte that has arrived, is dropped.")
	stores(payloads, false, 1, one(piece(1, 0, true, "hell")))
	stores(payloads, true, 1, one(piece(1, 6, true, ""), piece(1, 0, false, "hel")))
	s.comment("So is one beyond the known end. The rest of its section is still stored.")
	stores(payloads, false, 1, one(piece(1, 5, false, "!!"), piece(1, 2, false, "llo")))
	stores(payloads, true, 2, one(piece(1, 5, false, "!")), f("download %d", crc32.ChecksumIEEE([]byte("hello!"))))
	s.comment("One of a message that is taken does nothing.")
	stores(payloads, true, 2, one(piece(1, 9, true, "again"), cancelled(payloads, 0), piece(1<<19+2, 0, true, "")))

	begin("Messages are taken in order, and one that is whole or cancelled stays so.")
	event := func(message, n int) string { return fragment(events, message, 0, true, say(0, 0, n)) }
	stores(events, true, 0, one(event(1, 1), "1 1", "1 0 g6:0 0 g4:1 x:ff", event(1, 9), cancelled(events, 1), event(2, 9), cancelled(events, 3)))
	stores(events, true, 5, one(event(4, 4), event(0, 0)), "event @0 say 0:0 0", "event @0 say 0:0 1", "event @0 say 0:0 4")
	s.comment("The window is 1,024 messages.")
	stores(events, false, 5, one(cancelled(events, 5+1024)))
	stores(events, true, 5, one(cancelled(events, 5+1023)))
	s.comment("Untaken messages count against the capacity, each to its furthest byte.")
	stores(events, true, 5, one(fragment(events, 6, 60_000, false, "x:00"), fragment(events, 7, 5534, false, "x:00")))
	stores(events, false, 5, one(fragment(events, 8, 0, false, "x:00")))
	stores(events, true, 5, one(fragment(events, 7, 0, false, "x:00"), cancelled(events, 6), fragment(events, 8, 60_000, false, "x:00")))

	begin("A fragment may leap 65,536 + twice the bytes that have arrived.")
	stores(payloads, true, 0, one(piece(1, 0, false, "abc"), piece(1, 1, false, "bc")))
	stores(payloads, false, 0, one(piece(1, 65543, false, "d")))
	stores(payloads, true, 0, one(piece(1, 65542, false, "d")))
}

func writeReports(s *script) {
	arrives := func(number int) { s.gives(polled(events, number, cancelled(events, 9))) }
	none := map[int]int{events: 0}
	s.begin("The runs of a report.", basic)
	s.do("up")
	s.gives(polled(events, 3))
	s.gives(polled(calls, 2))
	s.acksPart(report(3, []int{2, 0}, map[int]int{calls: 0, events: 0}))
	s.acksPart("")
	s.comment("A section that comes late has still arrived.")
	arrives(2)
	s.acksPart(report(3, []int{1, 1}, none))
	s.comment("There are at most eight runs.")
	for number := 5; number <= 19; number += 2 {
		arrives(number)
	}
	s.acksPart(report(19, append([]int{0, 0}, slices.Repeat([]int{1, 0}, 7)...), none))
	s.comment("They reach back over 1,024 sections.")
	s.gives(polled(events, 19+1023))
	s.acksPart(report(1042, []int{1023, 0}, none))
	s.gives(polled(events, 1043))
	arrives(19)
	s.acksPart(report(1043, nil, none))
	arrives(20)
	s.acksPart(report(1043, []int{1023, 0}, none))
	s.comment("Sections' numbers wrap, and one 2^19 ahead is behind.")
	arrives(1043 + 1<<19)
	s.acksPart(report(1043, []int{1023, 0}, none))
	for _, number := range []int{1 << 19, 1<<20 - 1, 1, 0} {
		arrives(number)
	}
	s.acksPart(report(1, []int{0, 2}, none))
}

// note is the fragment that is all of that call.
func note(message, n int) string { return fragment(calls, message, 0, true, f("g0:0 g0:0 u4:%d", n)) }

// following returns a fragment as it is written after one of the message before.
func following(fragment string) string { return "1 " + strings.SplitN(fragment, " ", 4)[3] }

func sends(streams, number int, fragments ...string) string {
	return "0" + list(fragments...) + f("1 u5:%d u20:%d", streams, number)
}

func writeSending(s *script) {
	s.begin("What is lost is sent again, when a report says so.", basic)
	s.do("up")
	for n := range 3 {
		s.step(f("call note %d", n))
		s.acksPart(sends(2, n+1, note(n, n)))
	}
	s.acksPart(sends(2, 3))
	s.comment("The report settles sections 1 and 2, and its runs do not reach 1.")
	s.gives(packet{part: report(2, []int{0, 0}, map[int]int{calls: 0})})
	s.step("call note 3")
	s.acksPart(sends(2, 4, note(0, 0), note(3, 3)))
	s.gives(packet{part: report(2, nil, nil)})
	s.acksPart(sends(2, 4))
	s.comment("What is taken is not sent again. A lower count means nothing.")
	s.gives(packet{part: report(4, nil, map[int]int{calls: 2})})
	s.gives(packet{part: report(4, nil, map[int]int{calls: 1})})
	s.acksPart(sends(2, 5, note(2, 2), following(note(3, 3))))
	s.comment("One that has arrived is polled for until it is taken.")
	s.gives(packet{part: report(5, []int{0, 0}, nil)})
	s.acksPart(sends(2, 5))
	s.gives(packet{part: report(5, nil, map[int]int{calls: 4})})
	s.acksPart("")
}

func writeFilling(s *script) {
	g := usualGreeting
	g.limit = 40
	data := strings.Repeat("0123456789", 7)
	piece := func(from, to int) string {
		return fragment(payloads, 1, from, to == len(data), "x:"+hex.EncodeToString([]byte(data[from:to])))
	}
	s.beginWith("A message is cut to fill packets of 40 bytes.", basic, g)
	s.step("upload photo 1 " + quote(data))
	s.comment("There is room for the header, and not for 16 bytes.")
	s.acksPart("1 u20:1 g0:1 g0:0 g0:0 1 u20:1 1 u20:0 1 u20:0 1 u20:0 1 u20:0" + sends(16, 1, fragment(payloads, 0, 0, true, "g0:1 g0:70 u4:1"))[1:])
	s.acksPart(sends(16, 2, piece(0, 27)))
	s.acksPart(sends(16, 3, piece(27, 54)))
	s.acksPart(sends(16, 4, piece(54, 70)))
	s.comment("Lost ranges that meet are joined, and a call goes first.")
	s.gives(packet{part: report(4, []int{0, 0, 2, 0}, nil)})
	s.step("call note 1")
	s.acksPart(sends(18, 5, note(0, 1), piece(0, 21)))
	s.acksPart(sends(18, 6, piece(21, 48)))
	s.gives(packet{part: report(5, nil, map[int]int{calls: 1})})
	s.acksPart(sends(16, 7, piece(48, 54), piece(0, 16)))

	g.limit = 23
	s.beginWith("A report that does not fit is still owed.", basic, g)
	s.acksPart("")
	s.greeting.epoch, s.greeting.limit = 8, 24
	s.gives(packet{header: s.greeting.String()})
	s.acksPart(report(1, []int{0, 0}, map[int]int{0: 1, 1: 0, 2: 0, 3: 0, 4: 0}))
}

// writeExactFits tries each limit in a range, at each of the eight offsets that lost
// packets give, so that every rule for filling a packet meets its boundary.
func writeExactFits(s *script) {
	for limit := 12; limit <= 36; limit++ {
		for lost := range 8 {
			s.beginPlaying(f("A limit of %d bytes, after %d lost packets.", limit, lost), usualGreeting)
			s.greeting.epoch, s.greeting.limit = 8, limit
			s.applies(packet{header: s.greeting.String()})
			s.applies(packet{lost: lost, part: s.section()})
			s.step("upload photo 1 " + quote(strings.Repeat("a", 17)))
			for n := range 4 {
				if sent := s.do("up"); assert.Len(s.t, sent, 1) {
					assert.LessOrEqual(s.t, len(sent[0])/2, limit)
				}
				s.step(f("input %d", n))
			}
		}
	}
}
