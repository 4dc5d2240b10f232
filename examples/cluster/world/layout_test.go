package world_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/examples/cluster/world"
)

func ExampleLayout() {
	layout, _ := world.NewLayout("arena", 512, 2)
	index, _ := layout.Cell(300, 70)
	node, _ := layout.Owner(300, 70)
	fmt.Println(layout.CellSubject(index), layout.HandoverSubject(node))
	// Output: arena.cell.9.2 arena.handover.1
}

func TestRegionsTileTheWorld(t *testing.T) {
	for _, size := range []int{64, 224, 512, world.MaxSize} {
		for nodes := 1; nodes <= min(size/world.CellWidth, 20); nodes++ {
			layout, err := world.NewLayout("w", size, nodes)
			require.NoError(t, err)
			require.Equal(t, size, layout.Size())
			var edge float32
			for node := range nodes {
				lo, hi := layout.Region(node)
				require.Equal(t, edge, lo)
				for _, x := range []float32{lo - world.Step/4, lo, hi - world.Step} {
					owner, ok := layout.Owner(x, 0)
					require.True(t, ok)
					require.Equal(t, node, owner)
				}
				edge = hi
			}
			require.Equal(t, float32(size), edge)
		}
	}
}

func TestPositionsOutsideHaveNoCell(t *testing.T) {
	layout, _ := world.NewLayout("w", 64, 1)
	for _, v := range []float32{-world.Step, 64 - world.Step/4, float32(math.NaN()), float32(math.Inf(1)), math.MaxFloat32} {
		_, ok := layout.Cell(v, 1)
		require.False(t, ok, v)
		_, ok = layout.Owner(1, v)
		require.False(t, ok, v)
	}
}

func TestBadLayoutsAreRefused(t *testing.T) {
	for _, name := range []string{"", "a.b", "*", ">", "a b", "a\r\n", "$SYS"} {
		_, err := world.NewLayout(name, 64, 1)
		require.ErrorContains(t, err, "name")
	}
	for _, c := range [][2]int{{0, 1}, {32, 1}, {100, 1}, {world.MaxSize + 32, 1}, {64, 0}, {64, 3}} {
		_, err := world.NewLayout("w", c[0], c[1])
		require.Error(t, err, c)
	}
}
