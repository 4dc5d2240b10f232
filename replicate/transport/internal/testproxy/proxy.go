// Package testproxy stands between the module's test clients and their server, on
// loopback, and makes the path a poor one.
package testproxy

import (
	"bytes"
	"math/rand/v2"
	"net"
	"net/netip"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Path describes each direction.
type Path struct {
	Delay  time.Duration
	Jitter time.Duration // for datagrams, which it reorders
	Loss   float64       // for datagrams
}

// Proxy forwards UDP or TCP.
type Proxy struct {
	Addr net.Addr

	// Cut stops all traffic: datagrams are dropped, and streams are not read.
	Cut atomic.Bool
	// Deaf is Cut for what goes to the clients only.
	Deaf atomic.Bool
	// Tamper sends each datagram with altered copies before it, and again after it.
	Tamper atomic.Bool

	Dropped, Reordered, Altered atomic.Int64 // datagrams
	Up, Down                    atomic.Int64 // bytes that went to the server, and came from it

	path    Path
	server  string
	running sync.WaitGroup
	closed  atomic.Bool

	mu      sync.Mutex // guards the rest
	random  *rand.Rand
	sockets []net.Conn // towards the server, and for TCP towards the clients
	flows   map[netip.AddrPort]*flow
}

// flow is one client's datagrams.
type flow struct {
	upstream net.Conn
	up, down time.Time // when the latest in each direction is due
}

// New starts a proxy for a server on loopback, until the test ends.
func New(t testing.TB, server net.Addr, path Path) *Proxy {
	p := &Proxy{path: path, server: server.String(), random: rand.New(rand.NewPCG(1, 2)), flows: map[netip.AddrPort]*flow{}}
	var stop func() error
	if server.Network() == "udp" {
		socket, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
		require.NoError(t, err)
		require.NoError(t, socket.SetReadBuffer(4<<20))
		p.Addr, stop = socket.LocalAddr(), socket.Close
		p.running.Go(func() { p.serveUDP(socket) })
	} else {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		require.NoError(t, err)
		p.Addr, stop = listener.Addr(), listener.Close
		p.running.Go(func() { p.serveTCP(listener) })
	}
	t.Cleanup(func() {
		p.closed.Store(true)
		_ = stop()
		p.Rebind()
		p.running.Wait()
	})
	return p
}

// Rebind forgets every client, as a router may: streams break, and datagrams come to the
// server from new ports.
func (p *Proxy) Rebind() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, socket := range p.sockets {
		socket.Close()
	}
	p.sockets = nil
	clear(p.flows)
}

// dial connects to the server. The lock is held.
func (p *Proxy) dial(network string) (net.Conn, error) {
	if p.closed.Load() {
		return nil, net.ErrClosed
	}
	c, err := net.Dial(network, p.server)
	if err == nil {
		p.sockets = append(p.sockets, c)
	}
	return c, err
}

func (p *Proxy) serveUDP(socket *net.UDPConn) {
	buffer := make([]byte, 2048)
	for {
		n, client, err := socket.ReadFromUDPAddrPort(buffer)
		if err != nil {
			return
		}
		if f := p.flow(socket, client); f != nil && !p.Cut.Load() {
			p.forward(buffer[:n], &f.up, func(b []byte) {
				p.Up.Add(int64(len(b)))
				_, _ = f.upstream.Write(b)
			})
		}
	}
}

func (p *Proxy) flow(socket *net.UDPConn, client netip.AddrPort) *flow {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.flows[client] == nil {
		upstream, err := p.dial("udp")
		if err != nil {
			return nil
		}
		f := &flow{upstream: upstream}
		p.flows[client] = f
		p.running.Go(func() { p.answer(f, func(b []byte) { _, _ = socket.WriteToUDPAddrPort(b, client) }) })
	}
	return p.flows[client]
}

func (p *Proxy) answer(f *flow, send func([]byte)) {
	buffer := make([]byte, 2048)
	for {
		n, err := f.upstream.Read(buffer)
		if err != nil {
			return
		}
		p.Down.Add(int64(n))
		if !p.Cut.Load() && !p.Deaf.Load() {
			p.forward(buffer[:n], &f.down, send)
		}
	}
}

func (p *Proxy) forward(datagram []byte, latest *time.Time, send func([]byte)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.random.Float64() < p.path.Loss {
		p.Dropped.Add(1)
		return
	}
	delay := p.path.Delay + time.Duration(p.random.Float64()*float64(p.path.Jitter))
	if due := time.Now().Add(delay); due.Before(*latest) {
		p.Reordered.Add(1)
	} else {
		*latest = due
	}
	copies := [][]byte{bytes.Clone(datagram)}
	if p.Tamper.Load() {
		copies = append(p.alter(datagram), copies[0], copies[0])
	}
	p.running.Add(1)
	time.AfterFunc(delay, func() {
		defer p.running.Done()
		for _, b := range copies {
			send(b)
		}
	})
}

// alter returns a datagram cut short, with a bit flipped in its header, and with one
// flipped anywhere. Successive calls go through each of the header's bits.
func (p *Proxy) alter(datagram []byte) [][]byte {
	const headerBits = 8 * 13
	flip := func(bit int) []byte {
		b := bytes.Clone(datagram)
		b[bit/8%len(b)] ^= 1 << (bit % 8)
		return b
	}
	turn := int(p.Altered.Add(1))
	return [][]byte{bytes.Clone(datagram[:p.random.IntN(len(datagram))]), flip(turn % headerBits), flip(p.random.IntN(8 * len(datagram)))}
}

func (p *Proxy) serveTCP(listener net.Listener) {
	for {
		client, err := listener.Accept()
		if err != nil {
			return
		}
		p.mu.Lock()
		p.sockets = append(p.sockets, client)
		server, err := p.dial("tcp")
		p.mu.Unlock()
		if err != nil {
			client.Close()
			continue
		}
		p.running.Go(func() { p.copy(server, client, &p.Up, p.Cut.Load) })
		p.running.Go(func() { p.copy(client, server, &p.Down, func() bool { return p.Cut.Load() || p.Deaf.Load() }) })
	}
}

func (p *Proxy) copy(to, from net.Conn, count *atomic.Int64, stalled func() bool) {
	defer to.Close()
	buffer := make([]byte, 16<<10)
	for {
		n, err := from.Read(buffer)
		count.Add(int64(n))
		time.Sleep(p.path.Delay)
		for stalled() && !p.closed.Load() {
			time.Sleep(10 * time.Millisecond)
		}
		if _, failed := to.Write(buffer[:n]); failed != nil || err != nil {
			return
		}
	}
}
