// Package mapkey guards maps whose key type the caller chooses.
package mapkey

// Invalid reports whether key is, or contains, a NaN. A map stores such a key
// anew each time, and can never find or delete it.
func Invalid[K comparable](key K) bool {
	same := key
	return key != same
}
