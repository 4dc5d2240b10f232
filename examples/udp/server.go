package main

import (
	"crypto/rand"
	mathrand "math/rand/v2"
	"net/netip"
	"time"

	"github.com/earshot-go/earshot/replicate"
)

const budget = 128_000 // bits a second for each client

type server struct {
	*socket
	world  *replicate.Server
	secret secret
	seats  []*peer // nil if free; a viewer's tag is its seat
	peers  map[netip.AddrPort]*peer
	due    []replicate.Command[stick]
}

type peer struct {
	*replicate.Viewer
	addr          netip.AddrPort
	nonce, cookie token
	key           replicate.Key
}

// tick is the server's whole loop.
func (s *server) tick(now time.Duration) error {
	if err := s.receive(now); err != nil {
		return err
	}
	for _, p := range s.peers {
		state, _ := players.Value(s.world, p.key)
		s.due = sticks.AppendDue(s.due[:0], p.Viewer)
		for _, command := range s.due {
			step(&state, command.Input)
		}
		if err := players.Set(s.world, p.key, state); err != nil {
			return err
		}
	}
	s.world.Tick(now)
	s.world.Serve(0, s.deliver)
	return s.dropSilent()
}

func newServer(addr netip.AddrPort, seats int, loss float64) (*server, error) {
	world, err := replicate.NewServer(schema, replicate.Config{
		TickRate: tickRate, Radius: sight, PacketLimit: maxDatagram, Overhead: overhead,
		FirstEpoch: uint32(time.Now().UnixMilli() / 50), // above every epoch of an earlier run
	})
	if err != nil {
		return nil, err
	}
	sock, err := listen(addr, 256+8*seats, loss)
	if err != nil {
		return nil, err
	}
	return &server{socket: sock, world: world, secret: secret(rand.Text()), seats: make([]*peer, seats), peers: map[netip.AddrPort]*peer{}}, nil
}

// receive answers hellos, admits clients and takes their acknowledgements.
func (s *server) receive(now time.Duration) error {
	for d := range s.arrivals() {
		switch p := s.peers[d.from]; {
		case d.kind == typeHello:
			s.send(d.from, message{kind: typeChallenge, nonce: d.nonce, cookie: s.secret.cookie(d.from, d.nonce, now)})
		case d.kind != typeAck:
		case p != nil && d.cookie.equal(p.cookie):
			_ = p.Receive(d.payload) // one that is refused changes nothing, and counts as silence
		case p == nil && len(s.peers) < len(s.seats) && s.secret.admits(d, now):
			if err := s.admit(d); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *server) admit(d datagram) (err error) {
	seat := 0
	for s.seats[seat] != nil {
		seat++
	}
	p := &peer{addr: d.from, nonce: d.nonce, cookie: d.cookie}
	if p.Viewer, err = s.world.AddViewer(replicate.ViewerConfig{Budget: budget, Tag: uint64(seat)}); err != nil {
		return err
	}
	if p.key, err = players.Spawn(s.world, player{X: edge * (mathrand.Float32() - 0.5), Z: edge * (mathrand.Float32() - 0.5)}); err != nil {
		return err
	}
	s.seats[seat], s.peers[d.from] = p, p
	return p.Follow(p.key)
}

func (s *server) deliver(v *replicate.Viewer, packet []byte) {
	p := s.seats[v.Tag()]
	s.send(p.addr, message{kind: typeState, nonce: p.nonce, payload: packet})
}

func (s *server) dropSilent() error {
	for seat, p := range s.seats {
		if p != nil && p.Stats().Silence > timeout {
			s.seats[seat] = nil
			delete(s.peers, p.addr)
			p.Close()
			if err := s.world.Despawn(p.key); err != nil {
				return err
			}
		}
	}
	return nil
}
