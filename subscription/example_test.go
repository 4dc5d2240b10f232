package subscription_test

import (
	"fmt"

	"github.com/earshot-go/earshot/subscription"
)

func ExampleGraph_Group() {
	subs := subscription.New[int](subscription.Config{MaxFollowed: 2})
	subs.Pair(1, 2)
	fmt.Println(subs.Group(2, 3), subs.AppendGroup(nil, 1))
	fmt.Println(subs.Group(3, 4), subs.AppendGroup(nil, 1))
	// Output:
	// linked [1 2 3]
	// over limit [1 2 3]
}

func ExampleGraph_Remove() {
	var subs subscription.Graph[string]
	subs.Pair("tank", "healer")
	subs.Subscribe("spectator", "tank")

	fmt.Println("left the party, tell", subs.LeaveGroup(nil, "tank"))
	fmt.Println("left the world, tell", subs.Remove(nil, "tank"))
	// Output:
	// left the party, tell [healer]
	// left the world, tell [spectator]
}

func ExampleAudience() {
	var subs subscription.Graph[int]
	subs.Subscribe(1, 2)
	subs.Subscribe(1, 9)

	var audience subscription.Audience[int]
	audience.Rebuild(&subs, 1, []int{5, 2})
	fmt.Println(audience.Entries(), audience.Added())
	// Output: [{2 either} {5 near} {9 subscribed}] 1
}
