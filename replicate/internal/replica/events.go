package replica

import (
	"slices"

	"github.com/earshot-go/earshot/internal/sliceutil"
	"github.com/earshot-go/earshot/replicate/internal/binding"
	"github.com/earshot-go/earshot/replicate/internal/format2"
	"github.com/earshot-go/earshot/replicate/internal/message"
	"github.com/earshot-go/earshot/replicate/internal/schema"
)

// EventHandler takes an event, whose value is valid during the call.
type EventHandler func(b *binding.Binding, value format2.Value)

// PayloadHandler is told of a download that has begun.
type PayloadHandler func(b *binding.Binding, header format2.Value, t *message.Transfer)

// The most events, and bytes of them, that wait to be drawn. Beyond either, the oldest go early.
const (
	maxWaitingEvents = 4096
	maxWaitingBytes  = 4 * schema.MaxFootprint
)

// events hands events to the game, as they arrive and when their ticks are drawn.
type events struct {
	onArrival, onDrawn []EventHandler // by kind; any may be nil
	tick               schema.Tick    // of the one being handled, or the last
	waiting            []waitingEvent // in order of arrival
	bytes              int64          // of those
	spare              sliceutil.FreeList[[]uint32]
}

func newEvents(kinds int) events {
	return events{onArrival: make([]EventHandler, kinds), onDrawn: make([]EventHandler, kinds)}
}

type waitingEvent struct {
	message.Event
	binding *binding.Binding
	handled bool
}

// OnEvent sets the handler for a kind of event as it arrives.
func (p *Replica) OnEvent(kind int, handle EventHandler) { p.events.onArrival[kind] = handle }

// OnDrawnEvent sets the handler for a kind of event once its tick is drawn.
func (p *Replica) OnDrawnEvent(kind int, handle EventHandler) { p.events.onDrawn[kind] = handle }

// OnPayload sets the handler for a kind of download.
func (p *Replica) OnPayload(kind int, handle PayloadHandler) { p.onPayload[kind] = handle }

// EventTick returns the tick of the event being handled.
func (p *Replica) EventTick() schema.Tick { return p.events.tick }

// arrive takes an event, numbered as the server has it.
func (q *events) arrive(e *message.Event, pairs *binding.Pairs) {
	kind := pairs.Own[e.Kind]
	if kind < 0 {
		return
	}
	b := pairs.Bindings[kind]
	if q.onDrawn[kind] != nil {
		state, _ := q.spare.Take()
		value := format2.Value{State: append(state[:0], e.State...), Collections: e.Collections}
		q.waiting = append(q.waiting, waitingEvent{Event: message.Event{Kind: kind, Tick: e.Tick, Value: value}, binding: b})
		q.bytes += value.Footprint()
		if len(q.waiting) > maxWaitingEvents || q.bytes > maxWaitingBytes {
			defer q.reach(float64(q.waiting[0].Tick))
		}
	}
	if handle := q.onArrival[kind]; handle != nil {
		q.tick = e.Tick
		handle(b, e.Value)
	}
}

// reach hands over the waiting events up to a tick.
func (q *events) reach(tick float64) {
	defer func() { q.waiting = slices.DeleteFunc(q.waiting, func(e waitingEvent) bool { return e.handled }) }()
	each(len(q.waiting), func(i int) {
		e := &q.waiting[i]
		if float64(e.Tick) > tick {
			return
		}
		e.handled, q.tick, q.bytes = true, e.Tick, q.bytes-e.Footprint()
		q.spare.Put(e.State) // nothing takes it before the next packet
		if handle := q.onDrawn[e.Kind]; handle != nil {
			handle(e.binding, e.Value)
		}
	})
}

// listener is a replica, as its session needs it.
type listener Replica

func (p *listener) Schema(c *schema.Catalog) error {
	m, err := (*Replica)(p).matchTo(c)
	if err == nil {
		(*Replica)(p).use(m)
	}
	return err
}

func (p *listener) Event(e *message.Event) { p.events.arrive(e, &p.match.Events) }

func (p *listener) Payload(kind int, header format2.Value, t *message.Transfer) {
	if own := p.match.Payloads.Own[kind]; own >= 0 && p.onPayload[own] != nil {
		p.onPayload[own](p.match.Payloads.Bindings[own], header, t)
	} else {
		t.Cancel()
	}
}
