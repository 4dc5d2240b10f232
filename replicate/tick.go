package replicate

import "time"

// Tick closes one tick: what was spawned, set or despawned since the last call
// becomes the world that viewers are told about. Budgets and keep-alives are
// measured in now. Their time never goes back: it stands still through a small
// step backwards, and carries on from there after one of over a second.
func (s *Server) Tick(now time.Duration) {
	if step := now - s.clock; s.tick == 0 || now < s.clock && uint64(-step) > uint64(time.Second) {
		s.clock = now
	} else if now > s.clock {
		s.clock, s.now = now, s.now+time.Duration(min(uint64(step), uint64(time.Hour)))
	}
	s.tick++
	s.changed = 0
	for _, index := range s.touched {
		s.commit(index)
	}
	s.touched = s.touched[:0]
	s.index()
	s.makeSheets()
	s.refreshCrowd()
}

func (s *Server) touch(index uint32, flags entityFlags) {
	e := &s.entities[index]
	if e.flags&isTouched == 0 {
		s.touched = append(s.touched, index)
	}
	e.flags |= isTouched | flags
}

func (s *Server) commit(index uint32) {
	e := &s.entities[index]
	if e.flags&isDoomed != 0 {
		s.remove(index)
		return
	}
	t := s.tables[e.kind]
	if e.flags&(isLive|isReassigned) != isLive {
		s.reassign(index)
	}
	public, moved := t.commit(e, s.tick)
	if public {
		if e.changed != s.tick-1 {
			e.steady = 0
		}
		e.changed, e.stirred, e.steady = s.tick, s.tick, min(e.steady+1, MaxHistory)
		s.changed++
	}
	if e.flags&hasJumped != 0 {
		t.rows[e.row].jumps.note(s.tick)
		e.steady = 0
	}
	e.flags &^= isTouched | hasJumped | isReassigned
	if moved {
		e.flags |= hasMoved
	}
	if public && t.placed() {
		at, was := t.position(t.stateIn(t.staged, e.row)), &s.positions[index]
		s.stale = s.stale || at.X != was.X || at.Z != was.Z
		*was = at
	}
}

// reassign brings an entity to life, or applies its new owner, group and parent.
func (s *Server) reassign(index uint32) {
	e, d := &s.entities[index], &s.details[index]
	t := s.tables[e.kind]
	if d.group != d.nextGroup {
		self := link(s.keyAt(index))
		s.links.Unsubscribe(d.group.link(), self)
		if d.nextGroup != 0 {
			s.links.Subscribe(d.nextGroup.link(), self)
		}
	}
	d.owner, d.group = d.nextOwner, d.nextGroup
	s.attach(s.keyAt(index))
	e.flags = e.flags&^(isIndexed|isSpecial|isFickle) | isLive
	e.stirred, e.steady = s.tick, 0
	if t.placed() && d.parent == 0 {
		e.flags |= isIndexed
	}
	if d.owner != nil || len(t.classes) > 1 {
		e.flags |= isSpecial
	}
	if len(t.refs) > 0 || t.private.has(shapeGroup) && d.group != 0 {
		e.flags |= isFickle
	}
	s.stale = true
}

func (s *Server) remove(index uint32) {
	e, key := &s.entities[index], s.keyAt(index)
	s.unused = s.links.Remove(s.unused[:0], link(key))
	s.setAlways(index, false)
	s.attach(key)
	for d := &s.details[index]; len(d.children) > 0; {
		s.reassign(d.children[len(d.children)-1].Index())
	}
	s.tables[e.kind].removeRow(e.row)
	s.details[index] = detail{children: s.details[index].children[:0]}
	e.flags = 0
	s.slots.Free(key)
	s.stale = true
}

// index counts every entity's quiet ticks, and files the positions by cell.
func (s *Server) index() {
	if s.stale {
		s.grid.Clear()
	}
	for i := range s.entities {
		e := &s.entities[i]
		s.rest.Observe(uint32(i), e.flags&hasMoved != 0)
		e.flags &^= hasMoved
		if s.stale && e.flags&isIndexed != 0 {
			s.grid.Insert(uint32(i), s.positions[i].X, s.positions[i].Z)
		}
	}
	if s.stale {
		s.grid.Build()
		s.stale = false
	}
}
