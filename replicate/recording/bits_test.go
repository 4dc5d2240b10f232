package recording_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/replicate"
	"github.com/earshot-go/earshot/replicate/recording"
)

func requireAddsUp(t *testing.T, table recording.Table) map[string]int64 {
	parts, sum := map[string]int64{}, int64(0)
	for _, p := range table.Parts {
		require.Positive(t, p.Bits, p.Name)
		parts[p.Name], sum = p.Bits, sum+p.Bits
	}
	require.Equal(t, table.Bits, sum)
	return parts
}

func TestTheTableAccountsForEveryBitApplied(t *testing.T) {
	bothFormats(t, func(t *testing.T, format int) {
		g := newGame(t, setup{format: format, link: lossy, further: true})
		onServer, onClient := must(recording.TapViewer(g.viewer)), must(recording.TapReplica(g.client.Replica))
		live, clients, finish := must(onServer.Measure()), must(onClient.Measure()), record(t, onServer)
		g.run(200)
		g.link.LossPercent, g.link.Latency = 0, 0
		g.check(g.down.SetConfig(g.link), g.up.SetConfig(g.link))
		g.settle()

		table := live.Table()
		parts := requireAddsUp(t, table)
		assert.EqualValues(t, 8*g.appliedBytes, table.Bits)
		assert.Equal(t, table, clients.Table())
		file := must(open(finish()))
		assert.Equal(t, table, must(file.Bits(0, 1000)))
		assert.Equal(t, table.Bits, must(file.Bits(0, 99)).Bits+must(file.Bits(100, 1000)).Bits)
		assert.Equal(t, time.Second, must(file.Bits(101, 120)).Duration)
		requireAddsUp(t, must(file.Bits(100, 150)))

		assert.EqualValues(t, 20*g.numbered, parts["hit.number"])
		assert.EqualValues(t, 8*len(only(g.client.told, "spark")), parts["spark.size"])
		want := []string{"header", "crowds", "body (ids)", "body.x", "body.yaw", "body.name", "body.target", "body.gold", "hat.colour", "hit (ids)", "hit.victim"}
		if format == 2 {
			want = append(want, "body.bag", "hit.story", "message headers", "schema and notices", "replies", "downloads")
			assert.Less(t, parts["collections in transit"], parts["body.bag"])
		}
		for _, name := range want {
			assert.Contains(t, parts, name)
		}
	})
}

func TestAKindsPartsAddUpToWhatTheServerWrote(t *testing.T) {
	bothFormats(t, func(t *testing.T, format int) {
		m := newMarch(t, format, 10)
		meter := must(must(recording.TapViewer(m.viewer)).Measure())
		for range 100 {
			m.step()
		}
		meter.Stop()
		want := m.bodies.Stats(m.viewer).Bits
		m.step()
		var sum int64
		for _, p := range meter.Table().Parts {
			if p.Of == "body" {
				sum += p.Bits
			}
		}
		assert.EqualValues(t, want, sum)
	})
}

func TestEachFieldIsChargedItsOwnBits(t *testing.T) {
	type dial struct{ A, B, C int }
	bothFormats(t, func(t *testing.T, format int) {
		schema := replicate.NewSchema()
		dials := replicate.Define(schema, "dial",
			replicate.Int("a", func(d *dial) *int { return &d.A }, 0, 7),
			replicate.Int("b", func(d *dial) *int { return &d.B }, 0, 1023),
			replicate.Int("c\x1b[2J", func(d *dial) *int { return &d.C }, 0, 1))
		same := replicate.DefineEvent(schema, "dial", replicate.Reliable, replicate.Int("a", func(d *dial) *int { return &d.A }, 0, 31))
		server := must(replicate.NewServer(schema, replicate.Config{Format: format}))
		meter := must(must(recording.TapWorld(server)).Measure())
		server.Tick(0)
		key := must(dials.Spawn(server, dial{}))
		require.NoError(t, same.Send(server, replicate.ToAll(), dial{}))
		for tick := range 11 {
			require.NoError(t, dials.Set(server, key, dial{A: tick % 8}))
			server.Tick(time.Duration(tick+1) * time.Second / 30)
		}
		table := meter.Table()
		parts := requireAddsUp(t, table)
		assert.EqualValues(t, 3+10*(1+3), parts["dial.a"], "once whole, and then a flag and its code")
		assert.EqualValues(t, 10+10*1, parts["dial.b"], "once whole, and then a flag")
		assert.EqualValues(t, 5, parts["event dial.a"])
		assert.NotContains(t, table.String(), "\x1b")
		assert.Contains(t, strings.Join(strings.Fields(table.String()), " "), "dial.a 43 0.11")
	})
}

func TestATablePrintsEachKindsTotalAboveItsParts(t *testing.T) {
	table := recording.Table{Bits: 10_000, Duration: 2 * time.Second, Parts: []recording.Part{
		{Name: "header", Bits: 4000},
		{Name: "body.x", Of: "body", Bits: 3000},
		{Name: "body.z", Of: "body", Bits: 2000},
		{Name: "body (ids)", Of: "body", Bits: 1000},
	}}
	assert.Equal(t, `part                  bits    kbit/s   share
body                  6000      3.00   60.0%
  body.x              3000      1.50   30.0%
  body.z              2000      1.00   20.0%
  body (ids)          1000      0.50   10.0%
(the rest)            4000      2.00   40.0%
  header              4000      2.00   40.0%
total                10000      5.00  100.0%
`, table.String())
}
