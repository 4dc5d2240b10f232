package clientutils_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/clientutils"
)

// snake is a state that == cannot compare.
type snake struct{ Cells []int }

func growSnake(s *snake, cell int)                  { s.Cells = append(slices.Clip(s.Cells), cell) }
func sameSnake(a, b snake) bool                     { return slices.Equal(a.Cells, b.Cells) }
func laterSnake(_, b snake, _ float32) snake        { return b }
func holdSnake(s *snake, cell int, _ time.Duration) { growSnake(s, cell) }

func TestAPlayerWhoseStateHoldsASlice(t *testing.T) {
	p := clientutils.NewPredictedPlayerFunc(snake{}, clientutils.PlayerConfig[snake]{}, growSnake, laterSnake, sameSnake)
	for cell := range 3 {
		p.Input(cell)
	}
	c, _ := p.Reconcile(snake{[]int{0}}, 1)
	require.False(t, c.Mispredicted)
	c, _ = p.Reconcile(snake{[]int{0, 7}}, 2)
	require.True(t, c.Mispredicted)
	require.Equal(t, []snake{{[]int{0, 1, 2}}, {[]int{0, 7, 2}}}, []snake{c.Predicted, p.Render()})

	lenient := clientutils.PlayerConfig[snake]{Agree: func(_, _ snake) bool { return true }}
	for _, equal := range []func(a, b snake) bool{nil, sameSnake} {
		c, _ = clientutils.NewPredictedPlayerFunc(snake{}, lenient, growSnake, laterSnake, equal).Reconcile(snake{[]int{1}}, 0)
		require.False(t, c.Mispredicted)
	}
	require.PanicsWithValue(t, "clientutils: equal is nil", func() {
		clientutils.NewPredictedPlayerFunc(snake{}, clientutils.PlayerConfig[snake]{}, growSnake, laterSnake, nil)
	})
}

func TestAHeldInputWhoseStateHoldsASlice(t *testing.T) {
	p := clientutils.NewHeldInputPredictorFunc(snake{}, clientutils.HeldInputConfig[snake]{}, holdSnake, laterSnake, sameSnake)
	p.Hold(4)
	p.Advance(ms)
	require.False(t, p.Reconcile(snake{}, ms).Mispredicted)
	require.True(t, p.Reconcile(snake{[]int{9}}, ms).Mispredicted)
	require.Equal(t, snake{[]int{9, 4}}, p.Render())
	require.PanicsWithValue(t, "clientutils: equal is nil", func() {
		clientutils.NewHeldInputPredictorFunc(snake{}, clientutils.HeldInputConfig[snake]{}, holdSnake, laterSnake, nil)
	})
}
