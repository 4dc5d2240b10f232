package game

import (
	"errors"

	"github.com/earshot-go/earshot/replicate"
)

const handful = 3 // is what one Gather takes

// handle answers a kind of request with a rule's result, or refuses it with the rule's error.
func handle[Q, R any](w *World, request *replicate.Request[Q, R], rule func(*member, Q) (R, error)) error {
	return request.Handle(w.Server, func(call replicate.Call[Q, R]) {
		reply, err := rule(w.members[call.From], call.Request)
		if err != nil {
			err = call.Refuse(err.Error())
		} else {
			err = call.Reply(reply)
		}
		if err != nil {
			call.From.Close() // it is too far behind to be told
		}
	})
}

// reaches reports whether a member is on foot, and at a point of a space.
func (w *World) reaches(m *member, space replicate.Space, x, z float32) bool {
	p := w.player(m.key)
	return p.Cart == 0 && w.spaceOf(m.key) == space && Length(p.X-x, p.Z-z) <= Reach
}

func (p *Player) add(item Item, count int) {
	if p.Bag == nil {
		p.Bag = map[Item]int{}
	}
	p.Bag[item] += count
}

func (w *World) gather(m *member, target Target) (Stack, error) {
	d, ok := Deposits.Value(w.Server, target.Key)
	if !ok || !w.reaches(m, w.spaceOf(target.Key), d.X, d.Z) {
		return Stack{}, errors.New("that is out of reach")
	}
	if d.Left == 0 {
		return Stack{}, errors.New("nothing is left")
	}
	got := Stack{d.Item, min(d.Left, handful)}
	edit(w, Deposits, target.Key, func(d *Deposit) { d.Left -= got.Count })
	edit(w, Players, m.key, func(p *Player) { p.add(got.Item, got.Count) })
	return got, nil
}

func (w *World) craft(m *member, want Stack) (Stack, error) {
	if bag := w.player(m.key).Bag; want.Item != Arrows || min(bag[Wood], bag[Stone]) < want.Count {
		return Stack{}, errors.New("only arrows can be made, each of a wood and a stone")
	}
	edit(w, Players, m.key, func(p *Player) {
		p.add(Wood, -want.Count)
		p.add(Stone, -want.Count)
		p.add(Arrows, want.Count)
	})
	return want, nil
}

func (w *World) ride(m *member, target Target) (Seat, error) {
	if target.Key == 0 {
		w.dismount(m.key)
		return Seat{}, nil
	}
	cart, ok := Carts.Value(w.Server, target.Key)
	switch {
	case !ok || !w.reaches(m, w.spaceOf(target.Key), cart.X, cart.Z):
		return Seat{}, errors.New("that is out of reach")
	case cart.Passenger != 0:
		return Seat{}, errors.New("the cart is full")
	case cart.Driver != 0:
		w.seat(target.Key, cart.Driver, m.key)
	default:
		w.seat(target.Key, m.key, 0)
	}
	return Seat{Driving: cart.Driver == 0}, nil
}

// seat puts players in a cart, and gives the driver's client control of it.
func (w *World) seat(cart, driver, passenger replicate.Key) {
	edit(w, Carts, cart, func(c *Cart) {
		c.Driver, c.Passenger = driver, passenger
		if driver == 0 {
			c.VX, c.VZ = 0, 0
		}
	})
	for i, rider := range []replicate.Key{driver, passenger} {
		edit(w, Players, rider, func(p *Player) {
			p.Cart, p.X, p.Z = cart, float32(i)-0.5, 0
			w.check(w.Server.SetParent(rider, cart))
		})
	}
	relations, _ := w.Server.Relations(driver)
	w.check(w.Server.SetController(cart, relations.Owner))
}

// dismount sets a player down beside its cart, if it has one. Whoever stays then drives.
func (w *World) dismount(key replicate.Key) {
	cartKey := w.player(key).Cart
	cart, ok := Carts.Value(w.Server, cartKey)
	if !ok {
		return
	}
	edit(w, Players, key, func(p *Player) { p.Cart, p.X, p.Z = 0, cart.X, onGround(cart.Z+2) })
	w.check(w.Server.SetParent(key, 0))
	if cart.Driver == key {
		cart.Driver = cart.Passenger
	}
	w.seat(cartKey, cart.Driver, 0)
}

// travel opens a dungeon for one player, or closes it behind them.
func (w *World) travel(m *member, to Place) (Place, error) {
	from := w.spaceOf(m.key)
	switch {
	case to.Dungeon == (from != 0):
		return Place{}, errors.New("you are there already")
	case !w.reaches(m, from, GateX, GateZ):
		return Place{}, errors.New("the gate is out of reach")
	}
	var space replicate.Space
	if to.Dungeon {
		w.lastSpace = max(1, w.lastSpace+1)
		space = w.lastSpace
		w.addWolves(space, 12)
	}
	w.closeDungeon(from)
	edit(w, Players, m.key, func(p *Player) { p.InDungeon = to.Dungeon })
	w.check(w.Server.SetSpace(m.key, space))
	w.sendTerrain(m, to)
	return to, nil
}

func (w *World) sendTerrain(m *member, place Place) {
	m.terrain.Cancel()
	var err error
	if m.terrain, err = Terrain.Send(m.viewer, place, w.ground[place]); err != nil {
		m.viewer.Close() // it is too far behind
	}
}

func (w *World) say(from *replicate.Viewer, line Line) {
	line.Name = w.player(w.members[from].key).Name
	err := Chat.Send(w.Server, replicate.ToAll(), line)
	if missed, ok := errors.AsType[*replicate.DeliveryError](err); ok {
		for _, v := range missed.Viewers {
			v.Close() // it is too far behind
		}
	} else {
		w.check(err)
	}
}
