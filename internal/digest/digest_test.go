package digest

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestMixGivesTheSplitMix64Sequence(t *testing.T) {
	assert.Equal(t, uint64(0xE220A8397B1DCDAF), Mix(0))
	assert.Equal(t, uint64(0x6E789E6AA1B965F4), Mix(0x9E3779B97F4A7C15))
}

func TestFinishFoldsInTheCount(t *testing.T) {
	assert.Equal(t, Mix(0), Finish(0, 0))
	assert.Equal(t, 5^Mix(2), Finish(5, 2))
}
