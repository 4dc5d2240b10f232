package clientutils

import "time"

type flight[T any] struct {
	arrival time.Duration
	order   uint64
	packet  T
}

// flightQueue is a binary heap by arrival and then send order. container/heap
// would box, and so allocate, every element.
type flightQueue[T any] struct {
	heap   []flight[T]
	pushed uint64
}

func (q *flightQueue[T]) less(i, j int) bool {
	a, b := &q.heap[i], &q.heap[j]
	return a.arrival < b.arrival || a.arrival == b.arrival && a.order < b.order
}

func (q *flightQueue[T]) due(now time.Duration) bool {
	return len(q.heap) > 0 && q.heap[0].arrival <= now
}

func (q *flightQueue[T]) push(packet T, arrival time.Duration) {
	q.heap = append(q.heap, flight[T]{arrival, q.pushed, packet})
	q.pushed++
	for i := len(q.heap) - 1; i > 0 && q.less(i, (i-1)/2); i = (i - 1) / 2 {
		q.heap[i], q.heap[(i-1)/2] = q.heap[(i-1)/2], q.heap[i]
	}
}

func (q *flightQueue[T]) pop() T {
	packet, n := q.heap[0].packet, len(q.heap)-1
	q.heap[0] = q.heap[n]
	q.heap[n] = flight[T]{}
	q.heap = q.heap[:n]
	for i, child := 0, 1; child < n; i, child = child, 2*child+1 {
		if child+1 < n && q.less(child+1, child) {
			child++
		}
		if !q.less(child, i) {
			break
		}
		q.heap[i], q.heap[child] = q.heap[child], q.heap[i]
	}
	return packet
}
