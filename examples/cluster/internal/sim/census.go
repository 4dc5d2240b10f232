package sim

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/earshot-go/earshot/examples/cluster/bus"
	"github.com/earshot-go/earshot/examples/cluster/world"
)

// MinPayload is the least max_payload with which a census works.
const MinPayload = pageBytes + entityBytes

// The most JSON that an empty page, and that one entity, can take.
const pageBytes, entityBytes = 80, 176

// ErrLayout reports a node that was started with another size or number of nodes.
var ErrLayout = errors.New("the processes disagree about the world")

type request struct {
	Pause bool
	From  int
}

type page struct {
	Size, Nodes int
	More        bool
	Entities    []world.Entity
}

// answer pauses or resumes the node. Once paused, it lists its entities from an offset.
func (n *Node) answer(message []byte, limit int) []byte {
	var req request
	if json.Unmarshal(message, &req) != nil || req.From < 0 {
		return nil
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	n.paused = req.Pause
	reply := page{Size: n.cfg.Layout.Size(), Nodes: n.cfg.Layout.Nodes()}
	if n.paused {
		all := n.publisher.AppendHeld(n.entities)
		rest := all[min(req.From, len(all)):]
		reply.Entities = rest[:min(len(rest), max(1, (limit-pageBytes)/entityBytes))]
		reply.More = len(reply.Entities) < len(rest)
	}
	encoded, _ := json.Marshal(reply) // a NaN gives an empty reply, which is an error to whoever asked
	return encoded
}

// Census pauses the given nodes, which go on publishing, and returns their exact
// entities by a path that shares nothing with cells or gateways. Until handovers
// have settled an entity may be missed, or listed twice.
func Census(ctx context.Context, nc *bus.Conn, layout world.Layout, nodes []int) ([]world.Entity, error) {
	var all []world.Entity
	for _, node := range nodes {
		for start, more := len(all), true; more; {
			p, err := ask(ctx, nc, layout, node, request{Pause: true, From: len(all) - start})
			if err != nil {
				return nil, err
			}
			all, more = append(all, p.Entities...), p.More
		}
	}
	return all, nil
}

// Resume undoes the pause of a [Census], for each node that answers.
func Resume(ctx context.Context, nc *bus.Conn, layout world.Layout, nodes []int) (err error) {
	for _, node := range nodes {
		_, failure := ask(ctx, nc, layout, node, request{})
		err = errors.Join(err, failure)
	}
	return err
}

func ask(ctx context.Context, nc *bus.Conn, layout world.Layout, node int, req request) (p page, err error) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	encoded, _ := json.Marshal(req)
	msg, err := nc.RequestWithContext(ctx, layout.ControlSubject(node), encoded)
	if err == nil {
		err = json.Unmarshal(msg.Data, &p)
	}
	if err != nil {
		return p, fmt.Errorf("asking node %d: %w", node, err)
	}
	if p.Size != layout.Size() || p.Nodes != layout.Nodes() {
		return p, fmt.Errorf("%w: node %d has -size %d -nodes %d", ErrLayout, node, p.Size, p.Nodes)
	}
	return p, nil
}
