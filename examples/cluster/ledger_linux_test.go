package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os"
	"sync"
	"syscall"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/examples/cluster/client"
	"github.com/earshot-go/earshot/examples/cluster/game"
	"github.com/earshot-go/earshot/examples/cluster/internal/demo"
	"github.com/earshot-go/earshot/examples/cluster/internal/swarm"
	"github.com/earshot-go/earshot/examples/cluster/internal/testbed"
	"github.com/earshot-go/earshot/replicate"
)

// players is a swarm that makes five requests a second each, and a ledger of how each ended.
type players struct {
	*swarm.Swarm
	c     *cluster
	count int

	mu       sync.Mutex
	outcomes map[demo.JournalEntry][]error
}

func (c *cluster) play(count int, patience time.Duration, gateways ...*process) *players {
	p := &players{c: c, count: count, outcomes: map[demo.JournalEntry][]error{}}
	p.Swarm = c.join(swarm.Config{Viewers: count, Patience: patience, RequestEvery: 4, Outcome: p.note}, gateways...)
	return p
}

func (p *players) note(player string, request game.Request, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	entry := demo.JournalEntry{Player: player, Request: request}
	p.outcomes[entry] = append(p.outcomes[entry], err)
}

func (p *players) awaitPlaying() {
	testbed.Await(p.c.t, "all have their avatars", func() bool { return p.Stats().Playing == p.count })
}

func (p *players) awaitAnswers() {
	goal := p.Stats().Answered + uint64(2*p.count)
	testbed.Await(p.c.t, "requests are answered", func() bool { return p.Stats().Answered >= goal })
}

// converge lets them play for a while, stops the world, and waits for every replica to be exact.
func (p *players) converge(nodes ...int) {
	t := p.c.t
	t.Helper()
	p.awaitAnswers()
	ctx, cancel := context.WithTimeout(t.Context(), testbed.Patience)
	defer cancel()
	result, err := p.Converge(ctx, nodes)
	require.NoError(t, err, "%+v", result)
	require.Greater(t, result.Expected, 5*p.count)
	require.Zero(t, p.Stats().Malformed)
	p.SetStill(false)
}

// killWithRequestsPending freezes a process in mid-play, and kills it once more requests have been sent.
func (p *players) killWithRequestsPending(victim *process) {
	p.awaitAnswers()
	victim.signal(syscall.SIGSTOP)
	goal := p.Stats().Sent + uint64(2*p.count)
	testbed.Await(p.c.t, "more are sent", func() bool { return p.Stats().Sent >= goal })
	victim.kill()
}

// account holds every request that was sent against the nodes' journal and the players' coins.
func (p *players) account() {
	t := p.c.t
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), testbed.Patience)
	defer cancel()
	p.SetStill(true)
	p.awaitPlaying()
	require.NoError(t, p.Drain(ctx))
	coins, sent := map[string]int{}, p.Stats().Sent
	p.Each(func(name string, c *client.Client) {
		private, _ := c.Private()
		coins[name] = int(private.Coins)
	})

	runs, ran, answered := map[demo.JournalEntry]int{}, map[string]int{}, map[string]int{}
	for line := range bytes.Lines(testbed.Must(os.ReadFile(p.c.journal()))) {
		var entry demo.JournalEntry
		if !bytes.HasSuffix(line, []byte("\n")) {
			break // another swarm's is being written
		}
		require.NoError(t, json.Unmarshal(line, &entry))
		if _, ours := coins[entry.Player]; ours {
			runs[entry]++
			ran[entry.Player]++
		}
	}

	p.mu.Lock()
	defer p.mu.Unlock()
	require.Len(t, p.outcomes, int(sent), "every request has ended")
	for entry, count := range runs {
		require.Equal(t, 1, count, "%+v ran twice", entry)
		require.Contains(t, p.outcomes, entry)
	}
	var failed, unknown, ranUnknown int
	for entry, outcomes := range p.outcomes {
		require.Len(t, outcomes, 1, "%+v ended twice", entry)
		switch err := outcomes[0]; {
		case err == nil:
			require.Equal(t, 1, runs[entry], "%+v was answered", entry)
			answered[entry.Player]++
		case errors.Is(err, replicate.ErrOutcomeUnknown):
			unknown, ranUnknown = unknown+1, ranUnknown+runs[entry]
		default:
			require.Zero(t, runs[entry], "%+v ended with: %v", entry, err)
			failed++
		}
	}
	for name, held := range coins {
		require.GreaterOrEqual(t, held, answered[name], "an answered request was undone")
		require.LessOrEqual(t, held, ran[name])
	}
	t.Logf("%d requests: %d answered, %d failed and did not run, %d unknown, of which %d ran",
		sent, int(sent)-failed-unknown, failed, unknown, ranUnknown)
}
