package main

func Example() {
	main()
	// Output:
	// cell 30 to viewers [0 1]: 1e 00 d0 e0 01 70 40
	// cell 40 to viewers [0 1 2]: 28 02 20 50 03 70 10 04 c0 e0
	// cell 41 to viewers [1 2]: 29 05 40 30
	// tick 0: packed 21 bytes, sent 52
	// cell 30 to viewers [0 1]: 1e 01 c0 40
	// cell 31 to viewers [0 1 2]: 1f 00 20 e0
	// cell 40 to viewers [0 1 2]: 28 02 70 50 03 c0 10
	// cell 41 to viewers [1 2]: 29 04 10 e0 05 90 30
	// tick 1: packed 22 bytes, sent 55
}
