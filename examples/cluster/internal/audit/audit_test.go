package audit_test

import (
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/examples/cluster/game"
	"github.com/earshot-go/earshot/examples/cluster/internal/audit"
	"github.com/earshot-go/earshot/examples/cluster/world"
	"github.com/earshot-go/earshot/replicate"
)

func TestCompareFindsEachFault(t *testing.T) {
	rim := game.Entity{ID: world.ID{Serial: 1}, X: 30, Z: 40}
	beyond := game.Entity{ID: world.ID{Serial: 2}, X: 30, Z: 40 + world.Step}
	moved, turned, hurt := rim, rim, rim
	moved.X, turned.Heading, hurt.Health = 30-world.Step, 0.02, 1
	for _, c := range []struct {
		held []game.Entity
		want audit.Result
	}{
		{[]game.Entity{rim}, audit.Result{}},
		{nil, audit.Result{Missing: 1}},
		{[]game.Entity{rim, beyond}, audit.Result{Ghosts: 1}},
		{[]game.Entity{rim, rim}, audit.Result{Ghosts: 1}},
		{[]game.Entity{{}}, audit.Result{Ghosts: 1, Missing: 1}},
		{[]game.Entity{moved}, audit.Result{Stale: 1}},
		{[]game.Entity{turned}, audit.Result{Stale: 1}},
		{[]game.Entity{hurt}, audit.Result{Stale: 1}},
	} {
		got := audit.Compare([]game.Entity{rim, beyond}, []audit.View{{Entities: c.held}}, 50)
		require.Equal(t, c.want == audit.Result{}, got.Exact())
		c.want.Expected = 1
		require.Equal(t, c.want, got)
	}
}

func TestFlickers(t *testing.T) {
	var count atomic.Uint64
	h, e := audit.Flickers(&count), game.Entity{ID: world.ID{Serial: 1}}
	for _, why := range []replicate.Departure{replicate.OutOfView, replicate.Disconnected, replicate.Destroyed} {
		h.Enter(1, e)
		h.Leave(1, e, why)
	}
	require.Zero(t, count.Load())
	h.Enter(2, e)
	require.EqualValues(t, 1, count.Load(), "back from the dead")
	h.Enter(3, e)
	require.EqualValues(t, 2, count.Load(), "under a second key")
}
