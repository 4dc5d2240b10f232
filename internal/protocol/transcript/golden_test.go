package transcript

import (
	"bytes"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var rewrite = flag.Bool("rewrite", false, "rewrite the golden transcripts of format 2")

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
	{"stream", "Greetings, bases, the end of a packet, and new streams and sessions.", writeStream},
	{"entities", "Keyed updates, shapes, departures, parents, unreliable events and crowds.", writeEntities},
}

func TestTheReplicaGivesTheHandBuiltTranscripts(t *testing.T) {
	for _, golden := range handBuilt {
		t.Run(golden.name, func(t *testing.T) {
			var text bytes.Buffer
			s := &script{recorder: newRecorder(&text), t: t}
			s.comment("%s docs/protocol.md explains the steps.", golden.about)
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
	assert.NoError(t, Replay(readGolden(t, "games")))
}
