//go:build !js

package browsertest

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"os"
	"strconv"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/replicate"
	"github.com/earshot-go/earshot/replicate/cmd/earshot/internal/inspect"
	"github.com/earshot-go/earshot/replicate/recording"
)

// markup would end a script, a title or an attribute, and add an element.
const markup = `</script></title>"'><img src=x>{{data}}&lt;`

type body struct {
	X, Z float32
	Says string
}

type shout struct {
	By    replicate.Key
	Words string
}

// record returns ten seconds at 20 Hz, in which every name and string is markup. A runner
// goes along X at a metre a tick and shouts at tick 50. A statue is destroyed at tick 120.
func record(t *testing.T) []byte {
	schema := replicate.NewSchema()
	fields := []replicate.Field[body]{
		replicate.Float("x", func(b *body) *float32 { return &b.X }, 0, 500, 0.5).Axis(replicate.X),
		replicate.Float("z", func(b *body) *float32 { return &b.Z }, 0, 500, 0.5).Axis(replicate.Z),
		replicate.String(markup, func(b *body) *string { return &b.Says }, 60),
	}
	runners, statues := replicate.Define(schema, markup, fields...), replicate.Define(schema, "statue", fields...)
	shouts := replicate.DefineEvent(schema, "shout"+markup, replicate.Reliable,
		replicate.Ref("by", func(s *shout) *replicate.Key { return &s.By }),
		replicate.String(markup, func(s *shout) *string { return &s.Words }, 60))
	server, err := replicate.NewServer(schema, replicate.Config{Format: 2, TickRate: 20})
	require.NoError(t, err)
	tap, err := recording.TapWorld(server)
	require.NoError(t, err)
	var file bytes.Buffer
	recorder, err := tap.Record(&file, recording.Config{KeyframeEvery: time.Second})
	require.NoError(t, err)
	runner, err := runners.Spawn(server, body{})
	require.NoError(t, err)
	statue, err := statues.Spawn(server, body{X: 100, Z: 40})
	require.NoError(t, err)
	for tick := 1; tick <= 200; tick++ {
		switch err = runners.Set(server, runner, body{X: float32(tick), Says: markup}); tick {
		case 50:
			err = errors.Join(err, shouts.Send(server, replicate.ToAll(), shout{runner, markup}))
		case 120:
			err = errors.Join(err, server.Despawn(statue))
		}
		require.NoError(t, err)
		server.Tick(time.Duration(tick) * time.Second / 20)
	}
	tap.Close()
	require.NoError(t, recorder.Wait())
	return file.Bytes()
}

func TestThePage(t *testing.T) {
	const runner, statue = "#kinds span:first-child i", "#kinds span:last-child i"
	b, file := startBrowser(t), record(t)
	report := b.open(file, inspect.Options{Name: markup})

	t.Log("the table is the command's, and the graph gives the larger part the larger area")
	var names []string
	for _, part := range report.Table.Parts {
		names = append(names, part.Name)
	}
	assert.Equal(t, names, b.texts("#parts td:first-child"))
	assert.Contains(t, names, markup+"."+markup)
	largest, third := b.painted("graph", "#parts tr:nth-child(1) i"), b.painted("graph", "#parts tr:nth-child(3) i")
	assert.Greater(t, largest.Pixels, third.Pixels)
	assert.Positive(t, third.Pixels)

	t.Log("the scrubber chooses the tick of the fields, the events and the map")
	places := map[int]patch{}
	for _, tick := range []int{150, 49, 50} {
		b.set("scrubber", tick)
		assert.Equal(t, []string{"x", strconv.Itoa(tick), "z", "0", markup, strconv.Quote(markup)}, b.texts("#fields td"))
		assert.Equal(t, tick >= 50, len(b.texts("#events li")) == 1, tick)
		assert.Equal(t, tick < 120, b.painted("map", statue).Pixels > 0, tick)
		places[tick] = b.painted("map", runner)
	}
	assert.Greater(t, places[150].X, places[50].X+100)
	assert.InDelta(t, places[150].Y, places[50].Y, 1)

	t.Log("names and strings are text")
	for _, selector := range []string{"title", "#name", "#kinds span", "#entities option", "#events li.now", "#own-events li.now"} {
		assert.Contains(t, b.texts(selector)[0], markup, selector)
	}
	assert.Contains(t, b.texts("#events li")[0], markup+"="+strconv.Quote(markup))
	assert.Empty(t, b.texts("img"))
	assert.Len(t, b.texts("script"), 2)
	assert.Zero(t, evaluate[int](b, `performance.getEntriesByType("resource").length`), "it fetches nothing")

	t.Log("a click on the map chooses an entity, whose end is among its events")
	at := b.painted("map", statue)
	assert.Less(t, at.Y, places[50].Y, "Z is up")
	b.do(chromedp.MouseClickXY(at.X, at.Y))
	assert.Equal(t, []string{"x", "100", "z", "40", markup, `""`}, b.texts("#fields td"))
	b.set("zoom", 4)
	assert.Zero(t, b.painted("map", runner).Pixels, "zooming closes in on it")
	assert.Positive(t, b.painted("map", statue).Pixels)
	b.set("tick", 120)
	assert.Empty(t, b.texts("#fields td"))
	assert.Contains(t, b.texts("#own-events li.now")[0], "left: destroyed")

	t.Log("it plays to the end")
	b.set("tick", 190)
	evaluate[bool](b, `document.getElementById("play").click() ?? true`)
	b.await(`document.getElementById("tick").value == 200 && document.getElementById("play").textContent == "Play"`)

	t.Log("it takes a range, and says where it is full")
	b.open(file, inspect.Options{From: 3 * time.Second, To: 8 * time.Second, PageLimit: 2500})
	assert.Equal(t, "61 160", evaluate[string](b, `(({ min, max }) => min + " " + max)(document.getElementById("scrubber"))`))
	assert.Equal(t, "61", b.texts("#fields td")[1])
	assert.Equal(t, []string{""}, b.texts("#notice"))
	assert.Regexp(t, `holds up to .* MiB .* give -from \d`, b.texts("#limit")[0])
	b.set("scrubber", 160)
	assert.Contains(t, b.texts("#notice")[0], "beyond the page's limit")
	assert.Empty(t, b.texts("#fields td"))
}

var photograph = flag.String("photograph", "", "write a picture of this recording's page to `FILE`.png")

// The kept recordings have collections, crowds, private fields and lost packets.
func TestThePagesOfKeptRecordings(t *testing.T) {
	b := startBrowser(t)
	for format := 1; format <= 2; format++ {
		file, err := os.ReadFile(fmt.Sprintf("../../../../../recording/testdata/version1-format%d.esr", format))
		require.NoError(t, err)
		b.open(file, inspect.Options{})
		b.set("scrubber", 150)
		assert.Contains(t, b.texts("#how")[0], "followed")
		assert.Contains(t, b.texts("#fields td"), "gold")
		assert.Empty(t, b.texts("#fields .hidden"))
		evaluate[bool](b, `{
			const list = document.getElementById("entities");
			list.value = [...list.options].findLast(option => option.text.startsWith("body")).value;
			list.dispatchEvent(new Event("change"))
		}`)
		assert.Len(t, b.texts("#fields .hidden"), 1, "another's gold")
	}
	if *photograph != "" {
		file, err := os.ReadFile(*photograph)
		require.NoError(t, err)
		b.open(file, inspect.Options{Name: "match.esr"})
		b.set("scrubber", 780)
		picture, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(*photograph+".png", picture, 0o644))
	}
}
