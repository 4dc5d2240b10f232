package gateway

import (
	"errors"
	"net"
	"net/netip"
	"slices"

	"github.com/earshot-go/earshot/examples/cluster/link"
	"github.com/earshot-go/earshot/field"
	"github.com/earshot-go/earshot/replicate"
)

// session is one client.
type session struct {
	addr    netip.AddrPort
	viewer  *replicate.Viewer
	id, seq uint32 // from its latest report
	x, z    float32
	heard   uint64
}

type datagram struct {
	from  netip.AddrPort
	size  int
	bytes [link.MaxSize + 1]byte // one more, so that a longer one shows
}

func (g *Gateway) read() {
	defer close(g.stopped)
	var d datagram
	for {
		var err error
		d.size, d.from, err = g.socket.ReadFromUDPAddrPort(d.bytes[:])
		if errors.Is(err, net.ErrClosed) {
			g.readErr = err
			return
		} else if err != nil {
			continue // Windows reports an oversized datagram as an error
		}
		select {
		case g.datagrams <- d:
		default:
			g.overflow.Add(1)
		}
	}
}

func (g *Gateway) hearClients() {
	g.stats.Refused += g.overflow.Swap(0)
	d := &g.datagram
	for range len(g.datagrams) {
		*d = <-g.datagrams
		g.hearClient(d.from, d.bytes[:d.size])
	}
	g.sessions = slices.DeleteFunc(g.sessions, func(s *session) bool {
		silent := g.stats.Ticks-s.heard > ticks(g.cfg.Timeout)
		if silent {
			delete(g.byAddr, s.addr)
			delete(g.byViewer, s.viewer)
			s.viewer.Close()
		}
		return silent
	})
}

func (g *Gateway) hearClient(from netip.AddrPort, datagram []byte) {
	r, err := link.Decode(datagram)
	if _, inside := g.cfg.Layout.Cell(r.X, r.Z); err != nil || !inside {
		g.stats.Malformed++
		return
	}
	s := g.byAddr[from]
	switch {
	case s == nil:
		viewer, err := g.server.AddViewer(g.cfg.Viewer)
		if err != nil {
			g.stats.Refused++
			return
		}
		s = &session{addr: from, viewer: viewer}
		g.byAddr[from], g.byViewer[viewer], g.sessions = s, s, append(g.sessions, s)
	case r.Session != s.id:
		s.viewer.Reset()
	case int32(r.Seq-s.seq) <= 0:
		return // overtaken
	}
	s.id, s.seq, s.x, s.z, s.heard = r.Session, r.Seq, r.X, r.Z, g.stats.Ticks
	_ = s.viewer.SetEye(field.Point{X: r.X, Z: r.Z}) // it is finite
	if len(r.Ack) > 0 {
		if err := s.viewer.Receive(r.Ack); err != nil && !errors.Is(err, replicate.ErrStale) {
			g.stats.Malformed++
		}
	}
}

// send treats a failure as one more lost datagram.
func (g *Gateway) send(viewer *replicate.Viewer, packet []byte) {
	if _, err := g.socket.WriteToUDPAddrPort(packet, g.byViewer[viewer].addr); err == nil {
		g.stats.Packets++
		g.stats.BytesOut += uint64(len(packet))
	}
}
