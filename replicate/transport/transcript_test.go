package transport_test

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/hex"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/replicate/transport"
	"github.com/earshot-go/earshot/replicate/transport/internal/frame"
	"github.com/earshot-go/earshot/replicate/transport/internal/testgame"
)

//go:embed testdata/transcripts.txt
var transcripts string

// line is a transcript's first word, and the rest.
type line struct{ verb, rest string }

func (l line) bytes(t *testing.T) []byte {
	b, err := hex.DecodeString(strings.ReplaceAll(l.rest, " ", ""))
	require.NoError(t, err)
	return b
}

func TestTranscripts(t *testing.T) {
	blocks := strings.Split(strings.TrimSpace(transcripts), "\n\n")[1:]
	require.NotEmpty(t, blocks)
	for _, block := range blocks {
		var lines []line
		for text := range strings.SplitSeq(block, "\n") {
			verb, rest, _ := strings.Cut(text, " ")
			lines = append(lines, line{verb, rest})
		}
		run := func(end string, play func(*testing.T, []line)) {
			t.Run(lines[0].rest+"/"+end, func(t *testing.T) { synctest.Test(t, func(t *testing.T) { play(t, lines[1:]) }) })
		}
		run("server", playToServer)
		if lines[0].verb == "transcript" {
			run("client", playToClient)
		}
	}
}

// nextLike returns the next frame, but for those that transcripts leave out: packets, and
// pings and repeats that are not what is wanted.
func nextLike(r *raw, want, last []byte) []byte {
	return r.next(func(b []byte) bool {
		kind := frame.Type(b[0])
		return b[0] == want[0] || kind != frame.Packet && kind != frame.Ping && !bytes.Equal(b, last)
	})
}

// playToServer plays a transcript's client, to a real server.
func playToServer(t *testing.T, lines []line) {
	var refusal error
	cfg := transport.Config{Timeout: 3 * time.Second, Authenticate: func(_ context.Context, login transport.Login) (transport.Grant, error) {
		return transport.Grant{Subject: login.Token}, refusal
	}}
	g := testgame.New(t, cfg)
	p := pipesTo(g, true)
	var client *raw
	secrets := map[string][]byte{} // the server's, by the transcript's
	const size = len(frame.Secret{})
	for _, l := range lines {
		switch l.verb {
		case "connect":
			client = connect(t, g, p)
		case "client", "unknown":
			b := l.bytes(t)
			if frame.Type(b[0]) == frame.Resume {
				copy(b[len(b)-size:], secrets[string(b[len(b)-size:])])
			}
			require.NoError(t, client.conn.Write(b))
			synctest.Wait()
		case "server", "lost":
			want := l.bytes(t)
			got := nextLike(client, want, nil)
			if frame.Type(want[0]) == frame.Welcome && len(got) == len(want) {
				at := len(want) - size
				secrets[string(want[at:])] = bytes.Clone(got[at:])
				copy(got[at:], want[at:])
			}
			require.Equal(t, want, got)
		case "refuse":
			refusal = transport.Refuse(l.rest)
		case "kick":
			g.Seats["ann"].Peer.Kick(l.rest)
		case "shutdown":
			g.Server.Close()
		case "break":
			p.breakLast()
		case "restart":
			p.breakLast()
			g = testgame.New(t, cfg)
			p = pipesTo(g, true)
		default:
			require.Contains(t, []string{"event", "quit"}, l.verb)
		}
	}
}

// playToClient plays a transcript's server, to a real client.
func playToClient(t *testing.T, lines []line) {
	g, p, accepted := testgame.New(t, transport.Config{}), &pipes{reliable: true}, make(chan transport.Conn)
	player := g.JoinWith("ann", transport.ClientConfig{Timeout: 3 * time.Second, Dialers: []transport.Dialer{
		func(ctx context.Context) (transport.Conn, error) {
			client, server := p.pair()
			select {
			case accepted <- server:
				return client, nil
			case <-ctx.Done():
				return transport.Conn{}, ctx.Err()
			}
		},
	}})
	var server *raw
	var last []byte
	var seen int
	for _, l := range lines {
		switch l.verb {
		case "connect":
			server = newRaw(t, <-accepted, g.Step)
		case "client":
			want := l.bytes(t)
			require.Equal(t, want, nextLike(server, want, last))
			last = want
		case "server", "unknown":
			require.NoError(t, server.conn.Write(l.bytes(t)))
		case "event":
			g.Until("there is an event", func() bool { return len(player.Events) > seen })
			require.Equal(t, l.rest, describe(player.Events[seen]))
			seen++
		case "quit":
			player.Client.Close()
		case "break", "restart":
			p.breakLast()
		default:
			require.Contains(t, []string{"lost", "refuse", "kick", "shutdown"}, l.verb)
		}
	}
}

func describe(event transport.Event) string {
	if event.Cause == nil {
		return event.Kind.String()
	}
	return event.Kind.String() + " " + event.Cause.Reason.String()
}

func describeAll(events []transport.Event) []string {
	var all []string
	for _, event := range events {
		all = append(all, describe(event))
	}
	return all
}
