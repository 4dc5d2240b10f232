package conformance

import (
	"testing"

	"github.com/earshot-go/earshot/delta"
)

func TestVectorsBookkeeping(t *testing.T) {
	replayVectors(t, "bookkeeping", map[string]func(vector){
		"ack_window":     ackWindowVector,
		"slot_allocator": allocatorVector,
		"slot_key":       slotKeyVector,
	}, map[string]string{
		"delta_mirror":    "it does not state its packets, and its zero digests are a fault that Earshot corrects",
		"input_coalescer": "Earshot has no such type",
	})
}

func ackWindowVector(v vector) {
	var window delta.AckWindow
	for _, step := range v.each("steps") {
		seq := step.uint64("seq")
		fresh := window.Observe(seq)
		newest, mask, _ := window.Encode()
		step.has(object{
			"fresh": fresh, "contains_seq": window.Contains(seq), "received_in_window": window.Len(),
			"newest": newest, "mask": mask, "encoded": list{newest, mask},
		})
	}
	v.has(object{"missing_since_150": window.AppendMissing(nil, 150)})
}

func allocatorVector(v vector) {
	policies := map[string]delta.Reuse{"Lifo": delta.ReuseLatest, "Fifo": delta.ReuseOldest}
	for _, run := range v.items() {
		slots := delta.NewAllocator(delta.AllocatorConfig{Reuse: policies[run.text("policy")]})
		for _, event := range run.each("events") {
			switch event.text("op") {
			case "alloc":
				event.has(object{"encoded": maybe(slots.Alloc())})
				event.has(object{"len": slots.Len()})
			case "free":
				event.has(object{"freed": slots.Free(delta.SlotKey(event.uint64("encoded")))})
				event.has(object{"len": slots.Len()})
			case "is_live_stale":
				event.has(object{"live": slots.Live(delta.SlotKey(event.uint64("encoded")))})
			case "index_space":
				event.has(object{"value": slots.IndexSpace()})
			default:
				event.unknownOp()
			}
		}
	}
}

func slotKeyVector(v vector) {
	for _, row := range v.each("encodings") {
		key := delta.NewSlotKey(uint32(row.uint64("index")), uint16(row.uint64("generation")))
		row.has(object{
			"encoded": key, "decoded_index": key.Index(), "decoded_generation": key.Generation(),
			"ungenerational_encoded": delta.NewSlotKey(key.Index(), 0),
		})
	}
}
