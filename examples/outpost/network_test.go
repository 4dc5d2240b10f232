package main

import (
	"bytes"
	"context"
	"io"
	"math/rand/v2"
	"net/netip"
	"time"

	"github.com/earshot-go/earshot/replicate/transport"
)

const (
	roundTrip = 150 * time.Millisecond
	loss      = 0.1 // each way
)

// badLink returns a carrier in memory that delays and loses datagrams.
func badLink(gate *transport.Gate, seed uint64) transport.Dialer {
	return func(context.Context) (transport.Conn, error) {
		ticket, err := gate.Admit(netip.AddrPort{})
		if err != nil {
			return transport.Conn{}, err
		}
		up, down := make(chan datagram, 1024), make(chan datagram, 1024)
		go ticket.Serve(linkEnd(up, down, rand.New(rand.NewPCG(seed, 1))))
		return linkEnd(down, up, rand.New(rand.NewPCG(seed, 2))), nil
	}
}

type datagram struct {
	data []byte
	due  time.Time
}

func linkEnd(in <-chan datagram, out chan<- datagram, rng *rand.Rand) transport.Conn {
	closed := make(chan struct{})
	return transport.Conn{
		Read: func() ([]byte, error) {
			select {
			case d := <-in:
				time.Sleep(time.Until(d.due))
				return d.data, nil
			case <-closed:
				return nil, io.EOF
			}
		},
		Write: func(frame []byte) error {
			if rng.Float64() >= loss && len(out) < cap(out) {
				out <- datagram{bytes.Clone(frame), time.Now().Add(roundTrip / 2)}
			}
			return nil
		},
		Close:   func(transport.Reason) { close(closed) },
		Carrier: "memory", FrameLimit: 1200, Overhead: 28,
	}
}
