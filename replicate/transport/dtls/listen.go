//go:build !js

package dtls

import (
	"container/list"
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/netip"
	"sync"

	"github.com/pion/dtls/v3"

	"github.com/earshot-go/earshot/replicate/transport"
)

// socketBuffer is what is asked of the system for the socket, in each direction.
const socketBuffer = 7 << 20

// Config configures the server's end.
type Config struct {
	// TLS is required. Its Certificates and GetCertificate are used.
	TLS *tls.Config
}

// Listen serves DTLS on a UDP address until the server is closed, and returns the address
// that it got. On a host with several addresses, name one: replies leave from whichever
// the system picks.
func Listen(server *transport.Server, address string, cfg Config) (net.Addr, error) {
	if err := checkTLS(cfg.TLS); err != nil {
		return nil, err
	}
	packets, err := net.ListenPacket("udp", address)
	if err != nil {
		return nil, err
	}
	l := &listener{gate: server.Gate(), tls: cfg.TLS.Clone(), socket: packets.(*net.UDPConn), flows: map[netip.AddrPort]*flow{}}
	l.settings = l.gate.Config()
	_ = l.socket.SetReadBuffer(socketBuffer) // the default will do for fewer clients
	_ = l.socket.SetWriteBuffer(socketBuffer)
	l.running.Go(l.read)
	return l.socket.LocalAddr(), l.gate.OnClose(func() {
		l.socket.Close()
		l.running.Wait()
	})
}

// listener sorts a socket's datagrams into flows. The library's cookie needs a flow before
// the address is proved, so those flows have a limit of their own, at which the oldest
// gives way. Forged addresses thus use up nobody's tickets.
type listener struct {
	gate     *transport.Gate
	settings transport.Config
	tls      *tls.Config
	socket   *net.UDPConn
	running  sync.WaitGroup

	mu       sync.Mutex // guards the rest
	flows    map[netip.AddrPort]*flow
	unproven list.List // of flows, oldest first
	leaving  int       // flows that gave way, and have yet to end
}

func (l *listener) read() {
	defer l.closeFlows()
	buffer := make([]byte, maxDatagram)
	for {
		n, remote, err := l.socket.ReadFromUDPAddrPort(buffer)
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil {
			continue // some systems report here what became of an earlier datagram
		}
		if f := l.route(netip.AddrPortFrom(remote.Addr().Unmap(), remote.Port()), buffer[:n]); f != nil {
			f.deliver(buffer[:n])
		}
	}
}

// route returns the flow for a datagram, which is a new one for a client's first message.
func (l *listener) route(remote netip.AddrPort, datagram []byte) *flow {
	l.mu.Lock()
	defer l.mu.Unlock()
	if f := l.flows[remote]; f != nil || !isFirstHello(datagram) || l.leaving >= l.settings.MaxHandshakes {
		return f
	}
	if l.unproven.Len() >= l.settings.MaxHandshakes {
		oldest := l.unproven.Front().Value.(*flow)
		l.unlist(oldest)
		delete(l.flows, oldest.remote)
		l.leaving++
		oldest.Close()
	}
	f := newFlow(l.socket, remote)
	l.flows[remote], f.waiting = f, l.unproven.PushBack(f)
	l.running.Go(func() {
		defer l.forget(f)
		l.serve(f)
	})
	return f
}

func (l *listener) unlist(f *flow) {
	if f.waiting != nil {
		l.unproven.Remove(f.waiting)
		f.waiting = nil
	}
}

func (l *listener) forget(f *flow) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.unlist(f)
	if l.flows[f.remote] == f {
		delete(l.flows, f.remote)
	} else {
		l.leaving--
	}
}

func (l *listener) closeFlows() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, f := range l.flows {
		f.Close()
	}
}

// prove notes that a flow has returned its cookie, and asks for its ticket.
func (l *listener) prove(f *flow) (*transport.Ticket, error) {
	l.mu.Lock()
	l.unlist(f)
	l.mu.Unlock()
	f.proven.Store(true)
	return l.gate.Admit(f.remote)
}

func (l *listener) serve(f *flow) {
	admit := sync.OnceValues(func() (*transport.Ticket, error) { return l.prove(f) })
	c, err := l.handshake(f, admit)
	if !f.proven.Load() {
		if err == nil {
			c.Close()
		}
		l.gate.Reject(f.remote, errors.Join(errors.New("dtls: the address was not proved"), err))
		return
	}
	switch ticket, refused := admit(); {
	case refused != nil: // and so the handshake has failed
	case err != nil:
		ticket.Fail(err)
	default:
		ticket.Serve(carrier(c, f.remote, &f.settled))
	}
}

// handshake calls admit when the library wants a certificate for a client's hello, which
// is after it has checked the cookie and before it does any costly work.
func (l *listener) handshake(f *flow, admit func() (*transport.Ticket, error)) (*dtls.Conn, error) {
	all := []dtls.ServerOption{dtls.WithGetCertificate(func(hello *dtls.ClientHelloInfo) (*tls.Certificate, error) {
		if len(hello.CipherSuites) > 0 {
			if _, err := admit(); err != nil {
				return nil, err
			}
		}
		return certificate(l.tls, hello)
	})}
	for _, option := range options() {
		all = append(all, option)
	}
	c, err := dtls.ServerWithOptions(f, f.addr, all...)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), l.settings.HandshakeTimeout)
	defer cancel()
	if err := c.HandshakeContext(ctx); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}
