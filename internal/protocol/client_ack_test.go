package protocol

import "slices"

type input struct {
	stamp, ahead, saw, packet int64
	state                     []code
}

func (c *pageClient) takeStatus(s status) {
	last := int64(len(c.inputs))
	behind := last - s.low
	if c.schema.mistake != inputNumbersNeverWrap {
		behind &= 0xFFFF
	}
	if behind <= last && s.backlog <= behind {
		c.lead, c.run, c.received = s.lead, max(c.run, last-behind), max(c.received, last-behind+s.backlog)
	}
}

func (c *pageClient) input(values []string) {
	if c.newest.seq == 0 {
		return
	}
	clock := c.newest.tick
	switch want, next := clock+c.lead, c.stamp+1; {
	case c.note("stamp moved on", next < want) || next > want+64:
		c.stamp = want
	case !c.note("stamp repeated", next > want+2):
		c.stamp = next
	}
	in := input{stamp: c.stamp, ahead: c.stamp - clock, saw: 256 * clock, packet: c.newest.seq}
	for i, f := range c.schema.input.fields {
		in.state = append(in.state, f.encode(values[i])...)
	}
	c.inputs = append(c.inputs, in)
}

func (c *pageClient) ack() []byte {
	if c.newest.seq == 0 {
		return nil
	}
	count := min(int64(len(c.inputs))-c.received, 32)
	for c.note("inputs halved", count > 0 && int64(len(c.ackWith(count))) > c.newest.limit) {
		count /= 2
	}
	return c.ackWith(count)
}

func (c *pageClient) ackWith(count int64) []byte {
	var out sink
	p := c.newest
	out.u(4, 1)
	out.u(1, 1)
	out.u(16, p.epoch)
	out.u(16, p.seq)
	out.g(2, p.seq-p.base-1)
	for seq := p.seq - 1; seq > p.base; seq-- {
		_, applied := c.ticks[seq]
		c.note("reported applied", applied)
		c.note("reported lost", !applied)
		out.flag(applied)
	}
	if out.g(0, count); c.note("no inputs", count == 0) {
		return out.data
	}
	before := int64(len(c.inputs)) - count
	out.g(12, before)
	previous := input{stamp: p.tick, saw: 256 * p.tick, packet: p.seq}
	for i, in := range c.inputs[before:] {
		out.s(0, in.stamp-previous.stamp-1)
		out.s(0, in.ahead-previous.ahead)
		out.s(7, in.saw-previous.saw-256)
		out.s(0, in.packet-previous.packet-1)
		same := c.note("same input", i > 0 && slices.Equal(in.state, previous.state))
		if i > 0 {
			out.flag(same)
		}
		if c.note("different input", !same) {
			for j, l := range c.schema.input.lanes {
				l.write(&out, in.state[j])
			}
		}
		previous = in
	}
	return out.data
}
