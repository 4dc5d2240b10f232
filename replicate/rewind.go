package replicate

import (
	"iter"

	"github.com/earshot-go/earshot/replicate/internal/binding"
	"github.com/earshot-go/earshot/replicate/internal/codec"
)

// Instant is a moment as one client drew it. What a client draws depends on the
// time that it draws, and on which packets it had by then.
type Instant struct {
	// Tick is a server tick, with a fraction.
	Tick float64
	// Packet numbers the newest packet that counts. Zero means all so far.
	Packet uint64
}

func (at Instant) coded() codec.Instant {
	return codec.Instant{Tick: at.Tick, Packet: codec.Seq(at.Packet)}
}

func instantOf(at codec.Instant) Instant { return Instant{at.Tick, uint64(at.Packet)} }

// Rewind returns an entity as the viewer's client drew it at an instant, usually
// a [Command.Saw]. It repeats [Kind.At] over the updates that this client really
// got, so loss and a tight budget are accounted for. It reports false if the
// entity is gone or the client was not drawing it. Private fields are included,
// and collections and fields outside the schema are as last set.
//
// A client cannot claim an old instant: the tick is held within
// [Config.MaxRewind] of the last one, and if the packet or the update that it
// rests on is too old, the answer is the server's own state at that tick.
func (k *Kind[T]) Rewind(v *Viewer, key Key, at Instant) (value T, ok bool) {
	if v.server == nil {
		return value, false
	}
	if value, ok = k.Value(v.server, key); !ok {
		return value, false
	}
	cfg := &v.server.cfg
	tween, ok := v.sender.View.Rewind(key, at.coded(), float64(cfg.MaxRewind)/float64(cfg.interval()))
	if !ok {
		var none T
		return none, false
	}
	binding.Draw(v.server.bindings[k.index], &value, tween, nil)
	return value, true
}

// Rewound yields [Kind.Rewind] of every entity of this kind that the client was
// drawing, in order of key: the server's copy of [Kind.Drawn].
func (k *Kind[T]) Rewound(v *Viewer, at Instant) iter.Seq2[Key, T] {
	return func(yield func(Key, T) bool) {
		for i := 0; i < v.sender.View.Len(); i++ {
			key, _ := v.sender.View.At(i)
			if value, ok := k.Rewind(v, key, at); ok && !yield(key, value) {
				return
			}
		}
	}
}
