//go:build !js

package main

import (
	"bufio"
	"crypto/tls"
	"net"
	"time"
)

// bothSchemes serves HTTP and HTTPS on one port. A browser lets a plain page play only
// on loopback, where it is spared a warning about the certificate.
type bothSchemes struct {
	net.Listener
	tls    *tls.Config
	ready  chan net.Conn
	failed chan struct{}
	err    error // set before failed is closed
}

func listenToBothSchemes(inner net.Listener, cfg *tls.Config) net.Listener {
	l := &bothSchemes{Listener: inner, tls: cfg, ready: make(chan net.Conn), failed: make(chan struct{})}
	go func() {
		defer close(l.failed)
		for {
			var c net.Conn
			if c, l.err = inner.Accept(); l.err != nil {
				return
			}
			go l.sort(c)
		}
	}()
	return l
}

// sort tells the schemes apart by a connection's first byte.
func (l *bothSchemes) sort(c net.Conn) {
	const handshakeRecord = 22
	reader := bufio.NewReader(c)
	_ = c.SetReadDeadline(time.Now().Add(readTimeout)) // if it fails, so does the read
	first, err := reader.Peek(1)
	if err != nil {
		c.Close()
		return
	}
	c = peeked{c, reader}
	if first[0] == handshakeRecord {
		c = tls.Server(c, l.tls)
	}
	select {
	case l.ready <- c:
	case <-l.failed:
		c.Close()
	}
}

func (l *bothSchemes) Accept() (net.Conn, error) {
	select {
	case c := <-l.ready:
		return c, nil
	case <-l.failed:
		return nil, l.err
	}
}

type peeked struct {
	net.Conn
	reader *bufio.Reader
}

func (c peeked) Read(b []byte) (int, error) { return c.reader.Read(b) }
