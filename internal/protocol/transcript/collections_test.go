package transcript

// bag returns the whole entity 1:0, with the source of its collections.
func bag(owned bool, source string) packet {
	shape := "0 0"
	if owned {
		shape = "1 u5:9 0 g0:0"
	}
	return keyed("g4:1 g0:0 0 u2:1 " + shape + " 0 u4:0 " + source)
}

// edit has its added elements in the notation.
func edit(keep, removed int, added ...string) string {
	notation := f("g3:%d g0:%d g0:%d", keep, removed, len(added))
	for _, element := range added {
		notation += " " + element
	}
	return notation
}

// changed is one collection that has edits.
func changed(edits ...string) string { return " 1" + list(edits...) }

// item is a whole element of a bag, with no tag.
func item(id int) string { return f("u3:%d 0", id) }

func writeCollections(s *script) {
	writeEdits(s)
	writeSources(s)
	writeMaps(s)
}

func (s *script) holdsBag(p packet, how, values string) {
	s.t.Helper()
	s.gives(p, "change 1:0", f("held 1:0 @%d %s bag 0 %s", s.tick()+1, how, values))
}

func writeEdits(s *script) {
	const tooLong = "a collection is too long"
	items := func(edits ...string) packet { return diffs("g0:1 1 0 0 100" + changed(edits...)) }
	s.begin("Edits.", basic)
	s.gives(bag(false, "100"+changed(edit(0, 0, item(1), item(2), item(3)))), "enter 1:0", `held 1:0 @101 near bag 0 [{1 ""}{2 ""}{3 ""}] ""`)
	s.refuses("It keeps more than is left.", outOfRange, items(edit(2, 0), edit(2, 0)))
	s.refuses("It removes more than is left.", outOfRange, items(edit(1, 3)))
	s.refuses("The rest of the baseline makes it too long.", tooLong, items(edit(0, 0, item(4), item(5))))
	s.refuses("What is added makes it too long.", tooLong, items(edit(3, 0, item(4), item(5))))
	s.refuses("It adds more than the most.", outOfRange, items("g3:0 g0:0 g0:4000000000"))
	s.refuses("A code above its max.", outOfRange, items(edit(0, 0, item(6))))
	s.refuses("One in a changed element.", outOfRange, items(edit(0, 1, "1 u3:6 0")))
	s.refuses("An inner collection that is too long.", tooLong, items(edit(0, 1, "0"+changed(edit(0, 0, "x:61", "x:62"), edit(0, 0, "x:63", "x:64")))))
	s.holdsBag(items(edit(1, 0, "u3:4"+changed(edit(0, 0, "x:61", "x:00", "x:ff")))), "near", `[{1 ""}{4 "a\x00\xff"}{2 ""}{3 ""}] ""`)
	s.comment("An added element starts as a removed one, if there is one for it. A byte does not.")
	s.holdsBag(items(edit(0, 1), edit(0, 1, "0"+changed(edit(1, 1, "x:62")), item(5)), edit(1, 1, "1 u3:0 0")), "near", `[{4 "ab\xff"}{5 ""}{2 ""}{0 ""}] ""`)
	s.holdsBag(items(edit(0, 3, "1 u3:1 0", "0 0")), "near", `[{1 "ab\xff"}{5 ""}{0 ""}] ""`)
	s.comment("Edits that change nothing are no change.")
	s.gives(items(edit(0, 0), edit(1, 1, "1 u3:5 0")), `held 1:0 @105 near bag 0 [{1 "ab\xff"}{5 ""}{0 ""}] ""`)
	s.gives(items(), `held 1:0 @106 near bag 0 [{1 "ab\xff"}{5 ""}{0 ""}] ""`)
	s.holdsBag(items(edit(0, 3)), "near", `[] ""`)
}

func writeSources(s *script) {
	const unfit = "a transfer that does not fit"
	add := func(id int) string { return changed(edit(0, 0, item(id))) }
	older := func(n int, p packet) packet { p.older = n; return p }
	s.begin("The baseline is the base's, even for a whole entity.", basic)
	s.applies(bag(true, "100"+add(1)+changed(edit(0, 0, "x:61"))))
	s.holdsBag(older(1, bag(true, "0")), "near,owned", `[] ""`)
	s.holdsBag(older(1, bag(true, "100"+add(2)+"0")), "near,owned", `[{2 ""}{1 ""}] "a"`)
	s.comment("Behind: the newest sample's.")
	s.holdsBag(older(2, bag(true, "110")), "near,owned,behind", `[{2 ""}{1 ""}] "a"`)
	s.holdsBag(bag(true, "0"), "near,owned", `[{2 ""}{1 ""}] "a"`)
	s.comment("What a shape hides becomes empty, and stays so.")
	s.holdsBag(bag(false, "110"), "near,behind", `[{2 ""}{1 ""}] ""`)
	s.holdsBag(bag(true, "0"), "near,owned", `[{2 ""}{1 ""}] ""`)
	s.comment("A final state has collections. An entity that is not present has no newest ones.")
	s.gives(keyed("g4:1 g0:0 1 1 g0:0 0 1 u2:1 0 0 0 u4:0 100"+add(3)), "leave 1:0 destroyed")
	s.step("draw 108", `1:0 bag 0 [{3 ""}{2 ""}{1 ""}] ""`)
	s.gives(older(1, bag(false, "110")), "enter 1:0", `held 1:0 @109 near,behind bag 0 [] ""`)
	s.holdsBag(older(1, bag(false, "0")), "near", `[] ""`)

	s.begin("Transfers.", basic)
	s.applies(bag(false, "100"+add(1)))
	s.refuses("An empty slot.", unfit, bag(false, "111 u4:15"))
	both := bag(false, "111 u4:15")
	both.part = s.messages(transfers, "u4:15 0"+add(2), "u4:0 1"+add(3), "u4:1 0"+add(6), "u4:2 0"+add(1)+"u8:0").part
	s.refuses("A transfer counts from the next packet.", unfit, both)
	s.gives(packet{part: both.part})
	s.refuses("A transfer with a code above its max.", unfit, bag(false, "111 u4:1"))
	s.refuses("One with a byte left over.", unfit, bag(false, "111 u4:2"))
	s.holdsBag(bag(false, "111 u4:15"), "near,behind", `[{2 ""}{1 ""}] ""`)
	s.comment("It is read again each time, against that packet's baseline.")
	s.holdsBag(bag(false, "101 u4:15"+add(4)), "near", `[{4 ""}{2 ""}{2 ""}{1 ""}] ""`)
	s.refuses("And so may not fit.", unfit, bag(false, "111 u4:15"))
	s.holdsBag(diffs("g0:1 1 0 0 101 u4:0 0"), "near", `[{3 ""}] ""`)
	s.comment("A slot keeps its last transfer. A cancelled one is passed over.")
	s.sent[transfers]++
	s.gives(packet{part: s.section(cancelled(transfers, 4), s.whole(transfers, "u4:0 1 0"+changed(edit(0, 0, "x:7a"))))})
	s.holdsBag(bag(true, "101 u4:0 0 0"), "near,owned", `[] "z"`)
	s.comment("The slots outlast a stream.")
	s.greeting.epoch++
	resumed := bag(true, "111 u4:0")
	resumed.header = s.greeting.String()
	s.gives(resumed, "leave 1:0 disconnected", "enter 1:0", `held 1:0 @100 near,owned,behind bag 0 [] "z"`)
	s.ends("a transfer is empty", s.messages(transfers, ""))

	hidden := definition{name: "safe", fields: []field{{name: "gold", typ: bytesType, most: 1, access: groupOnly}}}
	s.begin("There is no source unless the shape shows a collection.", description{kinds: []definition{hidden}})
	s.gives(keyed("g4:1 g0:0 0 1 u5:17 0 0 100"+changed(edit(0, 0, "x:61"))), "enter 1:0", `held 1:0 @101 near,grouped safe "a"`)
	s.gives(keyed("g4:1 g0:0 0 0 0 0"), "change 1:0", `held 1:0 @102 near safe ""`)
}

func writeMaps(s *script) {
	keyedBy := func(name string, key field) field {
		return field{name: name, typ: mapType, most: 4, elem: []field{key, number("n")}}
	}
	s.begin("Maps, and elements with no fields.", description{kinds: []definition{{name: "maps", fields: []field{
		keyedBy("small", field{typ: intType, min: -2, max: 13}), keyedBy("large", field{typ: uint64Type}), keyedBy("named", field{typ: stringType, most: 3}),
		{name: "nothings", typ: listType, most: 3},
	}}}})
	s.comment("If a key is repeated, the last counts.")
	s.gives(keyed("g4:1 g0:0 0 0 0 0 100"+
		changed(edit(0, 0, "u4:12 u4:1", "u4:0 u4:2", "u4:12 u4:3", "u4:4 u4:4"))+
		changed(edit(0, 0, "u64:18446744073709551615 u4:1", "u64:18446744073709551614 u4:2"))+
		changed(edit(0, 0, "u2:2 x:c3a9 u4:1", "u2:0 u4:2", "u2:1 x:7a u4:3"))+
		changed(edit(0, 0, "", ""))),
		"enter 1:0", `held 1:0 @101 near maps [{-2 2}{2 4}{10 3}] [{18446744073709551614 2}{18446744073709551615 1}] [{"" 2}{"z" 3}{"\xc3\xa9" 1}] [{}{}]`)
	s.comment("Edits count the entries as they were sent.")
	s.gives(diffs("g0:1 1 0 100"+changed(edit(2, 1))+changed(edit(0, 2))+changed(edit(0, 3))+"0"), "change 1:0", "held 1:0 @102 near maps [{-2 2}{2 4}{10 1}] [] [] [{}{}]")
}
