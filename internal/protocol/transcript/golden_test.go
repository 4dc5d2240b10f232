package transcript

import (
	"bytes"
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	rewrite = flag.Bool("rewrite", false, "rewrite the golden transcripts of format 2")
	long    = flag.Bool("long", false, "also run the transcript of a million steps")
)

func goldenPath(name string) string { return filepath.Join("..", "testdata", "format2", name+".txt") }

func readGolden(t *testing.T, name string) string {
	text, err := os.ReadFile(goldenPath(name))
	require.NoError(t, err)
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

// handBuilt are the transcripts whose packets no server chose.
var handBuilt = []struct {
	name, about string
	write       func(s *script)
}{
	{"example", "The example in docs/protocol.md.", writeExample},
	{"stream", "Greetings, bases, the end of a packet, and new streams and sessions.", writeStream},
	{"entities", "Keyed updates, shapes, departures, parents, unreliable events and crowds.", writeEntities},
	{"motion", "Differences and their baselines.", writeMotion},
	{"drawing", "Drawing.", writeDrawing},
	{"collections", "Edits, the sources of collections, and transfers.", writeCollections},
	{"channel", "The channel, both ways.", writeChannel},
	{"messages", "Notices, events, replies and payloads, and the faults that end a session.", writeMessages},
	{"inputs", "Inputs and their status.", writeInputs},
	{"values", "Values and their codes, both ways.", writeValues},
	{"schemas", "Descriptions, sound and faulty.", writeSchemas},
	{"binding", "Clients whose definitions are not the server's.", writeBinding},
	{"wraps", "Counters that wrap, and windows that fill.", writeWraps},
	{"long", "Counters that take a million steps to wrap.", writeLong},
}

func TestTheReplicaGivesTheHandBuiltTranscripts(t *testing.T) {
	for _, golden := range handBuilt {
		t.Run(golden.name, func(t *testing.T) {
			if golden.name == "long" && !*long && !*rewrite || golden.name == "wraps" && testing.Short() {
				t.Skip("it is slow: long runs only with -long, and wraps without -short")
			}
			var text bytes.Buffer
			s := &script{recorder: newRecorder(&text), t: t}
			s.comment("%s\n# The section \"Transcripts\" of docs/protocol.md explains the steps.", golden.about)
			golden.write(s)
			require.NoError(t, s.finish())
			if *rewrite {
				require.NoError(t, os.WriteFile(goldenPath(golden.name), text.Bytes(), 0o644))
			}
			if want := readGolden(t, golden.name); want != text.String() {
				t.Errorf("the file differs; if that is on purpose, run with -rewrite. Its replay gives: %v", Replay(want))
			}
		})
	}
}

// A server may come to choose other packets, so these are only replayed.
func TestTheReplicaReplaysGamesWithARealServer(t *testing.T) {
	if *rewrite {
		var text bytes.Buffer
		require.NoError(t, Simulate(&text, 800, 24))
		require.NoError(t, os.WriteFile(goldenPath("games"), text.Bytes(), 0o644))
	}
	games := readGolden(t, "games")
	assert.NoError(t, Replay(games))
	for _, line := range []string{"enter", "leave", "event", "reply", "upload", "synced", "crowd", "refused"} {
		assert.True(t, strings.Contains(games, "\n  "+line), "the games have no %s: choose another seed", line)
	}
}

// writeExample takes its packets from the page, whose bits must make the bytes that it shows.
func writeExample(s *script) {
	page := strings.ReplaceAll(string(must(os.ReadFile("../../../docs/protocol.md"))), "\r\n", "\n")
	meaning := regexp.MustCompile(`(?m)(\S)  .*$`)
	s.fresh("One dot.", description{kinds: []definition{{name: "dot", fields: []field{axis("x", 0)}}}})
	var results []string
	for _, block := range regexp.MustCompile("(?m)^(down|up) (\\w+)\n([^`]*)```").FindAllStringSubmatch(page, -1) {
		verb, bytes := block[1], block[2]
		require.Equal(s.t, packed(meaning.ReplaceAllString(block[3], "$1")), bytes)
		if verb == "up" {
			s.step("up", bytes)
		} else {
			results = append(results, s.do("down", bytes)...)
		}
	}
	assert.Equal(s.t, []string{
		"tick 100", "enter 1:0", "tick 101", "held 1:0 @101 near dot 1",
		"change 1:0", "tick 102", "held 1:0 @102 near dot 1.5", "change 1:0", "tick 103", "held 1:0 @103 near dot 2",
	}, results)
	s.step("draw 102.5", "1:0 dot 1.75")
}

func TestSimulatedGamesAreRepeatableAndReplay(t *testing.T) {
	const packets = 600
	var first, second strings.Builder
	require.NoError(t, Simulate(&first, packets, 7))
	require.NoError(t, Simulate(&second, packets, 7))
	assert.True(t, first.String() == second.String(), "one seed gave two transcripts")
	assert.Equal(t, packets, strings.Count(first.String(), "\ndown"))
	require.NoError(t, Replay(first.String()))
}

func TestAReplayNamesTheLineThatDiffers(t *testing.T) {
	example := readGolden(t, "example")
	require.NoError(t, Replay(example))
	assert.ErrorContains(t, Replay(strings.Replace(example, "dot 1.5", "dot 1.25", 1)), `line 14: got ["change 1:0" "tick 102" "held 1:0 @102 near dot 1.5"]`)
	assert.ErrorContains(t, Replay(example+"jump\n"), `"jump" is no step`)
	assert.ErrorContains(t, Replay("up\n"), "line 1: there is no client yet")
}
