package replica

import (
	"github.com/earshot-go/earshot/internal/sliceutil"
	"github.com/earshot-go/earshot/replicate/internal/codec"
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

// store owns a replica's tracks.
type store struct {
	catalog   *schema.Catalog
	entries   []Entry                      // in order of key
	added     []Entry                      // in order of key, until merge
	spare     []sliceutil.FreeList[*Track] // by kind
	lingering int                          // tracks of entities that have left
}

func newStore(c *schema.Catalog) store {
	return store{catalog: c, spare: make([]sliceutil.FreeList[*Track], len(c.Kinds))}
}

// add returns an empty track, which can be found after merge.
func (s *store) add(key schema.Key, kind uint8) *Track {
	t, ok := s.spare[kind].Take()
	if !ok {
		t = newTrack(s.catalog.Kinds[kind], kind)
	}
	t.key, t.count = key, 0
	s.added = append(s.added, Entry{key, t})
	return t
}

func (s *store) merge() {
	s.entries, s.added = sliceutil.Merge(s.entries, s.added, entryKey), s.added[:0]
}

// sweep lets go of the entities whose departure the server now builds on.
func (s *store) sweep(base codec.Seq) {
	if s.lingering == 0 {
		return
	}
	kept := s.entries[:0]
	for _, e := range s.entries {
		if e.Track.spent(base) {
			s.spare[e.Track.kind].Put(e.Track)
			s.lingering--
		} else {
			kept = append(kept, e)
		}
	}
	s.entries = kept
}

func (s *store) clear() {
	for _, e := range s.entries {
		s.spare[e.Track.kind].Put(e.Track)
	}
	s.entries, s.lingering = s.entries[:0], 0
}
