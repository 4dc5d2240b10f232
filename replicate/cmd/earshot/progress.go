package main

import (
	"fmt"
	"io"
	"os"
	"time"
)

// progress says how a long task is going: on one line of a terminal, or now and then in a log.
type progress struct {
	out        io.Writer
	now        func() time.Time
	terminal   bool
	start, due time.Time
	shown      bool
}

const progressWidth = 40

func newProgress(out io.Writer, now func() time.Time) *progress {
	p := &progress{out: out, now: now, start: now()}
	p.due = p.start.Add(time.Second)
	if f, ok := out.(*os.File); ok {
		info, err := f.Stat()
		p.terminal = err == nil && info.Mode()&os.ModeCharDevice != 0
	}
	return p
}

func (p *progress) show(share float64) {
	now := p.now()
	if now.Before(p.due) || share <= 0 {
		return
	}
	left := time.Duration(float64(now.Sub(p.start)) * (1 - share) / share).Round(time.Second)
	line := fmt.Sprintf("reading: %.0f%%, about %v left", 100*share, left)
	if p.terminal {
		fmt.Fprintf(p.out, "\r%-*s", progressWidth, line)
		p.due, p.shown = now.Add(200*time.Millisecond), true
	} else {
		fmt.Fprintln(p.out, line)
		p.due = now.Add(5 * time.Second)
	}
}

func (p *progress) clear() {
	if p.shown {
		fmt.Fprintf(p.out, "\r%*s\r", progressWidth, "")
	}
}
