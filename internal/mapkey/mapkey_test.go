package mapkey

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestOnlyNaNIsInvalid(t *testing.T) {
	require.True(t, Invalid(math.NaN()))
	require.True(t, Invalid([2]float64{1, math.NaN()}))
	require.False(t, Invalid(math.Inf(1)))
	require.False(t, Invalid(""))
}
