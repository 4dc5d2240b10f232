package schema

import "slices"

// Catalog lists a game's layouts. Kinds and events are known by their places in it.
type Catalog struct {
	Kinds  []*Layout
	Events []Event
	Input  *Layout // or nil
}

// Event is the layout of one kind of event.
type Event struct {
	*Layout
	Reliable bool
}

// HasKind reports whether l is the kind of that number.
func (c *Catalog) HasKind(index int, l *Layout) bool {
	return index < len(c.Kinds) && c.Kinds[index] == l
}

// HasEvent reports whether l is the event of that number.
func (c *Catalog) HasEvent(index int, l *Layout) bool {
	return index < len(c.Events) && c.Events[index].Layout == l
}

// HasHeight reports whether distances are measured in three dimensions.
func (c *Catalog) HasHeight() bool {
	return slices.ContainsFunc(c.Kinds, func(l *Layout) bool { return l.Axes[Y-X] != nil })
}
