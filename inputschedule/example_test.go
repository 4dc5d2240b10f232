package inputschedule_test

import (
	"fmt"

	"github.com/earshot-go/earshot/inputschedule"
)

func ExampleSchedule() {
	actions := inputschedule.New[string](inputschedule.Config{MaxLate: 2, MaxEarly: 30})

	const current = 100
	fmt.Println(actions.Submit(101, "jump", current))
	fmt.Println(actions.Submit(99, "reload", current))
	fmt.Println(actions.Submit(90, "wave", current), "by", actions.Stats().LastMargin)

	fmt.Println(actions.AppendDue(nil, 100), actions.AppendDue(nil, 101))
	// Output:
	// scheduled
	// late
	// tick closed by -10
	// [reload] [jump]
}

func ExampleHeld() {
	inputs := inputschedule.New[bool](inputschedule.Config{MaxEarly: 30})
	inputs.Submit(1, true, 0) // the input for tick 2 is lost
	inputs.Submit(3, true, 0)
	inputs.Submit(4, false, 0)

	fire := inputschedule.Held[bool]{Timeout: 30}
	for tick := uint64(1); tick <= 4; tick++ {
		down, wasDown := fire.AdvanceTo(inputs, tick)
		fmt.Println(tick, "down:", down, "pressed:", down && !wasDown)
	}
	// Output:
	// 1 down: true pressed: true
	// 2 down: true pressed: false
	// 3 down: true pressed: false
	// 4 down: false pressed: false
}
