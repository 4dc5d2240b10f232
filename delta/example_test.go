package delta_test

import (
	"fmt"
	"slices"
	"time"

	"github.com/earshot-go/earshot/clientutils"
	"github.com/earshot-go/earshot/delta"
)

func ExampleBaseline() {
	server := delta.New[uint32](delta.Config{})
	var client clientutils.Mirror[uint32]
	var packet delta.Packet[uint32]

	for tick, visible := range [][]uint32{{1, 2, 3, 4}, {2, 3, 4}, {2, 3, 4, 5}} {
		server.Set(visible)
		server.Plan(&packet)
		if tick == 1 {
			continue // this packet is lost
		}
		if err := client.Apply(&packet); err != nil {
			fmt.Println(err)
		}
		if ack, ok := client.Ack(); ok {
			if err := server.Acknowledge(ack, 0); err != nil {
				fmt.Println(err)
			}
		}
		fmt.Println("entered", packet.Entered, "left", packet.Left, "holds", slices.Collect(client.All()))
	}
	// Output:
	// entered [1 2 3 4] left [] holds [1 2 3 4]
	// entered [5] left [1] holds [2 3 4 5]
}

func ExampleBaseline_Update() {
	server := delta.New[uint32](delta.Config{Policy: delta.Naive})
	var packet delta.Packet[uint32]
	server.Update([]uint32{7, 3, 5}, nil)
	server.Plan(&packet)

	server.Update([]uint32{9}, []uint32{3})
	server.Plan(&packet)
	fmt.Println(packet.Entered, packet.Left)
	// Output: [9] [3]
}

func ExampleBaseline_ShouldSend() {
	server := delta.New[uint32](delta.Config{StallAfter: time.Second, ProbeEvery: 2 * time.Second})
	var packet delta.Packet[uint32]
	for now := time.Duration(0); now < 6*time.Second; now += time.Second {
		if server.ShouldSend(now) { // the client never answers
			server.Plan(&packet)
			fmt.Println(now, server.Stalled(now))
		}
	}
	// Output:
	// 0s false
	// 1s false
	// 3s true
	// 5s true
}

func ExampleKeysThatFit() {
	server := delta.New[uint32](delta.Config{MaxKeys: delta.KeysThatFit(1200, uint32(100_000))})
	for id := range uint32(1000) {
		server.Update([]uint32{id * 100}, nil)
	}
	var packet delta.Packet[uint32]
	server.Plan(&packet)
	fmt.Println(len(packet.Entered), "sent,", server.Stats().Waiting, "waiting")
	// Output: 387 sent, 613 waiting
}

func ExampleAllocator() {
	var slots delta.Allocator
	old, _ := slots.Alloc()
	slots.Free(old)
	heir, _ := slots.Alloc()
	fmt.Println(old, slots.Live(old), heir, slots.Live(heir))
	// Output: 0:0 false 0:1 true
}

func ExampleAckWindow() {
	var window delta.AckWindow
	for _, seq := range []uint64{1, 2, 5, 4} {
		window.Observe(seq)
	}
	fmt.Println(window.AppendMissing(nil, 1))
	// Output: [3]
}
