// Package publisher is a simulation node's side of the cluster. It knows nothing
// of viewers or gateways: its cost follows its entities and their cells.
//
// Each tick:
//
//  1. Take in the entities that other nodes have sent: [Publisher.AppendArrivals].
//  2. Simulate, and give up each one that leaves the region: [Publisher.HandOver].
//  3. Publish the rest: [Publisher.Publish].
package publisher

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/nats-io/nats.go"

	"github.com/earshot-go/earshot/examples/cluster/bus"
	"github.com/earshot-go/earshot/examples/cluster/cell"
	"github.com/earshot-go/earshot/examples/cluster/game"
	"github.com/earshot-go/earshot/examples/cluster/world"
	"github.com/earshot-go/earshot/relevance"
)

// emptyTicks is for how many ticks a cell that has emptied is said to be empty.
// Gateways need to hear [world.Linger] of them, or else wait for expiry.
const emptyTicks = 3 * world.Linger

// ErrRegion reports an entity that is not where the call needs it to be.
var ErrRegion = errors.New("publisher: wrong region")

// Config configures a [Publisher].
type Config struct {
	Layout world.Layout
	// Node is the region to own, from 0. Only one publisher may own it at a time.
	Node int
	// Run must be positive, and differ each time the node starts: use the time. If
	// it goes down, gateways ignore the node until its last run has expired.
	Run uint64
}

// Stats counts a publisher's work.
type Stats struct {
	Ticks    uint64
	Messages uint64 // of cells
	Bytes    uint64 // in their payloads
	Splits   uint64 // messages that continued a cell
	Unsent   uint64 // messages dropped because NATS was away
	Adopted  uint64 // entities taken over from other nodes
	Refused  uint64 // handover messages that were malformed, or for another layout
	Cells    int    // published in the last tick
	Held     int    // entities handed over, and not yet acknowledged
}

// Publisher publishes one region. It is for one goroutine.
type Publisher struct {
	cfg     Config
	nc      *bus.Conn
	sub     *nats.Subscription
	inbox   chan *nats.Msg
	peers   []peer
	letter  letter
	members *relevance.CellLists[cell.Record]
	topics  *relevance.CellTable[topic]
	active  []uint32 // the cells that are occupied or lately were
	buffer  []byte
	stats   Stats
}

// topic is the stream of one cell.
type topic struct {
	subject string
	seq     uint64
	until   uint64 // the last tick in which to publish it; 0 while it is not active
}

// New returns a publisher that is listening for handovers.
func New(nc *bus.Conn, cfg Config) (*Publisher, error) {
	if cfg.Node < 0 || cfg.Node >= cfg.Layout.Nodes() {
		return nil, fmt.Errorf("publisher: there is no node %d among %d", cfg.Node, cfg.Layout.Nodes())
	}
	if cfg.Run == 0 {
		return nil, errors.New("publisher: Config.Run is not set")
	}
	if limit := nc.Limit(); limit < cell.MinLimit {
		return nil, fmt.Errorf("publisher: the server's max_payload is %d bytes, and %d are needed", limit, cell.MinLimit)
	}
	p := &Publisher{
		cfg:     cfg,
		nc:      nc,
		inbox:   make(chan *nats.Msg, 256),
		peers:   make([]peer, cfg.Layout.Nodes()),
		members: relevance.NewCellLists[cell.Record](cfg.Layout.Space()),
		topics:  relevance.NewCellTable[topic](cfg.Layout.Space()),
	}
	for node := range p.peers {
		p.peers[node].subject = cfg.Layout.HandoverSubject(node)
	}
	var err error
	if p.sub, err = nc.ChanSubscribe(p.peers[cfg.Node].subject, p.inbox); err != nil {
		return nil, fmt.Errorf("publisher: %w", err)
	}
	return p, nil
}

// Close stops listening for handovers, and leaves the connection open.
func (p *Publisher) Close() { _ = p.sub.Unsubscribe() }

// Stats counts the publisher's work.
func (p *Publisher) Stats() Stats { return p.stats }

// Publish closes a tick. It publishes every cell that holds one of the entities,
// or lately did, and announces those destroyed in this tick. An entity that is
// merely left out disappears [world.Linger] ticks later.
//
// One outside the region is skipped, and reported as [ErrRegion] once the rest are
// published. An outage is no error, since the next tick says everything again.
func (p *Publisher) Publish(entities, destroyed []game.Entity) error {
	p.stats.Ticks++
	p.members.Clear()
	err := cmp.Or(p.file(entities, false), p.file(destroyed, true))
	for i := range p.peers {
		_ = p.file(p.peers[i].held, false) // HandOver checked them
	}
	p.stats.Cells = len(p.active)
	p.active = slices.DeleteFunc(p.active, func(index uint32) bool {
		t, _ := p.topics.Get(index)
		p.publishCell(index, t)
		if t.until == p.stats.Ticks {
			t.until = 0
		}
		return t.until == 0
	})
	// An entity is published here before its last owner is told to stop.
	p.sendLetters()
	return cmp.Or(p.nc.Err(), err)
}

// Announce tells whoever sees an entity of this region of an effect, at most once. Call
// it after [Publisher.Publish], so that gateways know the entity.
func (p *Publisher) Announce(at game.Entity, effect game.Effect) {
	if index, ok := p.cfg.Layout.Cell(at.X, at.Z); ok {
		p.buffer = cell.Effect{At: at.ID, Effect: effect}.Append(p.buffer[:0])
		p.send(p.cfg.Layout.CellSubject(index))
	}
}

// file puts entities in their cells' lists.
func (p *Publisher) file(entities []game.Entity, destroyed bool) (err error) {
	for _, e := range entities {
		if !p.owns(e) {
			err = fmt.Errorf("%w: %v is at (%v, %v)", ErrRegion, e.ID, e.X, e.Z)
			continue
		}
		index, _ := p.cfg.Layout.Cell(e.X, e.Z)
		p.members.Add(index, cell.Record{Entity: e, Destroyed: destroyed})
		t, _ := p.topics.Get(index)
		if t.until == 0 {
			p.active = append(p.active, index)
		}
		t.until = p.stats.Ticks + emptyTicks
	}
	return err
}

func (p *Publisher) owns(e game.Entity) bool {
	owner, ok := p.cfg.Layout.Owner(e.X, e.Z)
	return ok && owner == p.cfg.Node
}

func (p *Publisher) publishCell(index uint32, t *topic) {
	if t.subject == "" {
		t.subject = p.cfg.Layout.CellSubject(index)
	}
	records := p.members.Get(index)
	slices.SortFunc(records, func(a, b cell.Record) int { return cmp.Compare(a.ID.Number(), b.ID.Number()) })
	var corner cell.Corner
	corner.X, corner.Z = p.cfg.Layout.Space().Corner(index)
	for part := uint64(0); ; part++ {
		t.seq++
		header := cell.Header{Run: p.cfg.Run, Seq: t.seq, Tick: p.stats.Ticks, Part: part}
		p.buffer, records = cell.Append(p.buffer[:0], header, corner, records, p.nc.Limit())
		if p.send(t.subject) {
			p.stats.Messages++
			p.stats.Bytes += uint64(len(p.buffer))
		}
		if len(records) == 0 {
			return
		}
		p.stats.Splits++
	}
}

// send publishes the buffer.
func (p *Publisher) send(subject string) bool {
	sent := p.nc.Send(subject, p.buffer)
	if !sent {
		p.stats.Unsent++
	}
	return sent
}
