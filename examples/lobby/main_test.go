package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const want = `
   0ms  a bot takes seat 0
   0ms  a bot takes seat 1
   0ms  a bot takes seat 2
 100ms  red joins: waitlisted
 100ms  welcome red to seat 2
 100ms  the bot in seat 2 stands down
 200ms  blue joins: waitlisted
 200ms  welcome blue to seat 1
 200ms  the bot in seat 1 stands down
 400ms  no answer from red: welcome resent
 500ms  red answers
 500ms  no answer from blue: welcome resent
 800ms  no answer from blue: welcome resent
1100ms  gave up on blue: seat 1 freed
1100ms  a bot takes seat 1
seat 0: bot-1
seat 1: bot-4
seat 2: red
`

func TestOutput(t *testing.T) {
	var out strings.Builder
	run(&out)
	require.Equal(t, want, "\n"+out.String())
}
