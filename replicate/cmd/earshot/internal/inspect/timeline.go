package inspect

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/earshot-go/earshot/replicate/internal/binding"
	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/format2"
	"github.com/earshot-go/earshot/replicate/internal/replica"
	"github.com/earshot-go/earshot/replicate/internal/schema"
)

const defaultPageLimit = 32 << 20

// timeline writes down what a replica is told, as the list of steps in web/data.d.ts.
type timeline struct {
	playback *replica.Playback
	limit    int
	full     schema.Tick // the first that did not fit, or 0

	steps   []byte // JSON, each with a comma after it
	ended   int    // how much of that is of whole frames
	layouts map[*schema.Layout]int
	shown   map[schema.Key]*shown
	crowd   []codec.Summary
	inGap   bool
}

// shown is an entity as the page has it.
type shown struct {
	layout *schema.Layout
	pose   schema.Pose
}

func newTimeline(b *replica.Playback, limit int) *timeline {
	t := &timeline{playback: b, limit: cmp.Or(limit, defaultPageLimit), layouts: map[*schema.Layout]int{}, shown: map[schema.Key]*shown{}}
	for n := range schema.MaxKinds {
		update := func(track *replica.Track) { t.update(track, n) }
		b.OnKind(n, replica.Handlers{Enter: update, Change: update, Leave: t.leave})
		b.OnEvent(n, func(_ *binding.Binding, v format2.Value) { t.event(n, v) })
	}
	return t
}

func (t *timeline) hasRoom() bool { return t.full == 0 && len(t.steps) <= t.limit }

// number writes a key as the page's numbers can hold it.
func number(key schema.Key) uint64 {
	return uint64(key.Index())<<schema.GenerationBits | uint64(key.Generation())
}

type pageField struct {
	Name string `json:"name"`
	Type string `json:"type"`
	Axis string `json:"axis"`
}

// layout returns a layout's number, and first describes it if it is new.
func (t *timeline) layout(l *schema.Layout) int {
	n, known := t.layouts[l]
	if !known {
		n, t.layouts[l] = len(t.layouts), len(t.layouts)
		fields := []pageField{}
		for _, f := range l.Fields {
			fields = append(fields, pageField{f.Name, f.Type.String(), [...]string{"", "x", "y", "z"}[f.Axis]})
		}
		described, _ := json.Marshal(fields) // which are only strings
		t.steps = fmt.Appendf(t.steps, `["layout",%s,%s],`, appendString(nil, l.Name), described)
	}
	return n
}

func (t *timeline) update(track *replica.Track, kind int) {
	if !t.hasRoom() {
		return
	}
	l, pose, old := t.playback.Match().Catalog.Kinds[kind], track.NewestPose(), t.shown[track.Key()]
	fresh := old == nil || old.layout != l || old.pose.Shape != pose.Shape
	if fresh {
		old = &shown{layout: l}
		t.shown[track.Key()] = old
		n := t.layout(l)
		t.steps = fmt.Appendf(t.steps, `["hold",%d,%d,%q],`, number(track.Key()), n, reasons(pose.Shape))
	}
	t.steps = fmt.Appendf(t.steps, `["set",%d`, number(track.Key()))
	for i := range l.Fields {
		if f := &l.Fields[i]; pose.Shape.Has(f.Need&schema.Access) && (fresh || differs(f, pose, old.pose)) {
			t.steps = appendValue(fmt.Appendf(t.steps, ",%d,", i), f, pose)
		}
	}
	t.steps = append(t.steps, "],"...)
	pose.State = append(old.pose.State[:0], pose.State...)
	old.pose = pose
}

func differs(f *schema.Field, a, b schema.Pose) bool {
	if f.Type.IsCollection() {
		return !a.Collections.At(f.Word).Equal(b.Collections.At(f.Word))
	}
	return !slices.Equal(a.State[f.Word:][:f.Span()], b.State[f.Word:][:f.Span()])
}

func reasons(sh schema.Shape) string {
	var all []string
	for _, r := range []struct {
		bit  schema.Shape
		name string
	}{{schema.Followed, "followed"}, {schema.Near, "near"}, {schema.Subscribed, "subscribed"}, {schema.Owner, "owned"}, {schema.Controlled, "controlled"}} {
		if sh.Has(r.bit) {
			all = append(all, r.name)
		}
	}
	return strings.Join(all, ", ")
}

func (t *timeline) leave(track *replica.Track, why replica.Departure) {
	delete(t.shown, track.Key())
	if t.hasRoom() {
		t.steps = fmt.Appendf(t.steps, `["leave",%d,%q],`, number(track.Key()), why)
	}
}

func (t *timeline) event(kind int, v format2.Value) {
	if !t.hasRoom() {
		return
	}
	l := t.playback.Match().Catalog.Events[kind].Layout
	n := t.layout(l)
	t.steps = fmt.Appendf(t.steps, `["event",%d`, n)
	for i := range l.Fields {
		t.steps = appendValue(append(t.steps, ','), &l.Fields[i], schema.Pose{State: v.State, Collections: v.Collections})
	}
	t.steps = append(t.steps, "],"...)
}

// endFrame says which tick the steps since the last call belong to.
func (t *timeline) endFrame(tick schema.Tick, inGap bool) {
	if t.full != 0 {
		return
	}
	if crowd, bounds := t.playback.Crowd(); !slices.Equal(crowd, t.crowd) {
		t.crowd, t.steps = append(t.crowd[:0], crowd...), append(t.steps, `["crowds"`...)
		for _, s := range crowd {
			x, z := s.Centre(bounds)
			t.steps = fmt.Appendf(t.steps, ",[%v,%v,%d]", x, z, s.Count)
		}
		t.steps = append(t.steps, "],"...)
	}
	switch {
	case !t.hasRoom():
		t.steps, t.full = t.steps[:t.ended], tick
	case len(t.steps) > t.ended || inGap != t.inGap:
		t.steps = fmt.Appendf(t.steps, `["tick",%d,%t],`, tick, inGap)
		t.ended, t.inGap = len(t.steps), inGap
	}
}
