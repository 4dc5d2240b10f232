package main

import (
	"fmt"
	"io"
	"os"
	"time"
)

const (
	progressAfter = time.Second
	progressEvery = 200 * time.Millisecond
	progressWidth = 48
)

// progress keeps one line of a terminal up to date during a long task.
type progress struct {
	out         io.Writer // nil unless it is a terminal
	start, last time.Time
}

func newProgress(out io.Writer) *progress {
	p := &progress{start: time.Now()}
	if f, ok := out.(*os.File); ok {
		if info, err := f.Stat(); err == nil && info.Mode()&os.ModeCharDevice != 0 {
			p.out = out
		}
	}
	return p
}

func (p *progress) show(task string, done, total int64) {
	if p.out == nil || done <= 0 || done > total {
		return
	}
	now := time.Now()
	if spent := now.Sub(p.start); spent >= progressAfter && now.Sub(p.last) >= progressEvery {
		p.last = now
		left := time.Duration(float64(spent) * float64(total-done) / float64(done)).Round(time.Second)
		fmt.Fprintf(p.out, "\r%-*s", progressWidth, fmt.Sprintf("%s: %d%%, about %v left", task, 100*done/total, left))
	}
}

// clear wipes the line, and starts timing the next task.
func (p *progress) clear() {
	if !p.last.IsZero() {
		fmt.Fprintf(p.out, "\r%*s\r", progressWidth, "")
	}
	p.start, p.last = time.Now(), time.Time{}
}

// watchedReader shows how much of a file has been read.
type watchedReader struct {
	io.Reader
	bar        *progress
	done, size int64
}

func (r *watchedReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	r.done += int64(n)
	r.bar.show("reading", r.done, r.size)
	return n, err
}
