package compose

import (
	"slices"

	"github.com/earshot-go/earshot/replicate/internal/format2"
	"github.com/earshot-go/earshot/replicate/internal/schema"
	"github.com/earshot-go/earshot/replicate/internal/view"
	"github.com/earshot-go/earshot/replicate/internal/world"
)

// Tap is told what a sender does, once it has. It changes nothing.
type Tap interface {
	Sent(packet []byte, further bool)
	// Received follows an acknowledgement. In format 1 its report is nil.
	Received(report *format2.Report)
	// Restarting comes before a new stream, in which the session may carry on.
	Restarting(sameSession bool)
	Closing()
}

// Catalog returns the schema as it is sent.
func (s *Sender) Catalog() *schema.Catalog { return s.shared.Catalog }

// Fresh reports whether nothing has been sent since the client was to start with nothing.
func (s *Sender) Fresh() bool {
	return s.Stream.Last() == 0 && (s.Session == nil || s.Session.Sender().Sections() == 0)
}

// Observer is a stream of the whole world, with every private field and every event
// that is not for one viewer. It is no viewer, and the others' bytes do not depend on it.
type Observer struct {
	Sender
	packet []byte
	// OnTick is called after each tick, and should call Serve.
	OnTick func()
	Err    error // why it has missed an event, if it has
}

// observerID is beyond the id of any viewer.
const observerID = ^world.ViewerID(0)

// AddObserver starts a stream in the server's own format, with packets of the greatest size.
func (s *Shared) AddObserver(packetLimit int) *Observer {
	o := new(Observer)
	o.Init(s, s.Format, Transport{PacketLimit: packetLimit, Reliable: true, NoCongestionControl: true}, view.Config{ID: observerID})
	o.View.Interest.SeeAll()
	o.Start(0)
	s.Observers = append(s.Observers, o)
	return o
}

// Serve hands over this tick's packets.
func (o *Observer) Serve(send func(packet []byte)) {
	scratch := o.shared.Views.Acquire()
	o.packet = o.Append(o.packet[:0], scratch)
	o.shared.Views.Release(scratch)
	for ; len(o.packet) > 0; o.packet = o.AppendFurther(o.packet[:0]) {
		send(o.packet)
	}
}

// Close ends the stream. It may be called from OnTick.
func (o *Observer) Close() {
	o.View.Close()
	o.shared.Observers = slices.DeleteFunc(slices.Clone(o.shared.Observers), func(other *Observer) bool { return other == o })
}

// ServeObservers follows each tick.
func (s *Shared) ServeObservers() {
	for _, o := range s.Observers {
		o.OnTick()
	}
}

// TellObservers queues an event for each observer.
func (s *Shared) TellObservers(e Event) {
	for _, o := range s.Observers {
		if err := o.SendEvent(e); err != nil {
			o.Err = err
		}
	}
}
