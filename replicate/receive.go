package replicate

import "github.com/earshot-go/earshot/replicate/internal/codec"

// Receive takes a packet from [Replica.AppendAck]. One that is refused changes
// nothing, and the stream carries on; [ErrStale] is routine.
func (v *Viewer) Receive(ack []byte) error {
	s := v.server
	if s == nil {
		return ErrNoViewer
	}
	if err := codec.CheckSize(ack, s.cfg.packetBits().Bytes()); err != nil {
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

	v.inputs.Accept(s.world.Tick()+1, v.path.RoundTrip())
	baseMoved := v.stream.Acknowledge(a, &v.path, s.world.Tick(), s.clock.Now())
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
