package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const want = `
400ms: shot at x=13.5, aimed at the runner as drawn
  against the present: miss, runner at x=20
  rewound to 270ms: HIT, runner at x=13.5
440ms: shot at x=12, aimed wide
  against the present: miss, runner at x=22
  rewound to 310ms: miss, runner at x=15.5
500ms: shot at x=2, claims to have seen the distant past
  against the present: miss, runner at x=25
  rewound to 40ms: refused, history starts at 300ms
740ms: shot at x=65, aimed half way along the respawn's jump
  against the present: miss, runner at x=106
  rewound to 610ms: miss, runner at x=30
`

func TestOutput(t *testing.T) {
	var out strings.Builder
	run(&out)
	require.Equal(t, want, "\n"+out.String())
}
