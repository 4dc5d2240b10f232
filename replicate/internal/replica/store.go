package replica

import (
	"github.com/earshot-go/earshot/internal/sliceutil"
	"github.com/earshot-go/earshot/replicate/internal/binding"
	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/samples"
	"github.com/earshot-go/earshot/replicate/internal/schema"
)

// Entry finds a track by its key.
type Entry struct {
	Key   schema.Key
	Track *Track
}

func entryKey(e *Entry) schema.Key { return e.Key }

func find(entries []Entry, key schema.Key) *Track {
	if i, found := sliceutil.Search(entries, key, entryKey); found {
		return entries[i].Track
	}
	return nil
}

// kind is one of the server's kinds, as the game knows it.
type kind struct {
	layout     *schema.Layout
	number     uint8            // the server's
	own        int              // the game's, or -1 if it has no such kind
	definition *binding.Binding // or nil
	binding    *binding.Binding // from layout to the game's struct, or nil
	spare      sliceutil.FreeList[*Track]
}

// store owns a replica's tracks.
type store struct {
	kinds     []kind // by the server's numbers
	hasRefs   bool   // some kind has a reference
	bounds    schema.Bounds
	entries   []Entry // in order of key
	added     []Entry // in order of key, until merge
	lingering int     // tracks of entities that have left
	memory    int64   // about the bytes in all tracks, spare ones too
}

func newStore(m *binding.Match, d *binding.Definitions) store {
	s := store{bounds: m.Catalog.Bounds()}
	for i, l := range m.Catalog.Kinds {
		k := kind{layout: l, number: uint8(i), own: m.Kinds.Own[i]}
		if k.own >= 0 && m.Kinds.Bindings[k.own] != nil {
			k.definition, k.binding = d.Kinds[k.own], m.Kinds.Bindings[k.own]
		}
		s.kinds, s.hasRefs = append(s.kinds, k), s.hasRefs || len(l.Refs) > 0
	}
	return s
}

// add returns an empty track for a stream with the given history, which can be
// found after merge.
func (s *store) add(key schema.Key, number uint8, history schema.Tick) *Track {
	k := &s.kinds[number]
	t, ok := k.spare.Take()
	if ok && t.Cap() < samplesFor(history) {
		s.memory, ok = s.memory-samples.Bytes(k.layout, t.Cap()), false
	}
	if !ok {
		t = newTrack(k, samplesFor(history))
		s.memory += samples.Bytes(k.layout, t.Cap())
	}
	t.key = key
	s.added = append(s.added, Entry{key, t})
	return t
}

func (s *store) merge() {
	s.entries, s.added = sliceutil.Merge(s.entries, s.added, entryKey), s.added[:0]
}

func (s *store) release(t *Track) {
	s.memory -= t.clear()
	t.kind.spare.Put(t)
}

// sweep lets go of the entities whose departure the server now builds on, and
// that were last there before the given tick.
func (s *store) sweep(base codec.Seq, before schema.Tick) {
	if s.lingering == 0 {
		return
	}
	kept := s.entries[:0]
	for _, e := range s.entries {
		if e.Track.spent(base) && e.Track.Newest().Tick < before {
			s.release(e.Track)
			s.lingering--
		} else {
			kept = append(kept, e)
		}
	}
	s.entries = kept
}

func (s *store) clear() {
	for _, e := range s.entries {
		s.release(e.Track)
	}
	s.entries, s.lingering = s.entries[:0], 0
}
