package transport_test

import (
	"context"
	"net/netip"

	"github.com/earshot-go/earshot/replicate/transport"
)

// A carrier runs this on a goroutine of its own for each client.
func ExampleGate() {
	var (
		server    *transport.Server
		remote    netip.AddrPort
		handshake func(context.Context) (transport.Conn, error) // the carrier's own
	)
	ticket, err := server.Gate().Admit(remote) // the limits on handshakes and addresses
	if err != nil {
		return
	}
	conn, err := handshake(ticket.Context())
	if err != nil {
		ticket.Fail(err)
		return
	}
	ticket.Serve(conn) // returns when the connection has closed
}
