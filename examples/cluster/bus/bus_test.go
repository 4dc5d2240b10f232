package bus_test

import (
	"errors"
	"fmt"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/examples/cluster/bus"
	"github.com/earshot-go/earshot/examples/cluster/internal/broker"
	"github.com/earshot-go/earshot/examples/cluster/internal/testbed"
)

type dialer func(network, address string) (net.Conn, error)

func (d dialer) Dial(network, address string) (net.Conn, error) { return d(network, address) }

func TestAnIncompleteURLDialsNothing(t *testing.T) {
	refuse := dialer(func(_, address string) (net.Conn, error) {
		t.Errorf("it would have dialled %s", address)
		return nil, errors.New("not dialled")
	})
	for _, urls := range []string{"", " ", ",", "nats://", ":1", "127.0.0.1", "nats://127.0.0.1:", "127.0.0.1:1,", "nats://%"} {
		_, err := bus.Connect(urls, t.Logf, nats.SetCustomDialer(refuse), nats.SkipHostLookup())
		require.ErrorIs(t, err, bus.ErrURL, "%q", urls)
	}
	require.NoError(t, bus.CheckURLs("nats://user:secret@127.0.0.1:1, 127.0.0.1:2"))
}

func TestAnOutageBuffersNothingAndKeepsSubscriptions(t *testing.T) {
	server := testbed.Server(t, broker.Config{})
	var down atomic.Bool
	nc := testbed.Connect(t, server.ClientURL(), nats.SetCustomDialer(dialer(func(network, address string) (net.Conn, error) {
		if down.Load() {
			return nil, errors.New("the link is down")
		}
		return net.Dial(network, address)
	})))
	down.Store(true)
	require.NoError(t, server.DisconnectClientByID(testbed.Must(nc.GetClientID())))
	testbed.Await(t, "it notices", func() bool { return !nc.Up() })
	sub, err := nc.SubscribeSync("news")
	require.NoError(t, err)
	require.ErrorIs(t, nc.Publish("news", []byte("old")), nats.ErrReconnectBufExceeded)
	require.NoError(t, nc.Err())

	down.Store(false)
	testbed.Await(t, "it is back", nc.Up)
	require.NoError(t, nc.Publish("news", []byte("new")))
	require.Equal(t, "new", string(testbed.Must(sub.NextMsg(testbed.Patience)).Data))
	nc.Close()
	require.ErrorIs(t, nc.Err(), nats.ErrConnectionClosed)
}

// gated is a connection that reads nothing while its gate is locked.
type gated struct {
	net.Conn
	gate *sync.RWMutex
}

func (g gated) Read(p []byte) (int, error) {
	n, err := g.Conn.Read(p)
	g.gate.RLock()
	defer g.gate.RUnlock()
	return n, err
}

// Either limit cuts it off, long before the other. docs/scaling.md gives their defaults.
func TestASlowConsumerThatIsCutOffComesBack(t *testing.T) {
	defaults := testbed.Must(testbed.Server(t, broker.Config{}).Varz(nil))
	require.Equal(t, 10*time.Second, defaults.WriteDeadline)
	require.EqualValues(t, 64<<20, defaults.MaxPending)

	stall(t, server.SlowConsumerPendingBytes, func(o *server.Options) { o.MaxPending, o.WriteDeadline = 1<<20, time.Hour })
	stall(t, server.SlowConsumerWriteDeadline, func(o *server.Options) { o.MaxPending, o.WriteDeadline = 1<<40, time.Second/2 })
}

func stall(t *testing.T, why server.ClosedState, adjust func(*server.Options)) {
	closed := &server.ConnzOptions{State: server.ConnClosed}
	server := testbed.Server(t, broker.Config{MaxPayload: 1 << 18, Adjust: adjust})
	var gate sync.RWMutex
	slow := testbed.Connect(t, server.ClientURL(), nats.SetCustomDialer(dialer(func(network, address string) (net.Conn, error) {
		conn, err := net.Dial(network, address)
		return gated{conn, &gate}, err
	})))
	inbox := make(chan *nats.Msg, 4)
	testbed.Must(slow.ChanSubscribe("news", inbox))
	testbed.Flush(t, slow)

	fast := testbed.Connect(t, server.ClientURL())
	func() {
		gate.Lock()
		defer gate.Unlock()
		testbed.Await(t, "the server gives up", func() bool {
			for range 8 {
				_ = fast.Publish("news", make([]byte, 1<<18))
			}
			return server.NumSlowConsumers() > 0
		})
	}()
	testbed.Await(t, "it reconnects", func() bool { return slow.Recoveries() > 0 })
	testbed.Await(t, "the server says why", func() bool { return testbed.Must(server.Connz(closed)).NumConns > 0 })
	require.Equal(t, why.String(), testbed.Must(server.Connz(closed)).Conns[0].Reason)
	testbed.Await(t, "it hears again", func() bool {
		_ = fast.Publish("news", []byte("again"))
		got := testbed.Drain(inbox)
		return len(got) > 0 && string(got[len(got)-1].Data) == "again"
	})
}

func TestAFatalErrorFromTheServerIsKept(t *testing.T) {
	server := testbed.Server(t, broker.Config{})
	nc := testbed.Connect(t, server.ClientURL())
	require.NoError(t, nc.Publish(strings.Repeat("x", 1<<13), nil))
	testbed.Await(t, "it closes", func() bool { return nc.Err() != nil })
	require.ErrorContains(t, nc.Err(), "control line")
	require.False(t, nc.Up())
}

func TestARefusedSubscriptionIsCountedAndShown(t *testing.T) {
	for want, adjust := range map[error]func(*server.Options){
		nats.ErrMaxSubscriptionsExceeded: func(o *server.Options) { o.MaxSubs = 1 },
		nats.ErrPermissionViolation: func(o *server.Options) {
			allowed := &server.Permissions{Subscribe: &server.SubjectPermission{Allow: []string{"first"}}}
			o.Users, o.NoAuthUser = []*server.User{{Username: "u", Permissions: allowed}}, "u"
		},
	} {
		lines := make(chan string, 10)
		url := testbed.Server(t, broker.Config{Adjust: adjust}).ClientURL()
		nc := testbed.Must(bus.Connect(url, func(format string, args ...any) { lines <- fmt.Sprintf(format, args...) }))
		defer nc.Close()
		testbed.Must(nc.SubscribeSync("first"))
		require.NoError(t, nc.Confirm())
		testbed.Must(nc.SubscribeSync("second"))
		testbed.Must(nc.SubscribeSync("third"))
		require.ErrorIs(t, nc.Confirm(), want)
		testbed.Await(t, "both are counted", func() bool { return nc.Refusals() == 2 })
		require.Contains(t, <-lines, "refused a subscription")
		require.True(t, nc.Up())
	}
}
