package replicate

import (
	"fmt"

	"github.com/earshot-go/earshot/field"
)

// entity is what serving a viewer reads for everything in view. It is kept
// small; the rest is in detail.
type entity struct {
	changed uint64 // the tick of the last public change
	stirred uint64 // and of the last such change or reassignment
	row     uint32
	kind    uint8
	flags   entityFlags
	head    uint8 // its newest version's place in the ring
	steady  uint8 // see steadyFor
}

type entityFlags uint16

const (
	isLive    entityFlags = 1 << iota // spawned before the last tick, and not removed by it
	isIndexed                         // live, with a position and no parent
	isSpecial                         // viewers' shapes depend on more than why they see it
	isFickle                          // and on more than its owner
	isTouched
	isDoomed
	hasJumped
	hasMoved
	isReassigned // its owner, group or parent has been set
)

type detail struct {
	group, nextGroup   Group
	owner, nextOwner   *Viewer
	parent, nextParent Key
	children           []Key
}

func (s *Server) keyAt(index uint32) Key { return newKey(index, s.generations[index]) }

// slot returns the entity that key names or last named, if its slot has not moved on.
func (s *Server) slot(key Key) *entity {
	if index := uint64(key) >> generationBits; index < uint64(len(s.entities)) {
		if s.generations[index] == key.Generation() {
			return &s.entities[index]
		}
	}
	return nil
}

// live returns the entity if it is part of the last tick's world, or nil.
func (s *Server) live(key Key) *entity {
	if e := s.slot(key); e != nil && e.flags&isLive != 0 {
		return e
	}
	return nil
}

// check is Alive with an error.
func (s *Server) check(key Key) error {
	if !s.Alive(key) {
		return fmt.Errorf("%w: %v", ErrNoEntity, key)
	}
	return nil
}

// spawn adds an entity whose state is in its table's scratch.
func (s *Server) spawn(kind int) (Key, *entity, error) {
	if s.living == s.cfg.EntityLimit {
		return 0, nil, fmt.Errorf("%w: %d entities", ErrLimit, s.living)
	}
	key, ok := s.slots.Alloc()
	if !ok {
		return 0, nil, fmt.Errorf("%w: every key has been used", ErrLimit)
	}
	index := key.Index()
	if int(index) == len(s.entities) {
		s.entities = append(s.entities, entity{})
		s.generations = append(s.generations, 0)
		s.details = append(s.details, detail{})
		s.positions = append(s.positions, field.Point{})
	}
	s.entities[index] = entity{row: s.tables[kind].addRow(), kind: uint8(kind)}
	s.generations[index] = key.Generation()
	s.touch(index, 0)
	s.living++
	return key, &s.entities[index], nil
}

// Alive reports whether key names an entity that has not been despawned.
func (s *Server) Alive(key Key) bool {
	e := s.slot(key)
	return e != nil && e.flags != 0 && e.flags&isDoomed == 0
}

// Despawn destroys an entity. Its key is stale at once, viewers hear of it after
// the next tick, and its children live on without a parent.
func (s *Server) Despawn(key Key) error {
	if err := s.check(key); err != nil {
		return err
	}
	s.touch(key.Index(), isDoomed)
	s.living--
	return nil
}
