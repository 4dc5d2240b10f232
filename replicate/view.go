package replicate

import (
	"slices"

	"github.com/earshot-go/earshot/field"
)

// look brings the viewer's entries up to date with what it should see now.
func (v *Viewer) look(b *bench) {
	s := v.server
	b.ids = b.ids[:0]
	v.warmEntries(b)
	if grow := len(s.entities) - len(b.marks); grow > 0 {
		b.marks = append(b.marks, make([]uint8, grow)...)
	}
	following := v.ride()
	v.markNear(b)
	if following {
		b.mark(s, v.followed.Index(), shapeNear)
	}
	v.markSubscribed(b)
	if s.cfg.Veto != nil {
		v.unmarkVetoed(b)
	}
	if s.children > 0 {
		v.markChildren(b)
	}
	if following && b.marks[v.followed.Index()] != 0 {
		b.marks[v.followed.Index()] |= uint8(shapeFollowed)
	}
	v.match(b)
}

// ride moves the eye to the followed entity, and reports whether there is one.
func (v *Viewer) ride() bool {
	s := v.server
	if s.live(v.followed) == nil {
		return false
	}
	if root := s.root(v.followed.Index()); s.entities[root].flags&isIndexed != 0 {
		v.eye, v.hasEye = s.positions[root], true
	}
	return true
}

func (s *Server) distanceSquared(eye, p field.Point) float32 {
	dx, dy, dz := p.X-eye.X, p.Y-eye.Y, p.Z-eye.Z
	ground := float32(dx*dx) + float32(dz*dz)
	if !s.hasHeight {
		return ground
	}
	return ground + float32(dy*dy)
}

func (v *Viewer) markNear(b *bench) {
	s := v.server
	if !v.hasEye {
		return
	}
	reach := v.radius + v.margin
	b.ids = s.grid.AppendWithin(b.ids, v.eye.X, v.eye.Z, reach)
	if s.hasHeight || v.margin > 0 {
		b.ids = slices.DeleteFunc(b.ids, func(index uint32) bool {
			d := s.distanceSquared(v.eye, s.positions[index])
			if d <= v.radius*v.radius || d > reach*reach {
				return d > reach*reach
			}
			return !v.shapeOf(s.keyAt(index)).has(shapeNear)
		})
	}
	for _, index := range b.ids {
		b.marks[index] = uint8(shapeNear)
	}
}

// mark adds a reason to see an entity, which for a child is a reason to see its root.
func (b *bench) mark(s *Server, index uint32, reason shape) {
	if s.entities[index].flags&isLive != 0 {
		b.markOne(s, s.root(index), uint8(reason))
	}
}

func (b *bench) markOne(s *Server, index uint32, reasons uint8) {
	if s.entities[index].flags&isLive == 0 {
		return
	}
	if b.marks[index] == 0 {
		b.ids = append(b.ids, index)
	}
	b.marks[index] |= reasons
}

func (v *Viewer) markSubscribed(b *bench) {
	s := v.server
	for _, index := range s.always {
		b.mark(s, index, shapeSubscribed)
	}
	b.links = s.links.AppendFollowed(b.links[:0], v.link)
	for i := 0; i < len(b.links); i++ {
		if target := b.links[i]; target&groupLink != 0 {
			b.links = s.links.AppendFollowed(b.links, target)
		} else {
			b.mark(s, Key(target).Index(), shapeSubscribed)
		}
	}
}

func (v *Viewer) vetoes(key Key) bool {
	veto := v.server.cfg.Veto
	if veto == nil || key == v.followed || !veto(v, key) {
		return false
	}
	for up := v.followed; v.server.live(up) != nil; up = v.server.details[up.Index()].parent {
		if up == key {
			return false
		}
	}
	return true
}

func (v *Viewer) unmarkVetoed(b *bench) {
	b.ids = slices.DeleteFunc(b.ids, func(index uint32) bool {
		if v.vetoes(v.server.keyAt(index)) {
			b.marks[index] = 0
		}
		return b.marks[index] == 0
	})
}

func (v *Viewer) markChildren(b *bench) {
	s := v.server
	for i := 0; i < len(b.ids); i++ {
		parent := b.ids[i]
		for _, child := range s.details[parent].children {
			if !v.vetoes(child) {
				b.markOne(s, child.Index(), b.marks[parent])
			}
		}
	}
}

// match gives every marked entity an entry that says why it is in view,
// takes the rest out of view, and leaves no mark behind.
func (v *Viewer) match(b *bench) {
	s := v.server
	marks, entries := b.marks, v.entries
	fresh := len(b.ids)
	for i := 0; ; i++ {
		skipped, inView := skipUnchanged(entries[i:], marks, s.generations)
		if i, fresh = i+skipped, fresh-inView; i == len(entries) {
			break
		}
		n := &entries[i]
		r := v.walk(n)
		if n.shape = 0; s.generations[n.index] == n.generation && marks[n.index] != 0 {
			n.shape, marks[n.index] = shape(marks[n.index]), 0
			fresh--
		}
		r.since, r.destroyed = s.tick, n.shape == 0 && s.live(n.key()) == nil
	}
	entered := b.ids[:0]
	for i := 0; len(entered) < fresh; i++ {
		if index := b.ids[i]; marks[index] != 0 {
			entered = append(entered, index)
		}
	}
	slices.Sort(entered)
	v.reserve(len(entered))
	b.added = b.added[:0]
	for _, index := range entered {
		b.added = append(b.added, entry{index: index, record: v.newRecord(), generation: s.generations[index], shape: shape(marks[index]), kind: s.entities[index].kind})
		marks[index] = 0
	}
	v.entries = merge(v.entries, b.added, (*entry).key)
}

// skipUnchanged passes over the first entries for as long as their marks say what
// they said before, and clears those marks. It counts them, and those in view.
func skipUnchanged(entries []entry, marks []uint8, generations []uint16) (skipped, inView int) {
	marks = marks[:len(generations)]
	for i := range entries {
		n := &entries[i]
		if n.shape == 0 && (marks[n.index] == 0 || generations[n.index] != n.generation) {
			inView--
			continue
		}
		if shape(marks[n.index]) != n.shape&shapeSighting || generations[n.index] != n.generation {
			return i, inView + i
		}
		marks[n.index] = 0
	}
	return len(entries), inView + len(entries)
}

// reshape works out which private fields and references of an entity in view
// the viewer may see. It returns when one of those fields last changed.
func (v *Viewer) reshape(n *entry, r *record, e *entity) uint64 {
	s := v.server
	t, d := s.tables[e.kind], &s.details[n.index]
	sh := n.shape & shapeSighting
	if d.owner == v {
		sh |= shapeOwner | t.private
	} else if t.private.has(shapeGroup) && slices.Contains(v.groups, d.group) {
		sh |= shapeGroup
	}
	for i, ref := range t.refs {
		if bit := shapeRef << i; (sh | bit).has(ref.need) && v.Sees(t.target(t.current(e), i)) {
			sh |= bit
		}
	}
	if sh != n.shape {
		n.shape, r.since = sh, s.tick
	}
	return t.privateChange(e.row, sh)
}
