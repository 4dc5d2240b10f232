package client_test

import (
	"context"
	"net"
	"net/netip"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/examples/cluster/client"
	"github.com/earshot-go/earshot/examples/cluster/internal/testbed"
	"github.com/earshot-go/earshot/examples/cluster/link"
	"github.com/earshot-go/earshot/examples/cluster/world"
	"github.com/earshot-go/earshot/field"
	"github.com/earshot-go/earshot/replicate"
)

var layout = testbed.Must(world.NewLayout("w", 64, 1))

// serve stands in for a gateway that holds one entity. It answers a session's first
// report with junk and one true packet, and then says nothing more.
func serve(t *testing.T, layout world.Layout, e world.Entity) netip.AddrPort {
	socket := testbed.Must(net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)}))
	t.Cleanup(func() { _ = socket.Close() })
	schema, kind := world.NewSchema(layout)
	server := testbed.Must(replicate.NewServer(schema, replicate.Config{}))
	testbed.Must(kind.Spawn(server, e))
	viewer := testbed.Must(server.AddViewer(replicate.ViewerConfig{}))
	require.NoError(t, viewer.SetEye(field.Point{}))
	server.Tick(0)
	packet := testbed.Must(viewer.AppendPacket(nil))
	go func() {
		for buffer := make([]byte, link.MaxSize); ; {
			n, from, err := socket.ReadFromUDPAddrPort(buffer)
			if err != nil {
				return
			}
			if r, err := link.Decode(buffer[:n]); err == nil && len(r.Ack) == 0 {
				_, _ = socket.WriteToUDPAddrPort([]byte("junk"), from)
				_, _ = socket.WriteToUDPAddrPort(packet, from)
			}
		}
	}()
	return socket.LocalAddr().(*net.UDPAddr).AddrPort()
}

func TestASilentGatewayIsLeftForTheNext(t *testing.T) {
	entered := make(chan world.Entity, 1000)
	a, b := world.Entity{X: 1}, world.Entity{X: 2}
	c := testbed.Must(client.New(client.Config{
		Layout: layout, Gateways: []netip.AddrPort{serve(t, layout, a), serve(t, layout, b)}, Patience: time.Millisecond,
		Handlers: replicate.Handlers[world.Entity]{Enter: func(_ replicate.Key, e world.Entity) { entered <- e }},
	}))
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan error, 1)
	go func() { done <- c.Run(ctx) }()
	seen := map[world.Entity]bool{}
	testbed.Await(t, "it has used both", func() bool {
		for range len(entered) {
			seen[<-entered] = true
		}
		require.LessOrEqual(t, len(c.AppendEntities(nil)), 1)
		return seen[a] && seen[b]
	})
	cancel()
	require.NoError(t, <-done)
	require.GreaterOrEqual(t, c.Stats().Joins, uint64(2))
	require.Positive(t, c.Stats().Malformed)
}

func TestMistakesAreReported(t *testing.T) {
	_, err := client.New(client.Config{Layout: layout})
	require.Error(t, err)

	larger := testbed.Must(world.NewLayout("w", 128, 1))
	c := testbed.Must(client.New(client.Config{Layout: layout, Gateways: []netip.AddrPort{serve(t, larger, world.Entity{})}}))
	require.ErrorContains(t, c.Look(64, 0), "outside")
	ctx, cancel := context.WithTimeout(t.Context(), testbed.Patience)
	defer cancel()
	require.ErrorIs(t, c.Run(ctx), replicate.ErrSchema)
}
