package main

// Every datagram starts with its type and the client's random nonce:
//
//	client  hello      nonce  zeros
//	server  challenge  nonce  cookie
//	client  ack        nonce  cookie  Replica.AppendAck, empty at first
//	server  state      nonce  Viewer.AppendPacket
//
// The server keeps nothing for a hello, and its answer is no longer, so a forged
// source address costs no memory and amplifies nothing. Only whoever receives at
// an address can learn its cookie and start a stream. The nonce likewise keeps
// strangers out of the client's replica.
//
// Nothing is encrypted and nobody logs in: anyone who can read the traffic can
// forge it, and one host can take every seat. Add both before facing the internet.

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"net/netip"
	"time"
)

const (
	typeHello byte = iota + 1
	typeChallenge
	typeAck
	typeState
)

const (
	tokenSize = 8
	// overhead is what a state datagram adds to a packet: IPv6, UDP and the header above.
	overhead = 40 + 8 + 1 + tokenSize
	// timeout is how long either end waits for the other.
	timeout = 5 * time.Second
	// cookieLife is the least time for which a cookie admits a client, and half the most.
	cookieLife = 2 * timeout
)

type token [tokenSize]byte

func newToken() (t token) {
	rand.Read(t[:])
	return t
}

// equal takes the same time wherever two tokens differ.
func (t token) equal(u token) bool { return hmac.Equal(t[:], u[:]) }

type message struct {
	kind          byte
	nonce, cookie token
	payload       []byte
}

func (m message) appendTo(dst []byte) []byte {
	dst = append(append(dst, m.kind), m.nonce[:]...)
	if m.kind != typeState {
		dst = append(dst, m.cookie[:]...)
	}
	return append(dst, m.payload...)
}

func parseMessage(b []byte) (m message, ok bool) {
	if len(b) < 1+tokenSize {
		return m, false
	}
	m.kind, m.nonce, b = b[0], token(b[1:]), b[1+tokenSize:]
	if m.kind != typeState {
		if len(b) < tokenSize {
			return m, false
		}
		m.cookie, b = token(b), b[tokenSize:]
	}
	m.payload = b
	return m, true
}

// secret makes and checks cookies, so that the server need not remember them.
type secret []byte

func (s secret) cookie(addr netip.AddrPort, nonce token, now time.Duration) token {
	mac := hmac.New(sha256.New, s)
	mac.Write(addr.AppendTo(binary.BigEndian.AppendUint64(nonce[:], uint64(now/cookieLife))))
	return token(mac.Sum(nil))
}

func (s secret) admits(d datagram, now time.Duration) bool {
	return d.cookie.equal(s.cookie(d.from, d.nonce, now)) || d.cookie.equal(s.cookie(d.from, d.nonce, now-cookieLife))
}
