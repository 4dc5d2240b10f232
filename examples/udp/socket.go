package main

import (
	"bytes"
	"errors"
	"iter"
	"math/rand/v2"
	"net"
	"net/netip"
)

// maxDatagram is the packet limit, overhead included.
const maxDatagram = 1200

type datagram struct {
	message
	from netip.AddrPort
}

// socket reads on a goroutine of its own, so that a tick never waits for the network.
type socket struct {
	conn  *net.UDPConn
	inbox chan datagram
	out   []byte

	loss          float64 // the percentage of outgoing datagrams to drop, for testing
	sent, dropped int
}

// listen opens a socket that holds up to backlog datagrams and discards the rest.
func listen(addr netip.AddrPort, backlog int, loss float64) (*socket, error) {
	conn, err := net.ListenUDP("udp", net.UDPAddrFromAddrPort(addr))
	if err != nil {
		return nil, err
	}
	s := &socket{conn: conn, inbox: make(chan datagram, backlog), loss: loss}
	go s.read()
	return s, nil
}

func (s *socket) read() {
	buf := make([]byte, maxDatagram)
	for {
		n, from, err := s.conn.ReadFromUDPAddrPort(buf)
		if errors.Is(err, net.ErrClosed) {
			return
		}
		// Any other error is about one datagram.
		if m, ok := parseMessage(buf[:max(n, 0)]); ok && err == nil {
			m.payload = bytes.Clone(m.payload)
			select {
			case s.inbox <- datagram{m, from}:
			default:
			}
		}
	}
}

// arrivals yields what is waiting now, so that a flood cannot prolong a tick.
func (s *socket) arrivals() iter.Seq[datagram] {
	return func(yield func(datagram) bool) {
		for n := len(s.inbox); n > 0 && yield(<-s.inbox); n-- {
		}
	}
}

func (s *socket) send(to netip.AddrPort, m message) {
	s.sent++
	if rand.Float64()*100 < s.loss {
		s.dropped++
		return
	}
	s.out = m.appendTo(s.out[:0])
	_, _ = s.conn.WriteToUDPAddrPort(s.out, to) // a failure is one more lost packet
}

func (s *socket) addr() netip.AddrPort { return s.conn.LocalAddr().(*net.UDPAddr).AddrPort() }

func (s *socket) close() { s.conn.Close() }
