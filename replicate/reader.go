package replicate

import (
	"fmt"

	"github.com/earshot-go/earshot/wire"
)

// reader is a wire.Reader that also remembers the first value that made no sense.
// A refused value reads as zero, so that parsing can run on without checks.
type reader struct {
	wire.Reader
	fault string
}

func (r *reader) reset(packet []byte) {
	r.Reset(packet)
	r.fault = ""
}

func (r *reader) fail(fault string) {
	if r.fault == "" {
		r.fault = fault
	}
}

func (r *reader) ok() bool { return r.fault == "" && r.Err() == nil }

func (r *reader) atMost(v, limit uint64) uint64 {
	if v > limit {
		r.fail("a value is out of range")
		return 0
	}
	return v
}

// count reads an Exp-Golomb number that may not exceed limit.
func (r *reader) count(order int, limit uint64) uint64 { return r.atMost(r.Golomb(order), limit) }

// err reports the first fault so far.
func (r *reader) err() error {
	if err := r.Err(); err != nil {
		return fmt.Errorf("%w: %w", ErrMalformed, err)
	}
	if r.fault != "" {
		return fmt.Errorf("%w: %s", ErrMalformed, r.fault)
	}
	return nil
}

// finish is err, after checking that only padding remains.
func (r *reader) finish() error {
	if n := r.Remaining(); n >= 8 || r.Bits(n) != 0 {
		r.fail("bits follow its end")
	}
	return r.err()
}
