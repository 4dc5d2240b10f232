package replicate

import "time"

// AppendPacket appends this tick's packet for the viewer to dst. It appends
// nothing, and there is nothing to send, if the viewer has no news, is keeping to
// its budget, its send rate or its path, is waiting for a silent client, or has
// already been served this tick. The only error is [ErrNoViewer].
func (v *Viewer) AppendPacket(dst []byte) ([]byte, error) {
	s := v.server
	if s == nil {
		return dst, ErrNoViewer
	}
	scratch := s.shared.Views.Acquire()
	defer s.shared.Views.Release(scratch)
	return v.sender.Append(dst, scratch), nil
}

// AppendFurther appends one more packet for this tick, after [Viewer.AppendPacket],
// if messages or downloads are left and the budget and the path have room. Call it
// until it appends nothing. A game that never does still gets everything across, at a
// packet a tick. Only format 2 has further packets.
func (v *Viewer) AppendFurther(dst []byte) []byte {
	if v.server == nil {
		return dst
	}
	return v.sender.AppendFurther(dst)
}

// Receive takes a packet from [Replica.AppendAck]. One that is refused changes
// nothing, and the stream carries on; [ErrStale] is routine.
func (v *Viewer) Receive(ack []byte) error {
	if v.server == nil {
		return ErrNoViewer
	}
	return v.sender.Receive(ack, v.server.shared.Clock.Now(), false)
}

// ReceiveAt is [Viewer.Receive] for a packet that arrived at a known time, on the
// clock that [Server.Tick] is given. Round trips are then finer than a tick, and
// leave out the time for which the packet waited in the server.
func (v *Viewer) ReceiveAt(ack []byte, arrived time.Duration) error {
	if v.server == nil {
		return ErrNoViewer
	}
	return v.sender.Receive(ack, v.server.shared.Clock.At(arrived), true)
}
