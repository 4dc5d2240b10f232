// Package golden checks what the prediction programs print.
package golden

import (
	"io"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/internal/shareddata"
)

// Check requires run to print exactly want, less its leading newline. Where the
// output of plaza's program of that name is at hand, it must match that too.
func Check(t *testing.T, name string, run func(io.Writer), want string) {
	t.Helper()
	var out strings.Builder
	run(&out)
	require.Equal(t, strings.TrimPrefix(want, "\n"), out.String())

	t.Run("reference", func(t *testing.T) {
		reference, err := os.ReadFile(shareddata.Path(t, "tutorial/"+name+".txt"))
		require.NoError(t, err)
		require.Equal(t, string(reference), out.String())
	})
}
