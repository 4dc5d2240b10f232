package transport

import (
	"encoding/binary"
	"iter"
	"sync"
	"time"

	"github.com/earshot-go/earshot/replicate/transport/internal/frame"
)

// queue passes frames from any goroutine to one, which takes all of them at once. Its
// two buffers grow to what is needed, and each holds at most limit bytes.
type queue struct {
	limit int

	mu      sync.Mutex
	filling []byte // for each frame: its length, its time and its bytes
	taken   []byte
}

const entryHeader = 4 + 8

// push copies a frame in, or reports that there is no room.
func (q *queue) push(f *frame.Frame, at time.Duration) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	start := len(q.filling)
	if start+entryHeader+frame.Header+len(f.Body) > q.limit {
		return false
	}
	b := binary.LittleEndian.AppendUint32(q.filling, 0)
	b = f.Append(binary.LittleEndian.AppendUint64(b, uint64(at)))
	binary.LittleEndian.PutUint32(b[start:], uint32(len(b)-start-entryHeader))
	q.filling = b
	return true
}

// take empties the queue, and yields each frame with its time. They are valid until
// the next take.
func (q *queue) take() iter.Seq2[[]byte, time.Duration] {
	return func(yield func([]byte, time.Duration) bool) {
		for b := q.swap(); len(b) > 0; {
			end := entryHeader + int(binary.LittleEndian.Uint32(b))
			if !yield(b[entryHeader:end:end], time.Duration(binary.LittleEndian.Uint64(b[4:]))) {
				return
			}
			b = b[end:]
		}
	}
}

func (q *queue) swap() []byte {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.filling, q.taken = q.taken[:0], q.filling
	return q.taken
}
