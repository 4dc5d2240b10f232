package roster_test

import (
	"fmt"

	"github.com/earshot-go/earshot/roster"
)

func ExampleRoster() {
	room := roster.New[string](roster.Config{Capacity: 1, HoldSeats: true})
	admission := room.Admit("red")
	fmt.Println(admission.Kind, admission.Seat, admission.Fresh)

	fmt.Println(room.Depart("red").Kind)
	fmt.Println(room.Admit("blue").Kind)
	fmt.Println(room.Admit("red").Kind)
	// Output:
	// seated 0 true
	// held
	// full
	// resumed
}

func ExampleRoster_Disconnect() {
	room := roster.New[string](roster.Config{Capacity: 4})
	wifi := room.Admit("red").Ticket
	mobile := room.Admit("red").Ticket // before the first connection times out

	fmt.Println(room.Disconnect("red", wifi).Kind)
	fmt.Println(room.Disconnect("red", mobile).Kind)
	// Output:
	// superseded
	// freed
}

func ExampleCrew() {
	room := roster.New[int](roster.Config{Capacity: 3, Waitlist: true})
	crew := roster.NewCrew(room)
	const botRank = 1
	fmt.Println("bots in", crew.Fill(nil, 3, botRank, func(bot int) int { return -1 - bot }))

	fmt.Println(room.Admit(42).Kind)
	fmt.Println(room.Resolve(nil))
	fmt.Println("stand down", crew.Prune(nil))
	// Output:
	// bots in [0 1 2]
	// waitlisted
	// [{displaced -3 2} {promoted 42 2}]
	// stand down [2]
}

func ExampleSeatTable() {
	table := roster.NewSeatTable[string](1)
	fmt.Println(table.Seat("red"))
	fmt.Println(table.Seat("red"))
	fmt.Println(table.Seat("blue"))
	// Output:
	// 0 fresh
	// 0 existing
	// -1 refused
}

func ExampleRankedQueue() {
	var queue roster.RankedQueue[string]
	queue.Push("guest", 1)
	queue.Push("member", 0)
	fmt.Println(queue.Pop())
	// Output: member 0 true
}
