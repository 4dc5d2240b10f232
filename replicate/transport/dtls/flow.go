//go:build !js

package dtls

import (
	"container/list"
	"net"
	"net/netip"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pion/transport/v5/deadline"
)

const (
	// backlog is how many datagrams wait for a flow's reader.
	backlog = 64
	// A flow is given at most so many bytes of handshake before its address is proved, and
	// in all. The library would buffer megabytes.
	unprovenBytes, handshakeBytes = 8 << 10, 64 << 10
	// amplification is the most that an unproven address is sent for each byte from it.
	amplification = 3
)

// flow is the datagrams of one remote address, as a [net.PacketConn].
type flow struct {
	socket *net.UDPConn
	remote netip.AddrPort
	addr   net.Addr // remote, as the library wants it

	inbox    chan *[]byte
	spare    atomic.Pointer[[]byte] // the last that was read, to hold the next
	deadline *deadline.Deadline
	closed   chan struct{}
	once     sync.Once

	proven   atomic.Bool // it has returned the cookie
	settled  atomic.Bool // both ends have finished the handshake
	received atomic.Int64
	sent     atomic.Int64

	waiting *list.Element // its place among the unproven, under the listener's lock
}

func newFlow(socket *net.UDPConn, remote netip.AddrPort) *flow {
	return &flow{
		socket: socket, remote: remote, addr: net.UDPAddrFromAddrPort(remote),
		inbox: make(chan *[]byte, backlog), deadline: deadline.New(), closed: make(chan struct{}),
	}
}

// deliver queues a copy of a datagram, or drops it.
func (f *flow) deliver(datagram []byte) {
	if !f.wants(datagram) {
		return
	}
	kept := f.spare.Swap(nil)
	if kept == nil {
		kept = new([]byte)
	}
	*kept = append((*kept)[:0], datagram...)
	select {
	case f.inbox <- kept:
	default:
	}
}

// wants also counts what may be part of the handshake.
func (f *flow) wants(datagram []byte) bool {
	proven := f.proven.Load()
	if proven && isProtected(datagram) {
		return true
	}
	if f.settled.Load() {
		return false
	}
	received := f.received.Add(int64(len(datagram)))
	return received <= unprovenBytes || proven && received <= handshakeBytes
}

func (f *flow) ReadFrom(b []byte) (int, net.Addr, error) {
	select {
	case datagram := <-f.inbox:
		n := copy(b, *datagram)
		f.spare.Store(datagram)
		return n, f.addr, nil
	case <-f.deadline.Done():
		return 0, nil, os.ErrDeadlineExceeded
	case <-f.closed:
		return 0, nil, net.ErrClosed
	}
}

// WriteTo never fails: a datagram that cannot or may not be sent is a lost one.
func (f *flow) WriteTo(b []byte, _ net.Addr) (int, error) {
	if !f.proven.Load() {
		if f.sent.Load()+int64(len(b)) > amplification*f.received.Load() {
			return len(b), nil
		}
		f.sent.Add(int64(len(b)))
	}
	_, _ = f.socket.WriteToUDPAddrPort(b, f.remote)
	return len(b), nil
}

func (f *flow) Close() error {
	f.once.Do(func() { close(f.closed) })
	return nil
}

func (f *flow) LocalAddr() net.Addr              { return f.socket.LocalAddr() }
func (f *flow) SetDeadline(t time.Time) error    { return f.SetReadDeadline(t) }
func (f *flow) SetWriteDeadline(time.Time) error { return nil }

func (f *flow) SetReadDeadline(t time.Time) error {
	f.deadline.Set(t)
	return nil
}
