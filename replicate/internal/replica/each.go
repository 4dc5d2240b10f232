package replica

// each calls f for 0 to n-1, even if some calls panic. The first panic carries on
// afterwards, with its own stack, and later ones are dropped. A packet is
// acknowledged whole, so a game's handler must not be able to cut it short.
func each(n int, f func(i int)) {
	next := 0
	rest := func() {
		for next < n {
			next++
			f(next - 1)
		}
	}
	defer func() {
		for next < n {
			dropPanic(rest)
		}
	}()
	rest()
}

func dropPanic(f func()) {
	defer func() { _ = recover() }()
	f()
}

// inTurn is each for a list of steps.
func inTurn(steps ...func()) { each(len(steps), func(i int) { steps[i]() }) }

// persist is each for a step that works through a queue, and so can be called again
// after a panic until it returns.
func persist(step func()) {
	done := false
	run := func() {
		step()
		done = true
	}
	defer func() {
		for !done {
			dropPanic(run)
		}
	}()
	run()
}
