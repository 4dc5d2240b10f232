package demo

import (
	"bytes"
	"encoding/json"
	"io"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/examples/cluster/bus"
	"github.com/earshot-go/earshot/examples/cluster/internal/testbed"
)

func run(t *testing.T, args string) (status int, stdout, stderr string) {
	var out, errs bytes.Buffer
	status = Main(t.Context(), strings.Fields(args), &out, &errs)
	return status, out.String(), errs.String()
}

func TestManyPlayersConverge(t *testing.T) {
	const viewers = 150.0
	status, stdout, stderr := run(t, "-json -duration 4s -viewers 150 -size 256 -entities 500")
	require.Zero(t, status, stdout+stderr)
	var report map[string]any
	require.NoError(t, json.Unmarshal([]byte(stdout), &report))
	for key, want := range map[string]float64{
		"nodes": 2, "gateways": 3, "viewers": viewers, "ghosts": 0, "missing": 0, "stale": 0, "malformed": 0,
	} {
		require.Equal(t, want, report[key], key)
	}
	require.Equal(t, true, report["converged"])
	require.Greater(t, report["expected"], 40*viewers)
	require.Greater(t, report["handovers"], 0.0)
	require.Greater(t, report["commands_sent"], 0.0)
	require.Equal(t, report["commands_sent"], report["commands_run"])
	require.Equal(t, report["commands_sent"], report["commands_answered"])
	require.Greater(t, report["player_handovers"], 0.0)
}

// Here the gateway hears every cell, so however far it falls behind on a busy
// machine, no entity or eye can outrun its subscriptions.
func TestSplitCellsAndHandoversConvergeWithoutFlicker(t *testing.T) {
	status, stdout, stderr := run(t, "-size 96 -nodes 3 -entities 600 -gateways 1 -viewers 30 -max-payload 256 -duration 2s")
	require.Zero(t, status, stdout+stderr)
	require.Regexp(t, `, [1-9]\d* handovers, [1-9]\d* splits\n`, stdout)
	require.Contains(t, stdout, ", 0 flickers\n")
	require.Regexp(t, `\nconverged .*: [1-9]\d* sightings, 0 ghosts, 0 missing, 0 stale\n$`, stdout)
}

func TestATakenPortIsAnError(t *testing.T) {
	taken := testbed.Must(net.Listen("tcp", "127.0.0.1:0"))
	defer taken.Close()
	for _, flag := range []string{"-listen", "-metrics"} {
		status, stdout, stderr := run(t, "-role nats -duration 1ms "+flag+" "+taken.Addr().String())
		require.Equal(t, 1, status)
		require.Empty(t, stdout)
		require.Contains(t, stderr, taken.Addr().String())
	}
}

func TestDefaults(t *testing.T) {
	o := testbed.Must(parse([]string{"-metrics", ":9"}, io.Discard))
	require.Equal(t, 10*time.Second, o.duration)
	require.Equal(t, "127.0.0.1:0", o.listen.String())
	require.Equal(t, "127.0.0.1:9", o.metrics.String())
	require.Empty(t, o.nats)
}

func TestBadArgumentsAreExplained(t *testing.T) {
	for args, want := range map[string]string{
		"-role sim":                           "needs -nats",
		"-role gateway":                       "needs -nats",
		"-role sim -nats=":                    bus.ErrURL.Error(),
		"-nats ,":                             bus.ErrURL.Error(),
		"-role boss":                          "is not all, sim",
		"-role clients -nats 127.0.0.1:1":     "needs -connect",
		"-role sim -nats 127.0.0.1:1 -node 2": "from 0 to 1",
		"-nats 127.0.0.1:1 -max-payload 300":  "embedded",
		"-nats 127.0.0.1:1 -store here":       "embedded",
		"-nats-creds file":                    "need -nats",
		"-nats 127.0.0.1:1 -nats-cert file":   "go together",
		"-node 1":                             "does not apply",
		"-connect nowhere":                    "invalid value",
		"-metrics 0.0.0.0:9":                  "want 127.0.0.1",
		"-metrics 9":                          "want 127.0.0.1",
		"-world a.>":                          "name",
		"-size 100":                           "multiple of 32",
		"-entities -1":                        "-entities must",
		"-viewers 0":                          "-viewers from",
		"-max-payload 10":                     "-max-payload must",
		"-duration -1s":                       "positive",
		"extra":                               "unexpected",
	} {
		var stderr strings.Builder
		_, err := parse(strings.Fields(args), &stderr)
		require.Error(t, err, args)
		require.Contains(t, stderr.String(), want, args)
	}
}
