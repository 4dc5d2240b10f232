package link_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/examples/cluster/link"
)

func Example() {
	datagram := link.Report{Session: 7, Seq: 1, X: 10, Z: 20.5, Ack: []byte{9}}.Append(nil)
	fmt.Println(link.Decode(datagram))
	// Output: {7 1 10 20.5 [9]} <nil>
}

func TestOtherDatagramsAreRefused(t *testing.T) {
	good := link.Report{}.Append(nil)
	for _, bad := range [][]byte{nil, good[:len(good)-1], make([]byte, len(good)), link.Report{Ack: make([]byte, link.MaxSize)}.Append(nil)} {
		_, err := link.Decode(bad)
		require.ErrorIs(t, err, link.ErrMalformed)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(link.Report{Session: 1, Seq: 2, X: 3, Z: 4, Ack: []byte{5}}.Append(nil))
	f.Fuzz(func(t *testing.T, datagram []byte) {
		if r, err := link.Decode(datagram); err == nil {
			require.Equal(t, datagram, r.Append(nil))
		}
	})
}
