package replicate

import (
	"time"

	"github.com/earshot-go/earshot/replicate/internal/codec"
)

// Receive takes a packet from [Replica.AppendAck]. One that is refused changes
// nothing, and the stream carries on; [ErrStale] is routine.
func (v *Viewer) Receive(ack []byte) error {
	if v.server == nil {
		return ErrNoViewer
	}
	return v.receive(ack, v.server.clock.Now(), false)
}

// ReceiveAt is [Viewer.Receive] for a packet that arrived at a known time, on the
// clock that [Server.Tick] is given. Round trips are then finer than a tick, and
// leave out the time for which the packet waited in the server.
func (v *Viewer) ReceiveAt(ack []byte, arrived time.Duration) error {
	if v.server == nil {
		return ErrNoViewer
	}
	return v.receive(ack, v.server.clock.At(arrived), true)
}

func (v *Viewer) receive(ack []byte, arrived time.Duration, timed bool) error {
	s := v.server
	if err := codec.CheckSize(ack, v.pacer.PacketSize().Bytes()); err != nil {
		return err
	}
	var r codec.Reader
	r.Reset(ack)
	a, err := v.stream.ReadAck(&r)
	if err != nil {
		return err
	}
	v.inputs.Read(&r, a.Newest, v.stream.TickOf(a.Newest))
	if err := r.Finish(); err != nil {
		return err
	}

	v.inputs.Accept(s.world.Tick()+1, v.path.RoundTrip(), s.clock.Now())
	a.Arrived, a.Timed = arrived, timed
	baseMoved := v.stream.Acknowledge(a, &v.path, s.world.Tick())
	if baseMoved {
		v.settle()
	}
	return nil
}

// settle finishes with, or queues again, whatever was in packets up to the base.
func (v *Viewer) settle() {
	v.outbox.Settle(&v.stream)
	v.inputs.Settle(&v.stream)
	v.view.Crowd.Delivery.Settle(&v.stream)
}
