package replicate_test

import (
	"errors"
	"fmt"
	"log"
	"math"
	"time"

	"github.com/earshot-go/earshot/clientutils"
	"github.com/earshot-go/earshot/replicate"
)

type Avatar struct {
	X, Z float32
	Ammo int
}

type Controls struct {
	DX   int
	Fire bool
	AimX float32 // a shot runs along the line x = AimX
}

type Hit struct{ Victim replicate.Key }

var (
	gallery = replicate.NewSchema()
	avatars = replicate.Define(gallery, "avatar",
		replicate.Float("x", func(a *Avatar) *float32 { return &a.X }, -500, 500, 0.01).Axis(replicate.X),
		replicate.Float("z", func(a *Avatar) *float32 { return &a.Z }, -500, 500, 0.01).Axis(replicate.Z),
		replicate.Int("ammo", func(a *Avatar) *int { return &a.Ammo }, 0, 255).OwnerOnly())
	controls = replicate.DefineInput(gallery, "controls",
		replicate.Int("dx", func(c *Controls) *int { return &c.DX }, -1, 1),
		replicate.Bool("fire", func(c *Controls) *bool { return &c.Fire }),
		replicate.Float("aim", func(c *Controls) *float32 { return &c.AimX }, -500, 500, 0.01))
	hitNews = replicate.DefineEvent(gallery, "hit", replicate.Reliable,
		replicate.Ref("victim", func(h *Hit) *replicate.Key { return &h.Victim }))
)

// stepAvatar is the rule that the server runs and the client predicts.
func stepAvatar(a *Avatar, in Controls) {
	a.X = min(max(a.X+0.25*float32(in.DX), -500), 500)
	if in.Fire && a.Ammo > 0 {
		a.Ammo--
	}
}

// Host is the game's server.
type Host struct {
	server *replicate.Server
	seats  []*Seat
}

// Seat is what the host keeps for one client.
type Seat struct {
	viewer   *replicate.Viewer
	key      replicate.Key
	avatar   Avatar
	up, down *clientutils.Link[[]byte] // in place of a socket
}

func (h *Host) start() (err error) {
	h.server, err = replicate.NewServer(gallery, replicate.Config{Format: 2, TickRate: 30, Radius: 100, Overhead: 28})
	return err
}

func (h *Host) join(seat *Seat) (err error) {
	seat.viewer, err = h.server.AddViewer(replicate.ViewerConfig{Budget: 64_000, Margin: 5, Tag: uint64(len(h.seats))})
	if err != nil {
		return err
	}
	if seat.key, err = avatars.Spawn(h.server, seat.avatar); err != nil {
		return err
	}
	h.seats = append(h.seats, seat)
	return errors.Join(seat.viewer.Follow(seat.key), h.server.SetOwner(seat.key, seat.viewer))
}

func (h *Host) tick(now time.Duration) {
	for _, seat := range h.seats {
		for _, ack := range seat.up.AppendDue(nil, now) {
			logUnlessStale(seat.viewer.Receive(ack))
		}
		for _, command := range controls.AppendDue(nil, seat.viewer) {
			if command.Input.Fire && seat.avatar.Ammo > 0 {
				h.shoot(seat, command)
			}
			stepAvatar(&seat.avatar, command.Input)
		}
		logUnlessStale(avatars.Set(h.server, seat.key, seat.avatar))
	}
	h.server.Tick(now)
	h.server.Serve(0, func(viewer *replicate.Viewer, packet []byte) {
		h.seats[viewer.Tag()].down.Send(packet, now)
	})
}

func (h *Host) shoot(seat *Seat, command replicate.Command[Controls]) {
	for key, target := range avatars.Rewound(seat.viewer, command.Saw) {
		if key != seat.key && math.Abs(float64(target.X-command.Input.AimX)) < 0.5 {
			logUnlessStale(hitNews.Send(h.server, replicate.ToObservers(key), Hit{Victim: key}))
		}
	}
}

// Guest is the game's client.
type Guest struct {
	replica   *replicate.Replica
	predictor *replicate.Predictor[Avatar, Controls]
	steps     *clientutils.FixedTimestep
	up, down  *clientutils.Link[[]byte]
	me, rival Avatar // as drawn
	inView    int    // avatars, the player's own included
	hits      int    // shots seen to land
}

func (g *Guest) start() (err error) {
	if g.replica, err = replicate.NewReplica(gallery, replicate.ReplicaConfig{}); err != nil {
		return err
	}
	g.steps = clientutils.NewFixedTimestep(clientutils.TimestepConfig{Step: clientutils.StepForRate(30)})
	g.predictor, err = replicate.NewPredictor(g.replica, avatars, controls,
		replicate.PredictorConfig[Avatar, Controls]{Step: stepAvatar, Smoothing: 100 * time.Millisecond})
	if err != nil {
		return err
	}
	return g.listen()
}

func (g *Guest) listen() error {
	return errors.Join(
		avatars.On(g.replica, replicate.Handlers[Avatar]{
			Enter: func(replicate.Key, Avatar) { g.inView++ },
			Leave: func(replicate.Key, Avatar, replicate.Departure) { g.inView-- },
		}),
		hitNews.On(g.replica, func(Hit) { g.hits++ }))
}

func (g *Guest) frame(readControls func() Controls, dt, now time.Duration) {
	steps := g.steps.Advance(dt)
	own, playing := g.replica.Followed()
	for i := 0; playing && i < steps; i++ {
		_, err := g.predictor.Send(readControls())
		logUnlessStale(err)
	}
	for _, packet := range g.down.AppendDue(nil, now) {
		logUnlessStale(g.replica.Apply(packet))
	}
	if steps > 0 && g.replica.Tick() > 0 {
		g.up.Send(g.replica.AppendAck(nil), now)
	}

	g.replica.Advance(dt)
	g.me, _ = g.predictor.RenderAt(g.steps.Alpha())
	for key, avatar := range avatars.Drawn(g.replica) {
		if key != own {
			g.rival = avatar
		}
	}
}

func logUnlessStale(err error) {
	if err != nil && !errors.Is(err, replicate.ErrStale) {
		log.Print(err)
	}
}

// A whole game over links with a 200 ms round trip that lose one packet in ten.
// One player runs. The other fires three times at where the runner is drawn,
// which is metres behind where the server has it.
func Example_game() {
	var host Host
	if err := host.start(); err != nil {
		log.Fatal(err)
	}
	var runner, shooter Guest
	link, rng := clientutils.LinkConfig{Latency: 100 * time.Millisecond, LossPercent: 10}, clientutils.NewRand(1)
	for _, g := range []*Guest{&runner, &shooter} {
		g.up, g.down = clientutils.NewByteLink(link, rng), clientutils.NewByteLink(link, rng)
		if err := errors.Join(g.start(), host.join(&Seat{avatar: Avatar{Ammo: 10}, up: g.up, down: g.down})); err != nil {
			log.Fatal(err)
		}
	}

	dt := clientutils.StepForRate(30)
	for tick := range 180 {
		now := time.Duration(tick) * dt
		host.tick(now)
		runner.frame(func() Controls { return Controls{DX: 1} }, dt, now)
		shooter.frame(func() Controls {
			return Controls{Fire: tick == 60 || tick == 90 || tick == 120, AimX: shooter.rival.X}
		}, dt, now)
	}
	fmt.Println("avatars in view:", shooter.inView)
	fmt.Println("hits:", shooter.hits)
	fmt.Println("the shooter's ammunition:", shooter.me.Ammo, "and as the runner sees it:", runner.rival.Ammo)
	// Output:
	// avatars in view: 2
	// hits: 3
	// the shooter's ammunition: 7 and as the runner sees it: 0
}
