package oneshot_test

import (
	"fmt"
	"time"

	"github.com/earshot-go/earshot/oneshot"
)

func ExamplePending() {
	pending := oneshot.New[int, string](oneshot.Config{Retry: time.Second, Attempts: 2})
	fmt.Println("send", pending.Declare(1, "welcome", 0))
	fmt.Println("send", pending.Declare(2, "refused", 0))

	pending.Confirm(1) // peer 1 answers; peer 2 never does
	for _, now := range []time.Duration{time.Second, 2 * time.Second} {
		resend, gaveUp := pending.AppendDue(nil, nil, true, now)
		fmt.Println(now, "resend", resend, "gave up", gaveUp)
	}
	// Output:
	// send welcome
	// send refused
	// 1s resend [{2 refused}] gave up []
	// 2s resend [] gave up [{2 refused}]
}
