package transport_test

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"net/netip"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/replicate/transport"
	"github.com/earshot-go/earshot/replicate/transport/internal/frame"
	"github.com/earshot-go/earshot/replicate/transport/internal/testgame"
)

// pipes is a carrier in memory. Tests that use it run on a simulated clock, so they may
// assert times.
type pipes struct {
	reliable bool
	limit    int
	remote   netip.AddrPort
	gate     atomic.Pointer[transport.Gate]
	// drop loses the frames for which it is true. It is called from many goroutines.
	drop func(toServer bool, frame []byte) bool
	cut  atomic.Bool // frames are lost, and dials fail

	mu   sync.Mutex
	last func() // breaks the latest pipe
}

func pipesTo(g *testgame.Game, reliable bool) *pipes {
	p := &pipes{reliable: reliable, remote: netip.MustParseAddrPort("127.0.0.1:1")}
	p.gate.Store(g.Server.Gate())
	return p
}

// bothKinds runs a test on a simulated clock, for a reliable carrier and for datagrams.
func bothKinds(t *testing.T, test func(t *testing.T, reliable bool)) {
	for name, reliable := range map[string]bool{"reliable": true, "datagrams": false} {
		t.Run(name, func(t *testing.T) { synctest.Test(t, func(t *testing.T) { test(t, reliable) }) })
	}
}

func (p *pipes) dial(context.Context) (transport.Conn, error) {
	if p.cut.Load() {
		return transport.Conn{}, io.ErrClosedPipe
	}
	ticket, err := p.gate.Load().Admit(p.remote)
	if err != nil {
		return transport.Conn{}, err
	}
	client, server := p.pair()
	go ticket.Serve(server)
	return client, nil
}

// pair returns the two ends of a pipe.
func (p *pipes) pair() (client, server transport.Conn) {
	up, down := make(chan []byte, 512), make(chan []byte, 512)
	broken, breakIt := context.WithCancel(context.Background())
	p.mu.Lock()
	defer p.mu.Unlock()
	p.last = breakIt
	return p.end(broken, breakIt, down, up, true), p.end(broken, breakIt, up, down, false)
}

func (p *pipes) breakLast() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.last != nil {
		p.last()
	}
}

func (p *pipes) end(broken context.Context, breakIt func(), in, out chan []byte, toServer bool) transport.Conn {
	closed, closeIt := context.WithCancel(broken)
	return transport.Conn{
		Read: func() ([]byte, error) {
			select {
			case b := <-in:
				return b, nil
			case <-closed.Done():
			}
			if len(in) > 0 {
				return <-in, nil
			}
			return nil, io.EOF
		},
		Write: func(b []byte) error {
			if p.cut.Load() || p.drop != nil && p.drop(toServer, b) {
				return nil
			}
			select {
			case out <- bytes.Clone(b):
				return nil
			case <-closed.Done():
				return io.ErrClosedPipe
			}
		},
		Close: func(transport.Reason) {
			closeIt()
			if p.reliable && !p.cut.Load() {
				breakIt()
			}
		},
		Carrier: "pipe", Remote: p.remote, FrameLimit: cmp.Or(p.limit, 1400), Overhead: 30, Reliable: p.reliable,
	}
}

// raw is one end of a connection, whose frames a test writes and reads.
type raw struct {
	t      *testing.T
	conn   transport.Conn
	step   func()
	frames chan []byte
}

func newRaw(t *testing.T, conn transport.Conn, step func()) *raw {
	r := &raw{t, conn, step, make(chan []byte, 1<<14)}
	go func() {
		for b, err := conn.Read(); err == nil; b, err = conn.Read() {
			r.frames <- bytes.Clone(b)
		}
	}()
	t.Cleanup(func() { conn.Close(transport.Quit) })
	return r
}

// connect returns a client that sends only what it is told to.
func connect(t *testing.T, g *testgame.Game, p *pipes) *raw {
	conn, err := p.dial(t.Context())
	require.NoError(t, err)
	return newRaw(t, conn, g.Step)
}

func (r *raw) send(f frame.Frame) { require.NoError(r.t, r.conn.Write(f.Append(nil))) }

// next steps until a frame comes that is wanted, and passes over the others.
func (r *raw) next(wanted func([]byte) bool) []byte {
	r.t.Helper()
	for range 60 * testgame.TickRate {
		for len(r.frames) > 0 {
			if b := <-r.frames; wanted(b) {
				return b
			}
		}
		r.step()
	}
	require.Fail(r.t, "no frame came")
	return nil
}

// ask sends a frame, and returns the Welcome or the Close that answers it.
func (r *raw) ask(f frame.Frame) frame.Frame {
	r.t.Helper()
	r.send(f)
	return r.answer()
}

func (r *raw) answer() frame.Frame {
	r.t.Helper()
	answer, err := frame.Parse(r.next(func(b []byte) bool { return frame.Type(b[0]) == frame.Welcome || frame.Type(b[0]) == frame.Close }))
	require.NoError(r.t, err)
	return answer
}

// seat asks for a seat, and returns its secret without acknowledging it.
func (r *raw) seat(f frame.Frame) frame.Secret {
	r.t.Helper()
	answer := r.ask(f)
	require.Equal(r.t, frame.Welcome, answer.Type, "reason %v", transport.Reason(answer.Reason))
	return answer.Secret
}

func (r *raw) acknowledge() {
	r.send(frame.Frame{Type: frame.Pong})
	r.step()
	r.step()
}

func (r *raw) refused(f frame.Frame, reason transport.Reason) {
	r.t.Helper()
	answer := r.ask(f)
	require.Equal(r.t, frame.Close, answer.Type)
	require.Equal(r.t, reason, transport.Reason(answer.Reason))
}

func join(token string) frame.Frame {
	return frame.Frame{Type: frame.Join, Formats: 0b11, Body: []byte(token)}
}

func resume(attempt uint32, secret frame.Secret) frame.Frame {
	return frame.Frame{Type: frame.Resume, Attempt: attempt, Secret: secret}
}
