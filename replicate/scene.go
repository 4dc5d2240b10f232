package replicate

import (
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/earshot-go/earshot/replicate/internal/binding"
	"github.com/earshot-go/earshot/replicate/internal/predict"
	"github.com/earshot-go/earshot/replicate/internal/world"
)

// Scene is what one input may change: the entity that its client follows, and those that
// it controls. A game writes its step once, as a func(*Scene, I), and gives it to both
// [Command.Run] and [NewPrediction]. A client runs it many times for one input, so it
// should change nothing else. The scene, and what it hands out, last for the step.
type Scene struct {
	client *predict.Scene // on a client

	// The rest is for the server, and viewer is nil between steps.
	viewer   *Viewer
	input    uint64
	followed Key
	links    []world.Link
	members  []member    // in order of key
	edits    []editStore // by kind; made on first use
	err      error
}

// member is an entity in the server's scene.
type member struct {
	key        Key
	edits      editStore // once the step has asked for it
	teleported bool
}

// editStore is the *edits of some kind.
type editStore interface {
	commit(s *Server, m member, place int) error
}

// edits holds the copies that a step changes, at their members' places.
type edits[T any] struct {
	kind   *Kind[T]
	values [MaxControlled + 1]T
}

func (e *edits[T]) commit(s *Server, m member, place int) error {
	if err := binding.Round(s.bindings[e.kind.index], &e.values[place]); err != nil {
		return err
	}
	return e.kind.set(&s.setter, m.key, &e.values[place], m.teleported)
}

// Run runs a game's step for the command, on the viewer's [Scene]. Whatever the step
// has edited is then rounded, as by [Kind.Quantize], and set. An entity that it took out
// of range stays as it was, and is an [ErrRange].
func (c Command[T]) Run(v *Viewer, step func(scene *Scene, input T)) error {
	server := v.server
	if server == nil {
		return ErrNoViewer
	}
	s := &server.scene
	if s.viewer != nil {
		return fmt.Errorf("%w: Run was called from a step", ErrConfig)
	}
	s.begin(v, c.Seq)
	defer func() { s.viewer, s.members = nil, s.members[:0] }()
	step(s, c.Input)
	for place, m := range s.members {
		if m.edits != nil {
			s.err = errors.Join(s.err, m.edits.commit(server, m, place))
		}
	}
	return s.err
}

func (s *Scene) begin(v *Viewer, input uint64) {
	w := v.server.world
	s.viewer, s.input, s.followed, s.err = v, input, 0, nil
	s.links = w.Controlled(s.links, v.id)
	if key := v.sender.View.Interest.Followed(); w.Alive(key) {
		s.followed, s.links = key, append(s.links, world.EntityLink(key))
	}
	slices.Sort(s.links)
	for _, link := range slices.Compact(s.links) {
		s.members = append(s.members, member{key: Key(link)})
	}
	if s.edits == nil {
		s.edits = make([]editStore, len(v.server.bindings))
	}
}

// place returns where a key is among the members, or -1.
func (s *Scene) place(key Key) int {
	return slices.IndexFunc(s.members, func(m member) bool { return m.key == key })
}

// Followed returns the entity that the client follows, or the zero Key.
func (s *Scene) Followed() Key {
	if s.client != nil {
		return s.client.Followed()
	}
	return s.followed
}

// Teleport says that this step's edit of an entity is a jump, as [Kind.Teleport] does.
func (s *Scene) Teleport(key Key) {
	if s.client != nil {
		s.client.Teleport(key)
	} else if i := s.place(key); i >= 0 {
		s.members[i].teleported = true
	}
}

// Edit returns an entity's state for a step to change. It reports false unless that is
// of this kind and in the scene, which on a client takes [Predict]. Fields that the
// client is not shown are zero there.
func (k *Kind[T]) Edit(s *Scene, key Key) (state *T, ok bool) {
	if s.client != nil {
		if set := predict.SetOf[T](s.client, k.index, k.binding); set != nil {
			state = set.Edit(key)
		}
		return state, state != nil
	}
	i := s.place(key)
	if i < 0 || !k.Has(s.viewer.server, key) {
		return nil, false
	}
	if s.edits[k.index] == nil {
		s.edits[k.index] = &edits[T]{kind: k}
	}
	all := s.edits[k.index].(*edits[T])
	if m := &s.members[i]; m.edits == nil {
		m.edits = all
		all.values[i], _ = k.Value(s.viewer.server, key)
		binding.Detach(k.binding, &all.values[i]) // so that an edit that is refused leaves no trace
	}
	return &all.values[i], true
}

// EditAll yields [Kind.Edit] of every entity of this kind in the scene, in order of key.
func (k *Kind[T]) EditAll(s *Scene) iter.Seq2[Key, *T] {
	return func(yield func(Key, *T) bool) {
		if s.client != nil {
			if set := predict.SetOf[T](s.client, k.index, k.binding); set != nil {
				set.EditAll(yield)
			}
		}
		for _, m := range s.members {
			if state, ok := k.Edit(s, m.key); ok && !yield(m.key, state) {
				return
			}
		}
	}
}

// SpawnIn spawns an entity from a step, rounded as by [Kind.Quantize]. On the server the
// viewer owns it, it is in the viewer's space, and [Command.Run] returns any error. A client
// shows it at once, in [Predicted.Drawn], until the server's takes its place or is known not
// to come. It is not part of the scene. One input spawns at most 255. It needs format 2.
func (k *Kind[T]) SpawnIn(s *Scene, value T) {
	if s.client != nil {
		predict.Spawn(s.client, predict.SetOf[T](s.client, k.index, k.binding), value)
	} else if s.viewer != nil {
		value, _ = k.Quantize(value) // one that is out of range is refused below
		s.err = errors.Join(s.err, k.spawnPredicted(s.viewer, s.input, value))
	}
}
