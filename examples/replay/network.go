package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/earshot-go/earshot/clientutils"
)

// network is the flags that describe each direction of a viewer's link.
type network struct {
	preset           string
	latency, jitter  time.Duration
	loss, dup        percent
	bandwidth, queue int
	stall, outage    recurring
}

func (n *network) define(set *flag.FlagSet) {
	n.latency = 50 * time.Millisecond
	set.StringVar(&n.preset, "link", "", "`name` of a network, which sets the link flags that are not given: "+strings.Join(clientutils.LinkPresetNames(), ", "))
	set.Var((*duration)(&n.latency), "latency", "`delay` one way")
	set.Var((*duration)(&n.jitter), "jitter", "greatest extra `delay`, which reorders packets except with -link")
	set.Var(&n.loss, "loss", "`percent` of packets lost, each way")
	set.Var(&n.dup, "dup", "`percent` of packets duplicated, each way")
	set.IntVar(&n.bandwidth, "bandwidth", 0, "`bits` a second that a link carries, each way; 0 for no limit")
	set.IntVar(&n.queue, "queue", 0, "`bytes` that may wait for -bandwidth or a stall; 0 for a second of -bandwidth")
	set.Var(&n.stall, "stall", "`length/gap`, such as 300ms/10s, of the stalls in which a link holds its packets")
	set.Var(&n.outage, "outage", "`length/gap` of the outages in which a link loses its packets")
}

// applyPreset fills in the flags that were not given, the transport's overhead among them.
func (n *network) applyPreset(set *flag.FlagSet, overhead *int) error {
	if n.preset == "" {
		return nil
	}
	p, err := clientutils.LinkPreset(n.preset)
	if err != nil {
		return fmt.Errorf("-link is %q, but must be one of %s", n.preset, strings.Join(clientutils.LinkPresetNames(), ", "))
	}
	defaults := map[string]func(){
		"latency":   func() { n.latency = p.Latency },
		"jitter":    func() { n.jitter = p.Jitter },
		"loss":      func() { n.loss = percent(p.LossPercent) },
		"dup":       func() { n.dup = percent(p.DuplicatePercent) },
		"bandwidth": func() { n.bandwidth = p.BitsPerSecond },
		"queue":     func() { n.queue = p.QueueBytes },
		"stall":     func() { n.stall = recurring{p.StallLength, p.StallEvery} },
		"outage":    func() { n.outage = recurring{p.OutageLength, p.OutageEvery} },
		"overhead":  func() { *overhead = p.OverheadBytes },
	}
	set.Visit(func(given *flag.Flag) { delete(defaults, given.Name) })
	for _, apply := range defaults {
		apply()
	}
	return nil
}

func (n *network) validate() error {
	return cmp.Or(
		within("latency", n.latency, 0, time.Minute),
		within("jitter", n.jitter, 0, time.Minute),
		within("loss", n.loss, 0, 100),
		within("dup", n.dup, 0, 100),
		within("bandwidth", n.bandwidth, 0, math.MaxInt32),
		within("queue", n.queue, 0, math.MaxInt32))
}

func (n *network) config(overhead int) clientutils.LinkConfig {
	return clientutils.LinkConfig{
		Latency: n.latency, Jitter: n.jitter, Reorder: n.preset == "",
		LossPercent: float64(n.loss), DuplicatePercent: float64(n.dup),
		BitsPerSecond: n.bandwidth, QueueBytes: n.queue, OverheadBytes: overhead,
		StallLength: n.stall.length, StallEvery: n.stall.gap, OutageLength: n.outage.length, OutageEvery: n.outage.gap,
	}
}

func (n *network) describe() string {
	var b strings.Builder
	if n.preset != "" {
		fmt.Fprintf(&b, "%s: ", n.preset)
	}
	fmt.Fprintf(&b, "%v each way, %v jitter, %v loss, %v duplicated", n.latency, n.jitter, n.loss, n.dup)
	if n.bandwidth > 0 {
		fmt.Fprintf(&b, ", %s kbit/s", figure(float64(n.bandwidth)/1000))
	}
	if n.queue > 0 {
		fmt.Fprintf(&b, ", a queue of %s", several(n.queue, "byte", "bytes"))
	}
	if n.stall.gap > 0 {
		fmt.Fprintf(&b, ", stalls %v", &n.stall)
	}
	if n.outage.gap > 0 {
		fmt.Fprintf(&b, ", outages %v", &n.outage)
	}
	return b.String()
}

// recurring is a flag for something that keeps happening: its mean length, and the
// mean time from the end of one to the next. Zero is never.
type recurring struct{ length, gap time.Duration }

func (r *recurring) String() string {
	if r.gap == 0 {
		return "0"
	}
	return fmt.Sprintf("%v/%v", r.length, r.gap)
}

func (r *recurring) Set(s string) error {
	if s == "0" {
		*r = recurring{}
		return nil
	}
	first, second, _ := strings.Cut(s, "/")
	length, lengthErr := time.ParseDuration(first)
	gap, gapErr := time.ParseDuration(second)
	if lengthErr != nil || gapErr != nil || min(length, gap) <= 0 || max(length, gap) > time.Hour {
		return errors.New("want a length and a gap of up to an hour each, such as 300ms/10s, or 0 for none")
	}
	*r = recurring{length, gap}
	return nil
}
