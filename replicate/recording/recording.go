package recording

import (
	"io"
	"time"

	"github.com/earshot-go/earshot/replicate/internal/cursor"
	"github.com/earshot-go/earshot/replicate/internal/schema"
	"github.com/earshot-go/earshot/replicate/internal/tape"
)

// Recording is a file that has been opened, or a buffer's clip. Any number of
// goroutines and players may use it at once.
type Recording struct {
	file     *tape.File
	interval time.Duration
}

// Open reads the two ends of a file, which is then read as it is needed. Here and in
// a [Player], damage is a [replicate.ErrMalformed] that gives its byte offset, and a
// file of a later release is a [replicate.ErrVersion].
func Open(file io.ReaderAt, size int64) (*Recording, error) {
	f, err := tape.Open(file, size)
	if err != nil {
		return nil, err
	}
	interval, err := cursor.Interval(f)
	if err != nil {
		return nil, err
	}
	return &Recording{f, interval}, nil
}

// Ticks returns the server's ticks at the start and at the end. Damage after the last
// keyframe may hide the end: playing to the one given then returns its error.
func (r *Recording) Ticks() (first, last uint64) { return uint64(r.file.First), uint64(r.file.Last) }

// TickInterval returns the time between ticks, or 0 if no packet was recorded.
func (r *Recording) TickInterval() time.Duration { return r.interval }

// Cut reports that the file stops short, as after a crash or on a full disk, or
// while it is still being written. It plays up to there.
func (r *Recording) Cut() bool { return r.file.Cut }

// WriteTo copies the file, such as a clip that is worth keeping.
func (r *Recording) WriteTo(w io.Writer) (int64, error) { return r.file.WriteTo(w) }

// Bits returns the table for the ticks from first to last. Its duration leaves out gaps.
// With an error, the table is of what came before.
func (r *Recording) Bits(first, last uint64) (Table, error) {
	s := cursor.NewSurvey(r.file)
	err := s.Run(schema.Tick(first), schema.Tick(last))
	return newTable(s.Tally, span(s.Ticks, r.interval)), err
}
