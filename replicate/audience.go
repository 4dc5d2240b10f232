package replicate

import (
	"slices"

	"github.com/earshot-go/earshot/internal/sliceutil"
	"github.com/earshot-go/earshot/replicate/internal/interest"
	"github.com/earshot-go/earshot/replicate/internal/world"
)

// audiences finds an event's viewers without asking every one.
type audiences struct {
	groups    map[Group][]*Viewer // in order of id; none is empty
	observers interest.Observers
	places    []uint32
	found     []*Viewer
}

// candidates returns, in the order they were added, a list that holds all of an audience.
func (s *Server) candidates(to Audience) []*Viewer {
	a := &s.audiences
	a.found = a.found[:0]
	switch {
	case to.all:
		return s.viewers
	case to.viewer != nil:
		a.found = append(a.found, to.viewer)
	case to.subject != 0:
		a.observers.Refresh(len(s.viewers), func(place int) *interest.Interest { return &s.viewers[place].sender.View.Interest })
		a.places = a.observers.AppendCandidates(a.places[:0], to.subject)
		for _, place := range a.places {
			a.found = append(a.found, s.viewers[place])
		}
	default:
		return a.groups[to.group]
	}
	return a.found
}

func (a *audiences) setMember(group Group, v *Viewer, member bool) {
	list := a.groups[group]
	switch i, found := sliceutil.Search(list, v.id, viewerID); {
	case member && !found:
		a.groups[group] = slices.Insert(list, i, v)
	case !member && found && len(list) == 1:
		delete(a.groups, group)
	case !member && found:
		a.groups[group] = slices.Delete(list, i, i+1)
	}
}

func viewerID(v **Viewer) world.ViewerID { return (*v).id }
