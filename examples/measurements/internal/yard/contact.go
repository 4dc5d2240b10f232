package yard

const (
	inverseInertia = 6 // of a unit cube of unit mass, about any axis
	friction       = 0.6
	slop           = 0.01 // the overlap that is left alone, in metres
	pushOut        = 0.2  // the share of any deeper overlap that one tick removes
	iterations     = 8
)

// solid is a body as the solver sees it.
type solid struct {
	Body
	spin     Vec
	mobility float32 // inverse mass: 1 for a cube, 0 for the plough and the ground
}

// contact is a point at which a may not move into b.
type contact struct {
	a, b       *solid
	armA, armB Vec     // from each centre to the point
	normal     Vec     // from b towards a
	least      float32 // the slowest speed at which they may part
	mass       float32 // felt along the normal
	slideMass  float32 // a lower bound on that felt across it
	push       float32 // the normal impulse so far
	drag       Vec     // the friction impulse so far
}

// newContact describes two surfaces that are gap apart; a negative gap is an overlap.
func newContact(a, b *solid, point, normal Vec, gap float32) contact {
	c := contact{a: a, b: b, armA: point.Sub(a.Position), armB: point.Sub(b.Position), normal: normal}
	c.mass = 1 / (a.give(c.armA.cross(normal)) + b.give(c.armB.cross(normal)))
	c.slideMass = 1 / (a.give(c.armA) + b.give(c.armB))
	if gap > 0 {
		c.least = -gap * TickRate
	} else if gap < -slop {
		c.least = -(gap + slop) * (pushOut * TickRate)
	}
	return c
}

// give is the speed that a unit impulse on the given lever gives to its own point.
func (s *solid) give(lever Vec) float32 {
	return float32(s.mobility * (1 + float32(inverseInertia*lever.dot(lever))))
}

// solve moves the contact's impulses one step towards no overlap and Coulomb friction.
func (c *contact) solve() {
	push := max(0, c.push+float32(c.mass*(c.least-c.velocity().dot(c.normal))))
	if push == 0 && c.push == 0 {
		return
	}
	c.apply(c.normal.Scale(push - c.push))
	c.push = push

	v := c.velocity()
	slide := v.Sub(c.normal.Scale(v.dot(c.normal)))
	drag := c.drag.Sub(slide.Scale(c.slideMass))
	if size, limit := drag.Len(), friction*push; size > limit {
		drag = drag.Scale(limit / size)
	}
	c.apply(drag.Sub(c.drag))
	c.drag = drag
}

// velocity is that of a's point relative to b's.
func (c *contact) velocity() Vec {
	return c.a.Velocity.Add(c.a.spin.cross(c.armA)).Sub(c.b.Velocity.Add(c.b.spin.cross(c.armB)))
}

func (c *contact) apply(impulse Vec) {
	c.a.kick(impulse, c.armA)
	c.b.kick(impulse.Scale(-1), c.armB)
}

func (s *solid) kick(impulse, arm Vec) {
	if s.mobility != 0 {
		s.Velocity = s.Velocity.Add(impulse)
		s.spin = s.spin.Add(arm.cross(impulse).Scale(inverseInertia))
	}
}
