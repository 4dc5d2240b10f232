package node

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/earshot-go/earshot/examples/cluster/bus"
	"github.com/earshot-go/earshot/examples/cluster/game"
	"github.com/earshot-go/earshot/examples/cluster/pack"
	"github.com/earshot-go/earshot/examples/cluster/world"
)

// ErrLayout reports a node that was started with another size or number of nodes.
var ErrLayout = errors.New("the processes disagree about the world")

type request struct {
	pause bool
	from  uint32
}

func (r *request) pack(c *pack.Coder) {
	c.Bool(&r.pause)
	pack.Uint(c, &r.from)
}

// page starts an answer, and entities fill the rest.
type page struct{ size, nodes, total int }

func (p *page) pack(c *pack.Coder) {
	pack.Int(c, &p.size)
	pack.Int(c, &p.nodes)
	pack.Int(c, &p.total)
}

// answer pauses or resumes the node. Once paused, it lists its entities from an offset.
func (n *Node) answer(message []byte, limit int) []byte {
	var (
		c   pack.Coder
		req request
		all []game.Entity
	)
	c.Read(message)
	if req.pack(&c); !c.Done() {
		return nil
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.paused = req.pause; n.paused {
		all = n.publisher.AppendHeld(slices.Clone(n.region.Entities))
		for _, a := range n.region.Avatars {
			all = append(all, a.Entity)
		}
	}
	c.Write(nil)
	(&page{n.cfg.Layout.Size(), n.cfg.Layout.Nodes(), len(all)}).pack(&c)
	for _, e := range all[min(req.from, uint32(len(all))):] {
		mark := c.W.Mark()
		if e.Pack(&c); c.Size() > limit {
			c.W.Undo(mark)
			break
		}
	}
	return c.W.Bytes()
}

// Census pauses the given nodes, which go on publishing, and returns their exact
// entities by a path that shares nothing with cells or gateways. Until handovers
// have settled an entity may be missed, or listed twice.
func Census(ctx context.Context, nc *bus.Conn, layout world.Layout, nodes []int) ([]game.Entity, error) {
	var all []game.Entity
	for _, node := range nodes {
		for start, more := len(all), true; more; {
			entities, total, err := ask(ctx, nc, layout, node, request{pause: true, from: uint32(len(all) - start)})
			if err != nil {
				return nil, err
			}
			all = append(all, entities...)
			more = len(entities) > 0 && len(all)-start < total
		}
	}
	return all, nil
}

// Resume undoes the pause of a [Census], for each node that answers.
func Resume(ctx context.Context, nc *bus.Conn, layout world.Layout, nodes []int) (err error) {
	for _, node := range nodes {
		_, _, failure := ask(ctx, nc, layout, node, request{})
		err = errors.Join(err, failure)
	}
	return err
}

func ask(ctx context.Context, nc *bus.Conn, layout world.Layout, node int, req request) (entities []game.Entity, total int, err error) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	var c pack.Coder
	c.Write(nil)
	req.pack(&c)
	msg, err := nc.RequestWithContext(ctx, layout.ControlSubject(node), c.W.Bytes())
	if err != nil {
		return nil, 0, fmt.Errorf("asking node %d: %w", node, err)
	}
	var p page
	c.Read(msg.Data)
	for p.pack(&c); c.More(); {
		var e game.Entity
		e.Pack(&c)
		entities = append(entities, e)
	}
	switch {
	case !c.Done():
		return nil, 0, fmt.Errorf("asking node %d: its answer is malformed", node)
	case p.size != layout.Size() || p.nodes != layout.Nodes():
		return nil, 0, fmt.Errorf("%w: node %d has -size %d -nodes %d", ErrLayout, node, p.size, p.nodes)
	}
	return entities, p.total, nil
}
