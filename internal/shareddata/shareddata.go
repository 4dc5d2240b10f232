// Package shareddata finds the reference material that some tests read: traces,
// vectors and recordings that may not be redistributed, kept in a folder named
// "shared" beside the checkout.
package shareddata

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

// Path returns the path of name, given with slashes, inside the shared folder.
// It skips the test if the whole folder is absent, and fails it if only name is.
func Path(tb testing.TB, name string) string {
	tb.Helper()
	_, source, _, _ := runtime.Caller(0)
	dir := filepath.Join(filepath.Dir(source), "..", "..", "..", "shared")
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		tb.Skip("skipped: there is no shared folder of reference material beside the checkout")
	}
	path := filepath.Join(dir, filepath.FromSlash(name))
	if _, err := os.Stat(path); err != nil {
		tb.Fatalf("reference material: %v", err)
	}
	return path
}
