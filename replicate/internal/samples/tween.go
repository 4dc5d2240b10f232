package samples

import "github.com/earshot-go/earshot/replicate/internal/schema"

// These draw at the tick at, from the samples up to the one numbered newest.

// TweenLife draws as format 2 does: from a stay's first tick to the end of its last.
func (r *Ring) TweenLife(newest int, at float64) (schema.Tween, bool) {
	i := newest
	for i > 0 && float64(r.At(i).Tick) > at {
		i--
	}
	switch s := r.At(i); {
	case float64(s.Tick) > at:
		return schema.Tween{From: r.Pose(i)}, r.Pruned
	case s.Gone:
		return schema.Tween{From: r.Pose(i)}, at < float64(s.Tick+1)
	}
	return r.tweenFrom(i, newest, at), true
}

// TweenStay draws as format 1 does: a held entity at any time, and no other.
func (r *Ring) TweenStay(newest int, at float64, held bool) (schema.Tween, bool) {
	if r.At(newest).Gone && !held {
		return schema.Tween{}, false
	}
	i := newest
	for i > 0 && float64(r.At(i).Tick) > at && !r.At(i-1).Gone {
		i--
	}
	return r.tweenFrom(i, newest, at), true
}

func (r *Ring) tweenFrom(i, newest int, at float64) schema.Tween {
	if i == newest || float64(r.At(i).Tick) > at {
		return schema.Tween{From: r.Pose(i)}
	}
	next := r.At(i + 1)
	return schema.Tween{From: r.Pose(i), To: r.Pose(i + 1), Progress: next.Timing.Progress(r.At(i).Tick, next.Tick, at)}
}
