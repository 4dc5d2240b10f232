package protocol

import (
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// golden is a stored transcript of format 1. No test writes one.
type golden struct {
	name    string
	replica func() client
}

var (
	exampleGolden = golden{"example", func() client { _, _, c := defineExample(); return c }}
	gameGolden    = golden{"game", func() client { _, c := defineGame(); return c }}

	goldens = []golden{
		exampleGolden,
		gameGolden,
		{"seq", exampleGolden.replica},
		{"baselines", exampleGolden.replica},
		{"events", eventsReplica},
		{"inputs", inputsReplica},
		{"guess", guessReplica},
		{"halves", halvesReplica},
		{"rotations", rotationsReplica},
	}
)

func (g golden) path() string { return "testdata/" + g.name + ".txt" }

func (g golden) load(t *testing.T) []step {
	t.Helper()
	return loadTranscript(t, g.path())
}

func loadTranscript(t *testing.T, path string) []step {
	t.Helper()
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return parseTranscript(string(text))
}

func readPage(t *testing.T) string {
	t.Helper()
	page, err := os.ReadFile("../../docs/protocol-1.md")
	require.NoError(t, err)
	return string(page)
}

func forEachGolden(t *testing.T, test func(*testing.T, golden)) {
	for _, g := range goldens {
		t.Run(g.name, func(t *testing.T) { test(t, g) })
	}
}

// requireSame reports the first step that differs, since the rest follow from it.
func requireSame(t *testing.T, want, got []step, advice string) {
	t.Helper()
	line := 1
	for i, w := range want[:min(len(want), len(got))] {
		if g := got[i]; w.verb != g.verb || w.argument != g.argument || !slices.Equal(w.result, g.result) {
			t.Fatalf("%s; line %d (-want +got):\n%s", advice, line, cmp.Diff(w, g, cmp.AllowUnexported(step{})))
		}
		line += 1 + len(w.result)
	}
	require.Equal(t, len(want), len(got), advice)
}

func TestEveryGoldenTranscriptIsReplayedAndOnThePage(t *testing.T) {
	page := readPage(t)
	var paths []string
	for _, g := range goldens {
		paths = append(paths, filepath.FromSlash(g.path()))
		linked := strings.Contains(page, "(../internal/protocol/"+g.path()+")")
		assert.True(t, linked, "the page has no link to %s", g.path())
	}
	assert.ElementsMatch(t, must(filepath.Glob("testdata/*.txt")), paths)
}

// The transcripts give references as they travel. The next test holds the page client to
// them, so here it may say which of those the replica keeps from the game.
func TestReplicaReadsTheGoldenPackets(t *testing.T) {
	forEachGolden(t, func(t *testing.T, g golden) {
		stored := g.load(t)
		requireSame(t, replay(stored, newGuardingClient(stored)), replay(stored, g.replica()), "the format has changed")
	})
}

func TestPageClientReadsTheGoldenPackets(t *testing.T) {
	forEachGolden(t, func(t *testing.T, g golden) {
		stored := g.load(t)
		requireSame(t, stored, replay(stored, newPageClient(stored, noMistake)), "the page and the packets disagree")
	})
}

func TestGameUsesEveryPartOfTheFormat(t *testing.T) {
	stored := gameGolden.load(t)
	c := newPageClient(stored, noMistake)
	replay(stored, c)
	for _, part := range []string{
		"first stream", "later stream", "further greeting", "skipped ticks", "probe", "refusal",
		"input status", "backlog", "lead", "synced",
		"gap", "mode 0", "mode 1 0", "mode 1 1", "distant second baseline", "fractional ratio", "falling lane", "wrapping lane",
		"hidden lane", "changed string", "changed 4-bit lane", "changed 5-bit lane", "changed 32-bit lane", "changed reference", "hold", "jump",
		"plain shape", "near", "subscribed", "followed", "owned", "grouped", "first reference", "second reference",
		"whole again", "later generation", "out of view", "destroyed", "ignored departure",
		"unreliable event", "event kept waiting", "event naming an entity", "event naming nothing", "crowds", "crowds cleared",
		"reported applied", "reported lost", "no inputs", "same input", "different input", "inputs halved", "stamp moved on", "stamp repeated",
		"blended float", "blended angle", "blended rotation", "drawn before a jump", "drawn after a jump", "drawn after a hold",
	} {
		assert.True(t, c.met[part], part)
	}
}

// The page's rules of refusal are the replica's if both clients make the same of
// damaged packets, and of all that follows them.
func TestClientsAgreeOnDamagedPackets(t *testing.T) {
	stored := gameGolden.load(t)
	refused := map[bool]int{}
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 0))
		replica, page := gameGolden.replica(), newGuardingClient(stored)
		for i, s := range stored {
			if s.verb == "draw" {
				continue // damage may have put its tick beyond the history
			}
			damaged := s.verb == "down" && random.IntN(12) == 0
			if damaged {
				packet := must(hex.DecodeString(s.argument))
				packet[random.IntN(len(packet))] ^= 1 << random.IntN(8)
				s.argument = hex.EncodeToString(packet)
			}
			want, got := s.perform(replica), s.perform(page)
			if page.followed != (key{}) && page.entities[page.followed].kind.name != "ship" {
				break // the replica's predictor is for ships
			}
			requireSame(t, []step{want}, []step{got}, fmt.Sprintf("seed %d, step %d", seed, i))
			if damaged {
				refused[want.result[0] == "refused"]++
			}
		}
	}
	assert.Greater(t, refused[true], 30)
	assert.Greater(t, refused[false], 30)
}

func TestPageAnnotatesAGoldenPacket(t *testing.T) {
	page := readPage(t)
	var out sink
	for _, row := range regexp.MustCompile("(?m)^\\| `([01 ]+)` \\|").FindAllStringSubmatch(page, -1) {
		for _, bit := range strings.ReplaceAll(row[1], " ", "") {
			out.flag(bit == '1')
		}
	}
	downs := slices.DeleteFunc(exampleGolden.load(t), func(s step) bool { return s.verb != "down" })
	assert.Equal(t, downs[2].argument, hex.EncodeToString(out.data))
	assert.Equal(t, 8*len(out.data), out.at)
	assert.Contains(t, page, "`"+downs[2].argument+"`")
}
