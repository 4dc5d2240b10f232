//go:build unix

package benchmark

import (
	"bytes"
	"errors"
	"net"
	"net/netip"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/replicate"
)

// bareUDP is the floor: one socket, with no handshake, encryption or limit.
const bareUDP = "udp"

type bareServer struct {
	b      *testing.B
	world  *replicate.Server
	socket *net.UDPConn
	seats  map[netip.AddrPort]*replicate.Viewer
	addrs  map[*replicate.Viewer]netip.AddrPort

	mu      sync.Mutex // guards the rest
	arrived []datagram
	bytes   []byte
}

type datagram struct {
	from       netip.AddrPort
	start, end int // in bytes
}

func listenBare(b *testing.B, world *replicate.Server) host {
	socket, err := net.ListenUDP("udp", net.UDPAddrFromAddrPort(netip.MustParseAddrPort(loopback)))
	require.NoError(b, err)
	require.NoError(b, socket.SetReadBuffer(7<<20))
	b.Cleanup(func() { socket.Close() })
	s := &bareServer{b: b, world: world, socket: socket, seats: map[netip.AddrPort]*replicate.Viewer{}, addrs: map[*replicate.Viewer]netip.AddrPort{}}
	go s.read()
	return host{addr: socket.LocalAddr(), receive: s.receive, send: s.send}
}

func (s *bareServer) read() {
	buffer := make([]byte, 1500)
	for {
		n, from, err := s.socket.ReadFromUDPAddrPort(buffer)
		if err != nil {
			return
		}
		s.mu.Lock()
		s.arrived = append(s.arrived, datagram{from, len(s.bytes), len(s.bytes) + n})
		s.bytes = append(s.bytes, buffer[:n]...)
		s.mu.Unlock()
	}
}

func (s *bareServer) receive(now time.Duration, joined func(*replicate.Viewer)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, d := range s.arrived {
		if viewer := s.seats[d.from]; viewer != nil {
			_ = viewer.ReceiveAt(s.bytes[d.start:d.end], now) // a client's first ones are empty
			continue
		}
		viewer, err := s.world.AddViewer(replicate.ViewerConfig{Overhead: 28})
		require.NoError(s.b, err)
		s.seats[d.from], s.addrs[viewer] = viewer, d.from
		joined(viewer)
	}
	s.arrived, s.bytes = s.arrived[:0], s.bytes[:0]
}

func (s *bareServer) send(viewer *replicate.Viewer, packet []byte) {
	_, _ = s.socket.WriteToUDPAddrPort(packet, s.addrs[viewer]) // a failure is a loss
}

func dialBare(replica *replicate.Replica, address string) (client, error) {
	socket, err := net.Dial("udp", address)
	if err != nil {
		return client{}, err
	}
	var mu sync.Mutex
	var arrived [][]byte
	go func() {
		for buffer := make([]byte, 1500); ; {
			n, err := socket.Read(buffer)
			if err != nil {
				return
			}
			mu.Lock()
			arrived = append(arrived, bytes.Clone(buffer[:n]))
			mu.Unlock()
		}
	}()
	return client{
		replica: replica,
		receive: func() error {
			mu.Lock()
			defer mu.Unlock()
			for _, packet := range arrived {
				if err := replica.Apply(packet); err != nil && !errors.Is(err, replicate.ErrStale) {
					return err
				}
			}
			arrived = arrived[:0]
			return nil
		},
		send: func() { _, _ = socket.Write(replica.AppendAck(nil)) }, // a failure is a loss
	}, nil
}
