package protocol

import (
	"flag"
	"os"
	"testing"

	"github.com/stretchr/testify/require"
)

var rewrite = flag.Bool("update", false, "rewrite the recordings of the server's packets")

// forEachScript plays each script on a live server and replica.
func forEachScript(t *testing.T, test func(t *testing.T, name string, played []step)) {
	t.Run("example", func(t *testing.T) { test(t, "example", playExample()) })
	t.Run("game", func(t *testing.T) { test(t, "game", playGame()) })
}

// packetsOf returns what travelled, without what the client made of it.
func packetsOf(played []step) (packets []step) {
	for _, s := range played {
		switch {
		case s.verb == "down" || s.verb == "lost":
			packets = append(packets, step{verb: s.verb, argument: s.argument})
		case s.verb == "up" && len(s.result) > 0:
			packets = append(packets, step{verb: s.verb, argument: s.result[0]})
		}
	}
	return packets
}

func TestServerWritesTheRecordedPackets(t *testing.T) {
	forEachScript(t, func(t *testing.T, name string, played []step) {
		path, got := "testdata/recorded/"+name+".txt", packetsOf(played)
		if *rewrite {
			require.NoError(t, os.WriteFile(path, []byte(formatTranscript(got)), 0o644))
		}
		requireSame(t, loadTranscript(t, path), got, "if the server now chooses differently on purpose, run with -update")
	})
}

// Whatever the server chooses to send, the page must be enough to read it.
func TestPageClientReadsTheLiveServer(t *testing.T) {
	forEachScript(t, func(t *testing.T, _ string, played []step) {
		requireSame(t, played, replay(played, newGuardingClient(played)), "the page and the server disagree")
	})
}
