package cursor

import (
	"errors"
	"io"
	"time"

	"github.com/earshot-go/earshot/replicate/internal/replica"
	"github.com/earshot-go/earshot/replicate/internal/schema"
	"github.com/earshot-go/earshot/replicate/internal/tally"
	"github.com/earshot-go/earshot/replicate/internal/tape"
)

// Interval returns the time between a file's ticks, or 0 if it has no packet.
func Interval(f *tape.File) (time.Duration, error) {
	c := New(f, replica.NewGeneric())
	for !c.Playback.Connected() {
		record, err := c.Reader.Peek()
		if errors.Is(err, io.EOF) {
			return 0, nil
		}
		if err == nil {
			err = c.play(record)
		}
		if err != nil {
			return 0, err
		}
	}
	return c.Playback.Newest().Interval, nil
}

// Survey reads a range of a recording without the game's code, and counts its bits.
type Survey struct {
	*Cursor
	Tally *tally.Tally
	Ticks schema.Tick // that it has covered, less gaps
	Gaps  int
	// These may be nil. OnStart is called with the state before the range. For each record
	// within it, BeforeStep is called before it is counted, and OnStep after.
	OnStart    func()
	BeforeStep func(tick schema.Tick)
	OnStep     func(record tape.Record)

	file *tape.File
}

// NewSurvey returns one that is ready to Run.
func NewSurvey(f *tape.File) *Survey {
	return &Survey{Cursor: New(f, replica.NewGeneric()), Tally: tally.New(), file: f}
}

// Run reads the ticks from first to last, once.
func (s *Survey) Run(first, last schema.Tick) error {
	first = max(first, s.file.First)
	if first > s.file.First {
		if err := s.Seek(first - 1); err != nil {
			return err
		}
	}
	if s.OnStart != nil {
		s.OnStart()
	}
	counted, inGap := first, s.InGap() // all before counted are
	if inGap && first > s.file.First {
		s.Gaps++
	}
	countTo := func(tick schema.Tick) {
		if !inGap && tick > counted {
			s.Ticks += tick - counted
		}
		counted = max(counted, tick)
	}
	s.Playback.Metered = true
	s.OnRecord = func(record tape.Record, bytes int) {
		if s.BeforeStep != nil {
			s.BeforeStep(record.Tick)
		}
		countTo(record.Tick)
		inGap = s.InGap()
		switch record.Kind {
		case tape.Gap:
			s.Gaps++
		case tape.Packet:
			s.Tally.Add(s.Playback, bytes)
		}
		if s.OnStep != nil {
			s.OnStep(record)
		}
	}
	err := s.PlayTo(last)
	if err == nil && s.file.Last != 0 {
		countTo(min(last, s.file.Last) + 1)
	}
	return err
}
