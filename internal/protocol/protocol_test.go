package protocol

import (
	"encoding/hex"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var rewrite = flag.Bool("update", false, "rewrite the golden transcripts")

type golden struct {
	name    string
	play    func() []step
	replica func() client
}

var (
	exampleGolden = golden{"example", playExample, func() client { _, _, c := defineExample(); return c }}
	gameGolden    = golden{"game", playGame, func() client { _, c := defineGame(); return c }}
)

func (g golden) path() string { return "testdata/" + g.name + ".txt" }

func (g golden) load(t *testing.T) []step {
	t.Helper()
	text, err := os.ReadFile(g.path())
	require.NoError(t, err)
	return parseTranscript(string(text))
}

func forEachGolden(t *testing.T, test func(*testing.T, golden)) {
	for _, g := range []golden{exampleGolden, gameGolden} {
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

func TestServerAndReplicaWriteTheGoldenPackets(t *testing.T) {
	forEachGolden(t, func(t *testing.T, g golden) {
		got := g.play()
		if *rewrite {
			if _, err := os.Stat(g.path()); err == nil {
				stored := g.load(t)
				requireSame(t, stored, replay(stored, g.replica()), "the format has changed")
			}
			require.NoError(t, os.WriteFile(g.path(), []byte(formatTranscript(got)), 0o644))
		}
		requireSame(t, g.load(t), got, "if the server now chooses differently on purpose, run with -update")
	})
}

func TestReplicaReadsTheGoldenPackets(t *testing.T) {
	forEachGolden(t, func(t *testing.T, g golden) {
		stored := g.load(t)
		requireSame(t, stored, replay(stored, g.replica()), "the format has changed")
	})
}

func TestPageClientReadsTheGoldenPackets(t *testing.T) {
	forEachGolden(t, func(t *testing.T, g golden) {
		stored := g.load(t)
		requireSame(t, stored, replay(stored, newPageClient(stored)), "the page and the packets disagree")
	})
}

func TestGameUsesEveryPartOfTheFormat(t *testing.T) {
	stored := gameGolden.load(t)
	c := newPageClient(stored)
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
		replica, page := gameGolden.replica(), newPageClient(stored)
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
	page, err := os.ReadFile("../../docs/protocol.md")
	require.NoError(t, err)
	var out sink
	for _, row := range regexp.MustCompile("(?m)^\\| `([01 ]+)` \\|").FindAllSubmatch(page, -1) {
		for _, bit := range strings.ReplaceAll(string(row[1]), " ", "") {
			out.flag(bit == '1')
		}
	}
	downs := slices.DeleteFunc(exampleGolden.load(t), func(s step) bool { return s.verb != "down" })
	assert.Equal(t, downs[2].argument, hex.EncodeToString(out.data))
	assert.Equal(t, 8*len(out.data), out.at)
	assert.Contains(t, string(page), "`"+downs[2].argument+"`")
}
