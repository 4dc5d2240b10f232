package transport_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/replicate/transport"
)

// count returns 0 to n-1.
func count(n int) []int32 {
	numbers := make([]int32, n)
	for i := range numbers {
		numbers[i] = int32(i)
	}
	return numbers
}

func noise(n int) []byte {
	b := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{}).Read(b)
	return b
}

// unless returns a dialer that fails while blocked.
func unless(blocked func() bool, dial transport.Dialer) transport.Dialer {
	return func(ctx context.Context) (transport.Conn, error) {
		if blocked() {
			return transport.Conn{}, errors.New("blocked")
		}
		return dial(ctx)
	}
}

// requireCause checks a reason that the other end gave.
func requireCause(t *testing.T, cause *transport.CloseError, reason transport.Reason, text string) {
	t.Helper()
	require.Equal(t, &transport.CloseError{Reason: reason, Text: text, Remote: true}, cause)
}
