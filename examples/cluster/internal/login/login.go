// Package login stands in for a game's accounts and certificates, so that the command needs
// no setting up. Whoever can reach NATS can make a token for any player, and learn each
// gateway's certificate. A real client cannot: it gets its token from a login service, and
// trusts an authority.
package login

import (
	"context"
	"fmt"
	"net/netip"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/nats-io/nats.go"

	"github.com/earshot-go/earshot/examples/cluster/bus"
	"github.com/earshot-go/earshot/examples/cluster/store"
	"github.com/earshot-go/earshot/replicate/transport"
	"github.com/earshot-go/earshot/replicate/transport/dtls"
)

// Token returns a function that makes a player's token, which is good for a minute.
func Token(s *store.Store, player string) func(context.Context) (string, error) {
	return func(ctx context.Context) (string, error) {
		secret, err := s.Secret(ctx)
		if err != nil {
			return "", err
		}
		claims := jwt.RegisteredClaims{Subject: player, ExpiresAt: jwt.NewNumericDate(time.Now().Add(time.Minute))}
		return jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString(secret)
	}
}

// Authenticate returns a function that checks a [Token].
func Authenticate(s *store.Store) func(context.Context, transport.Login) (transport.Grant, error) {
	parser := jwt.NewParser(jwt.WithValidMethods([]string{"HS256"}), jwt.WithExpirationRequired())
	return func(ctx context.Context, login transport.Login) (transport.Grant, error) {
		var claims jwt.RegisteredClaims
		_, err := parser.ParseWithClaims(login.Token, &claims, func(*jwt.Token) (any, error) { return s.Secret(ctx) })
		return transport.Grant{Subject: claims.Subject}, err
	}
}

func pinSubject(gateway netip.AddrPort) string {
	return fmt.Sprintf("earshot.pin.%x.%d", gateway.Addr().Unmap().AsSlice(), gateway.Port())
}

// Listen serves DTLS with a certificate of its own making, and gives its pin to whoever asks
// on NATS for as long as nc is open. It returns the address that it got.
func Listen(nc *bus.Conn, server *transport.Server, address netip.AddrPort) (netip.AddrPort, error) {
	cfg, pin, err := transport.SelfSigned()
	if err != nil {
		return address, err
	}
	bound, err := dtls.Listen(server, address.String(), dtls.Config{TLS: cfg})
	if err != nil {
		return address, err
	}
	address = netip.MustParseAddrPort(bound.String())
	if _, err := nc.Subscribe(pinSubject(address), func(msg *nats.Msg) { _ = msg.Respond([]byte(pin.String())) }); err != nil {
		return address, err
	}
	return address, nc.Confirm()
}

// Dialer returns a dialer for a gateway that uses [Listen].
func Dialer(nc *bus.Conn, gateway netip.AddrPort) transport.Dialer {
	return func(ctx context.Context) (transport.Conn, error) {
		msg, err := nc.RequestWithContext(ctx, pinSubject(gateway), nil)
		if err != nil {
			return transport.Conn{}, fmt.Errorf("asking for the pin of %v: %w", gateway, err)
		}
		pin, err := transport.ParsePin(string(msg.Data))
		if err != nil {
			return transport.Conn{}, err
		}
		return dtls.Dialer(gateway.String(), transport.Trust{Pins: []transport.Pin{pin}})(ctx)
	}
}
