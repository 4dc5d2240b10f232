package main

import (
	"io"
	"maps"
	"net/netip"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/replicate"
)

var loopback = netip.MustParseAddrPort("127.0.0.1:0")

func needUDP(t *testing.T) {
	if runtime.GOARCH == "wasm" {
		t.Skip("no UDP")
	}
}

func TestClientsConvergeUnderLoss(t *testing.T) {
	needUDP(t)
	var out strings.Builder
	require.NoError(t, run(&out, options{clients: 12, duration: 1500 * time.Millisecond, settle: 30 * time.Second, loss: 10}))
	require.Regexp(t, `(?s)[1-9]\d* inputs, [1-9]\d* of .*corrected, [1-9]\d* of .*all 12 clients converged`, out.String())
}

func TestADeadLinkFails(t *testing.T) {
	needUDP(t)
	require.ErrorContains(t, run(io.Discard, options{clients: 1, duration: 100 * time.Millisecond, loss: 100}), "nothing arrived")
}

func TestBadFlagsAreRefused(t *testing.T) {
	for want, o := range map[string]options{
		"-clients":  {duration: 1},
		"-loss":     {clients: 1, duration: 1, loss: 101},
		"-duration": {clients: 1},
		"-serve":    {clients: 1, duration: 1, serve: loopback, join: loopback},
	} {
		require.ErrorContains(t, run(io.Discard, o), want)
	}
}

// bench drives real sockets by hand, on a clock of its own.
type bench struct {
	*testing.T
	*server
	now time.Duration
}

func newBench(t *testing.T, seats int) *bench {
	needUDP(t)
	s, err := newServer(loopback, seats, 0)
	require.NoError(t, err)
	t.Cleanup(s.close)
	return &bench{T: t, server: s}
}

func (b *bench) client() *client {
	c, err := newClient(b.addr(), 0)
	require.NoError(b, err)
	b.Cleanup(c.close)
	c.idle, c.heard, c.last = true, b.now, b.now
	return c
}

func (b *bench) await(s *socket, datagrams int) {
	require.Eventually(b, func() bool { return len(s.inbox) >= datagrams }, 30*time.Second, 50*time.Microsecond)
}

// run ticks the clients and the server in lockstep. Any other client is silent.
func (b *bench) run(d time.Duration, clients ...*client) {
	for end := b.now + d; b.now < end; {
		b.now += time.Second / tickRate
		for _, c := range clients {
			require.NoError(b, c.tick(b.now))
		}
		b.await(b.socket, len(clients))
		before, silent := b.sent, maps.Clone(b.peers)
		for _, c := range clients {
			delete(silent, c.addr())
		}
		require.NoError(b, b.tick(b.now))
		if len(silent) > 0 {
			continue // there is no telling how much of what was sent is for the others
		}
		require.Eventually(b, func() bool {
			arrived := 0
			for _, c := range clients {
				arrived += len(c.inbox)
			}
			return arrived >= b.sent-before
		}, 30*time.Second, 50*time.Microsecond)
	}
}

// say sends one message and lets the server take it.
func (b *bench) say(c *client, m message) {
	c.send(b.addr(), m)
	b.await(b.socket, 1)
	require.NoError(b, b.tick(b.now))
}

func TestOnlyTheCookiesOwnerGetsAStream(t *testing.T) {
	b := newBench(t, 4)
	owner, other := b.client(), b.client()
	hello := message{kind: typeHello, nonce: owner.nonce}
	b.say(owner, hello)
	b.await(owner.socket, 1)
	challenge := <-owner.inbox
	require.LessOrEqual(t, len(challenge.appendTo(nil)), len(hello.appendTo(nil)))
	good := message{kind: typeAck, nonce: owner.nonce, cookie: challenge.cookie}

	b.say(other, good)
	b.say(owner, message{kind: typeAck, nonce: owner.nonce, cookie: newToken()})
	b.say(owner, message{kind: typeAck, nonce: newToken(), cookie: challenge.cookie})
	b.say(owner, message{kind: typeState, nonce: owner.nonce})
	require.Empty(t, b.peers)
	require.Equal(t, 1, b.sent)

	require.False(t, b.secret.admits(datagram{good, owner.addr()}, 2*cookieLife))
	b.now = cookieLife
	b.say(owner, good)
	require.Len(t, b.peers, 1)
	require.Equal(t, 2, b.sent)
}

func TestAFullServerSeatsTheNextClientWhenOneFallsSilent(t *testing.T) {
	b := newBench(t, 1)
	first, second := b.client(), b.client()
	b.run(time.Second, first)
	b.run(time.Second, first, second)
	require.True(t, b.agrees(first))
	require.Zero(t, second.replica.Stats().Packets)

	b.run(timeout+time.Second, second)
	require.True(t, b.agrees(second))
	require.False(t, b.agrees(first))
	require.Equal(t, 1, b.world.Stats().Entities)
}

func TestAClientOutlivesItsServer(t *testing.T) {
	b := newBench(t, 1)
	c := b.client()
	b.run(time.Second, c)
	next := newBench(t, 1)
	c.server, next.now = next.addr(), b.now
	next.run(time.Second, c)
	require.False(t, next.agrees(c))
	next.run(timeout, c)
	require.True(t, next.agrees(c))
}

func TestAClientIgnoresAnotherNonce(t *testing.T) {
	b := newBench(t, 1)
	c := b.client()
	viewer, err := b.world.AddViewer(replicate.ViewerConfig{})
	require.NoError(t, err)
	b.world.Tick(0)
	packet, err := viewer.AppendPacket(nil)
	require.NoError(t, err)
	for applied, nonce := range []token{newToken(), c.nonce} {
		b.send(c.addr(), message{kind: typeState, nonce: nonce, payload: packet})
		b.await(c.socket, 1)
		require.NoError(t, c.receive(0))
		require.EqualValues(t, applied, c.replica.Stats().Packets)
	}
}

func TestTheCheckSeesOneStaleStep(t *testing.T) {
	b := newBench(t, 2)
	one, two := b.client(), b.client()
	b.run(time.Second/4, one, two)
	require.NoError(t, players.Set(b.world, b.peers[one.addr()].key, player{}))
	require.NoError(t, players.Set(b.world, b.peers[two.addr()].key, player{X: 1}))
	b.run(time.Second, one, two)
	m := match{server: b.server, clients: []*client{one, two}}
	require.NoError(t, m.converge(io.Discard, 0))
	require.NoError(t, players.Set(b.world, b.peers[two.addr()].key, player{X: 1.01}))
	require.ErrorContains(t, m.converge(io.Discard, 0), "2 of 2 clients")
}

func FuzzParseMessage(f *testing.F) {
	f.Add(message{kind: typeAck, payload: []byte{1}}.appendTo(nil))
	f.Add([]byte{typeHello, 1, 2, 3, 4, 5, 6, 7, 8})
	f.Fuzz(func(t *testing.T, data []byte) {
		if m, ok := parseMessage(data); ok {
			require.Equal(t, data, m.appendTo(nil))
		}
	})
}
