package main

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"strconv"

	"github.com/earshot-go/earshot/replicate/transport"
	"github.com/earshot-go/earshot/replicate/transport/dtls"
	"github.com/earshot-go/earshot/replicate/transport/websocket"
	"github.com/earshot-go/earshot/replicate/transport/webtransport"
)

// listen opens the UDP carriers beside an HTTP listener, and returns that listener's
// handler. The certificate is self-signed, and the login hands out its pin.
func (h *host) listen(web *net.TCPAddr) (*http.ServeMux, error) {
	if !web.IP.IsLoopback() {
		return nil, fmt.Errorf("%v is not loopback, and the login is not encrypted: see docs/outpost.md", web)
	}
	secure, pin, err := transport.SelfSigned()
	if err != nil {
		return nil, err
	}
	anyPort := net.JoinHostPort(web.IP.String(), "0")
	pages := []string{"localhost:" + strconv.Itoa(web.Port), "127.0.0.1:" + strconv.Itoa(web.Port), `\[::1\]:` + strconv.Itoa(web.Port)}
	quic, err1 := webtransport.Listen(h.server, anyPort, webtransport.Config{TLS: secure, Origins: pages})
	udp, err2 := dtls.Listen(h.server, anyPort, dtls.Config{TLS: secure})
	socket, err3 := websocket.Handler(h.server, websocket.Config{Origins: pages})
	if err := errors.Join(err1, err2, err3); err != nil {
		return nil, err
	}
	h.login.routes = invitation{
		WebSocket: "ws://" + web.String() + "/play", WebTransport: "https://" + quic.String() + "/play",
		DTLS: udp.String(), Pin: pin.String(),
	}
	mux := http.NewServeMux()
	mux.Handle("GET /login", h.login)
	mux.Handle("GET /play", socket)
	return mux, nil
}

// dialers returns the ways that an invitation offers, best first.
func (i invitation) dialers() ([]transport.Dialer, error) {
	pin, err := transport.ParsePin(i.Pin)
	trust := transport.Trust{Pins: []transport.Pin{pin}}
	return []transport.Dialer{dtls.Dialer(i.DTLS, trust), webtransport.Dialer(i.WebTransport, trust), websocket.Dialer(i.WebSocket, trust)}, err
}
