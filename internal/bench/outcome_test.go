package bench

// part is one of the results of a tick.
type part int

const (
	partVisible part = iota
	partEntered
	partLeft
	partChosen
	partPlanEntered
	partPlanLeft
	partPlanHeader
	parts
)

// outcome sums up a tick, whatever the order in which viewers were served.
type outcome [parts]struct {
	Count int
	Sum   uint64
}

func (o *outcome) add(p part, viewer int, value uint64) {
	o[p].Count++
	o[p].Sum += mix(mix(uint64(viewer)) ^ value)
}

// set records ids whose order does not matter.
func (o *outcome) set(p part, viewer int, ids []uint32) {
	for _, id := range ids {
		o.add(p, viewer, uint64(id))
	}
}

// list records ids whose order does.
func (o *outcome) list(p part, viewer int, ids []uint32) {
	for i, id := range ids {
		o.add(p, viewer, uint64(i)<<32|uint64(id))
	}
}

// view does nothing on a nil outcome.
func (o *outcome) view(viewer int, visible, entered, left []uint32) {
	if o != nil {
		o.set(partVisible, viewer, visible)
		o.set(partEntered, viewer, entered)
		o.set(partLeft, viewer, left)
	}
}

func (o *outcome) plan(viewer int, entered, left []uint32, base, digest uint64) {
	o.set(partPlanEntered, viewer, entered)
	o.set(partPlanLeft, viewer, left)
	o.add(partPlanHeader, viewer, mix(base)^digest)
}

// mix is SplitMix64, as the set digest uses.
func mix(x uint64) uint64 {
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
