package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const want = `
Everyone is in view.
  tank: health 100, near
  healer: health 80, near
  scout: health 60, near
  trader: health 50, near
Nothing happens, so nothing is sent.
The tank, the healer and the scout form a party: linked
  healer: health 80, either
  scout: health 60, either
The trader asks to join: over limit
The scout and the trader walk far away.
  scout: health 60, subscribed
  trader: forget
Both are hurt.
  scout: health 35, subscribed
The healer leaves the party.
  healer: health 80, near
The scout logs out. Watchers to tell: 1
  scout: forget
`

func TestOutput(t *testing.T) {
	var out strings.Builder
	run(&out)
	require.Equal(t, want, "\n"+out.String())
}
