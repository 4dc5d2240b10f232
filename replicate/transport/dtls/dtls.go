//go:build !js

// Package dtls carries a game over DTLS 1.2 on UDP, for native clients. Each frame is one
// record of application data, in a datagram of its own.
//
// It does not use connection IDs, with which a client could point its stream at an
// address that has proved nothing. A client whose address changes resumes instead.
package dtls

import (
	"context"
	"net"
	"net/netip"
	"sync/atomic"
	"time"

	"github.com/pion/dtls/v3"
	"github.com/pion/logging"

	"github.com/earshot-go/earshot/replicate/transport"
	"github.com/earshot-go/earshot/replicate/transport/internal/listen"
)

// Name is the carrier's name in events and logs.
const Name = "dtls"

const (
	// recordOverhead is a record's header, and AES-GCM's nonce and tag.
	recordOverhead = recordHeader + 8 + 16
	// frameLimit fits the 1,280 bytes that IPv6 requires of every path.
	frameLimit = 1280 - 48 - recordOverhead
	overhead   = 28 + recordOverhead
	// maxDatagram is the most that is read of a datagram.
	maxDatagram = 1500
)

// options are what both ends require: forward secrecy and authenticated encryption.
func options() []dtls.Option {
	return []dtls.Option{
		dtls.WithCipherSuites(
			dtls.TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256, dtls.TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256,
			dtls.TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384, dtls.TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384,
			dtls.TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256, dtls.TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305_SHA256),
		dtls.WithExtendedMasterSecret(dtls.RequireExtendedMasterSecret),
		dtls.WithFlightInterval(200 * time.Millisecond),
		dtls.WithLoggerFactory(&logging.DefaultLoggerFactory{DefaultLogLevel: logging.LogLevelDisabled}),
	}
}

// carrier adapts a connection whose handshake is over. It sets settled on reading a frame,
// which shows that the other end has finished too.
func carrier(c *dtls.Conn, remote netip.AddrPort, settled *atomic.Bool) transport.Conn {
	buffer := make([]byte, maxDatagram)
	return transport.Conn{
		Read: func() ([]byte, error) {
			n, err := c.Read(buffer)
			settled.Store(true)
			return buffer[:n], err
		},
		Write: func(frame []byte) error {
			_, err := c.Write(frame)
			return err
		},
		Close:   func(transport.Reason) { c.Close() },
		Carrier: Name, Remote: remote, FrameLimit: frameLimit, Overhead: overhead,
	}
}

// Dialer returns a dialer for a host and port.
func Dialer(address string, trust transport.Trust) transport.Dialer {
	return func(ctx context.Context) (transport.Conn, error) {
		host, _, err := net.SplitHostPort(address)
		if err != nil {
			return transport.Conn{}, err
		}
		udp, err := new(net.Dialer).DialContext(ctx, "udp", address)
		if err != nil {
			return transport.Conn{}, err
		}
		socket := &clientSocket{Conn: udp}
		c, err := dtls.ClientWithOptions(socket, udp.RemoteAddr(), clientOptions(host, trust)...)
		if err != nil {
			udp.Close()
			return transport.Conn{}, err
		}
		if err := c.HandshakeContext(ctx); err != nil {
			c.Close()
			udp.Close()
			return transport.Conn{}, err
		}
		socket.settled.Store(true)
		return carrier(c, listen.AddrPort(udp.RemoteAddr().String()), &socket.settled), nil
	}
}

func clientOptions(host string, trust transport.Trust) []dtls.ClientOption {
	secure := trust.TLS(host)
	all := []dtls.ClientOption{dtls.WithServerName(host), dtls.WithRootCAs(secure.RootCAs)}
	if secure.VerifyPeerCertificate != nil {
		all = append(all, dtls.WithInsecureSkipVerify(true), dtls.WithVerifyPeerCertificate(secure.VerifyPeerCertificate))
	}
	for _, option := range options() {
		all = append(all, option)
	}
	return all
}

// clientSocket is a connected socket, as the library wants it.
type clientSocket struct {
	net.Conn
	settled atomic.Bool
}

func (s *clientSocket) ReadFrom(b []byte) (int, net.Addr, error) {
	for {
		n, err := s.Read(b)
		if err != nil || !s.settled.Load() || isProtected(b[:n]) {
			return n, s.RemoteAddr(), err
		}
	}
}

func (s *clientSocket) WriteTo(b []byte, _ net.Addr) (int, error) { return s.Write(b) }
