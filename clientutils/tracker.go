package clientutils

// InputTracker is the server's record of the last input that it applied for
// each client: the Ack of an [AuthoritativeUpdate]. It holds one number for
// each client until Remove. The zero value is empty and ready to use.
type InputTracker[K comparable] struct {
	last map[K]uint64
}

// Record notes that input seq is being applied for client. It reports false,
// and changes nothing, unless seq is above the last; the input is then a
// duplicate or has been overtaken, and should be skipped.
func (t *InputTracker[K]) Record(client K, seq uint64) bool {
	if seq <= t.last[client] {
		return false
	}
	if t.last == nil {
		t.last = make(map[K]uint64)
	}
	t.last[client] = seq
	return true
}

// Last returns the last input recorded for client, or 0 and false.
func (t *InputTracker[K]) Last(client K) (uint64, bool) {
	seq, ok := t.last[client]
	return seq, ok
}

// Remove forgets client, whose numbers may then start again from 1, and reports
// whether it was known.
func (t *InputTracker[K]) Remove(client K) bool {
	_, known := t.last[client]
	delete(t.last, client)
	return known
}

// Len returns the number of clients.
func (t *InputTracker[K]) Len() int { return len(t.last) }

// Clear forgets every client.
func (t *InputTracker[K]) Clear() { clear(t.last) }
