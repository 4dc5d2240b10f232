package protocol

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

// mistake is a misreading of the page that the page client can be told to make.
type mistake string

const (
	noMistake                mistake = ""
	seqNeverWraps            mistake = "seq never wraps"
	eventIDsNeverWrap        mistake = "event ids never wrap"
	inputNumbersNeverWrap    mistake = "input numbers never wrap"
	guessOverflows           mistake = "guess overflows 32 bits"
	departureIsNoBaseline    mistake = "the search for B passes over a departure"
	halvesRoundUp            mistake = "halves round up"
	hiddenRotationIsIdentity mistake = "a hidden rotation is the identity"
	longRotationIsNotScaled  mistake = "a rotation with q > 1 is not scaled"
)

// Each wrong client fails one transcript, and passes the rest, example and game
// among them. So a failure points at its cause.
func TestEachMistakeFailsOneGoldenTranscript(t *testing.T) {
	for mistake, catcher := range map[mistake]string{
		seqNeverWraps:            "seq",
		eventIDsNeverWrap:        "events",
		inputNumbersNeverWrap:    "inputs",
		guessOverflows:           "guess",
		departureIsNoBaseline:    "baselines",
		halvesRoundUp:            "halves",
		hiddenRotationIsIdentity: "rotations",
		longRotationIsNotScaled:  "rotations",
	} {
		t.Run(string(mistake), func(t *testing.T) {
			var failed []string
			for _, g := range goldens {
				stored := g.load(t)
				if formatTranscript(replay(stored, newPageClient(stored, mistake))) != formatTranscript(stored) {
					failed = append(failed, g.name)
				}
			}
			assert.Equal(t, []string{catcher}, failed)
		})
	}
}
