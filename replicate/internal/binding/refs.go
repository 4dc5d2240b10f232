package binding

import (
	"unsafe"

	"github.com/earshot-go/earshot/replicate/internal/schema"
)

// KeepRefs zeroes each reference in *value whose target is not to be kept.
func KeepRefs[T any](b *Binding, value *T, keep func(schema.Key) bool) {
	for i := range b.fields {
		if f := &b.fields[i]; f.Type == schema.Ref {
			if key := (*schema.Key)(unsafe.Add(unsafe.Pointer(value), f.offset)); *key != 0 && !keep(*key) {
				*key = 0
			}
		}
	}
}
