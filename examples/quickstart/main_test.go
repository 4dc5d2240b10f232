package main

func Example() {
	main()
	// Output:
	// tick 0, to Ann: spawn [Ann lamp0 lamp1], despawn []
	// tick 0, to Bob: spawn [Bob lamp3 lamp4], despawn []
	// tick 1, to Ann: spawn [], despawn [lamp0]
	// tick 1, to Bob: spawn [], despawn [lamp4]
	// tick 2, to Ann: spawn [lamp2], despawn []
	// tick 2, to Bob: spawn [lamp2], despawn []
	// tick 3, to Ann: spawn [Bob], despawn [lamp1]
	// tick 3, to Bob: spawn [Ann], despawn []
	// tick 4, to Ann: spawn [lamp3], despawn []
	// tick 4, to Bob: spawn [], despawn [lamp3]
	// tick 5, to Ann: spawn [], despawn [Bob lamp2]
	// tick 5, to Bob: spawn [lamp1], despawn [Ann]
}
