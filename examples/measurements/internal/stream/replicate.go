package stream

import (
	"github.com/earshot-go/earshot/examples/measurements/internal/yard"
	"github.com/earshot-go/earshot/replicate"
	"github.com/earshot-go/earshot/wire"
)

// Replicate is package replicate with its default priorities, at the recipes' precision.
type Replicate struct {
	// PoseOnly leaves out the velocity, which a client that interpolates never reads.
	PoseOnly bool
}

// New returns both ends of the stream.
func (r Replicate) New() (Server, Client, error) {
	type body = yard.Body
	fields := []replicate.Field[body]{
		replicate.Float("x", func(b *body) *float32 { return &b.Position.X }, -groundLimit, groundLimit, ground.Step()).Axis(replicate.X),
		replicate.Float("y", func(b *body) *float32 { return &b.Position.Y }, lowest, highest, height.Step()).Axis(replicate.Y),
		replicate.Float("z", func(b *body) *float32 { return &b.Position.Z }, -groundLimit, groundLimit, ground.Step()).Axis(replicate.Z),
		replicate.Rotation("rotation", func(b *body) *wire.Quat { return &b.Rotation }, rotationBits),
	}
	if !r.PoseOnly {
		fields = append(fields,
			replicate.Float("vx", func(b *body) *float32 { return &b.Velocity.X }, -speedLimit, speedLimit, speed.Step()),
			replicate.Float("vy", func(b *body) *float32 { return &b.Velocity.Y }, -speedLimit, speedLimit, speed.Step()),
			replicate.Float("vz", func(b *body) *float32 { return &b.Velocity.Z }, -speedLimit, speedLimit, speed.Step()))
	}
	schema := replicate.NewSchema()
	s := &replicateServer{kind: replicate.Define(schema, "body", fields...)}

	var err error
	cfg := replicate.Config{TickRate: yard.TickRate, Radius: groundLimit, Overhead: Overhead, RestTicks: yard.QuietTicks}
	if s.server, err = replicate.NewServer(schema, cfg); err != nil {
		return nil, nil, err
	}
	if s.Viewer, err = s.server.AddViewer(replicate.ViewerConfig{Budget: Budget}); err != nil {
		return nil, nil, err
	}
	for i := range s.keys {
		if s.keys[i], err = s.kind.Spawn(s.server, body{}); err != nil {
			return nil, nil, err
		}
	}
	replica, err := replicate.NewReplica(schema, replicate.ReplicaConfig{})
	if err != nil {
		return nil, nil, err
	}
	return s, &replicateClient{replica, s.kind, s.keys, r.PoseOnly}, s.Follow(s.keys[yard.Plough])
}

type replicateServer struct {
	*replicate.Viewer
	server *replicate.Server
	kind   *replicate.Kind[yard.Body]
	keys   [yard.Bodies]replicate.Key
}

func (s *replicateServer) AppendPacket(dst []byte, tick int, world *World) ([]byte, error) {
	frame, _ := world.at(tick)
	for i, b := range frame {
		b.Velocity = velocity(b)
		if err := s.kind.Set(s.server, s.keys[i], b); err != nil {
			return dst, err
		}
	}
	s.server.Tick(timeOf(tick))
	return s.Viewer.AppendPacket(dst)
}

type replicateClient struct {
	*replicate.Replica
	kind     *replicate.Kind[yard.Body]
	keys     [yard.Bodies]replicate.Key // only so that the score can pair a body with its truth
	poseOnly bool
}

func (c *replicateClient) Progress() (tick, records int) {
	return int(c.Tick()), int(c.Stats().Updates)
}

func (c *replicateClient) Updated(id int) int {
	seen, _ := c.Sighting(c.keys[id])
	return int(seen.Tick)
}

func (c *replicateClient) Body(id int) Held {
	b, _ := c.kind.Get(c.Replica, c.keys[id])
	return Held{Position: b.Position, Velocity: b.Velocity, Rotation: b.Rotation, Tick: c.Updated(id), PoseOnly: c.poseOnly}
}
