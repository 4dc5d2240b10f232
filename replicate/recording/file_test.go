package recording_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"flag"
	"fmt"
	"hash/crc32"
	"os"
	"regexp"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/replicate"
	"github.com/earshot-go/earshot/replicate/internal/schema"
	"github.com/earshot-go/earshot/replicate/internal/tape"
	"github.com/earshot-go/earshot/replicate/recording"
)

var add = flag.Bool("add", false, "write the kept recordings that do not exist yet")

func kept(t testing.TB, format int) []byte {
	file, err := os.ReadFile(fmt.Sprintf("testdata/version1-format%d.esr", format))
	require.NoError(t, err)
	return file
}

// These files must open in every later release: never write them again. Beside each
// is a checksum, for each tick, of what the live client held.
func TestKeptRecordingsStillPlay(t *testing.T) {
	bothFormats(t, func(t *testing.T, format int) {
		name := fmt.Sprintf("testdata/version1-format%d", format)
		line := func(tick uint64, held string) string {
			return fmt.Sprintf("%d %08x\n", tick, crc32.ChecksumIEEE([]byte(held)))
		}
		if _, err := os.Stat(name + ".esr"); *add && err != nil {
			g, file := recorded(t, setup{format: format, seed: 3, link: lossy, further: true}, 200)
			var sums []byte
			for tick, last := must(open(file)).Ticks(); tick <= last; tick++ {
				sums = append(sums, line(tick, g.heldAt(tick))...)
			}
			g.check(os.WriteFile(name+".esr", file, 0o644), os.WriteFile(name+".txt", sums, 0o644))
		}
		r, file := newRules(format), kept(t, format)
		player, c := r.play(t, file)
		seeker, sought := r.play(t, file)
		var sums string
		for tick, last := must(open(file)).Ticks(); tick <= last; tick++ {
			sums += line(tick, r.held(c.Replica))
			if tick%13 == 0 {
				require.NoError(t, seeker.Seek(tick))
				require.Equal(t, r.held(c.Replica), r.held(sought.Replica))
			}
			require.NoError(t, player.Advance(interval))
		}
		assert.Equal(t, string(bytes.ReplaceAll(must(os.ReadFile(name+".txt")), []byte("\r"), nil)), sums)
	})
}

func TestAFileCutShortPlaysUpToTheCut(t *testing.T) {
	r, file := newRules(2), kept(t, 2)
	whole, c := r.play(t, file)
	require.False(t, must(open(file)).Cut())
	cuts := []int{len(file) - 1}
	for size := 0; size < len(file); size += 1499 {
		cuts = append(cuts, size)
	}
	for size := 1<<14 - 1; size < 1<<14+18; size += 3 { // around a page's heading
		cuts = append(cuts, size)
	}
	slices.Sort(cuts)
	var reached uint64
	for _, size := range cuts {
		for _, zeros := range []int{0, 20_000} { // as a file system may leave after a crash
			cut := append(slices.Clone(file[:size]), make([]byte, zeros)...)
			opened, err := open(cut)
			if size == 0 {
				require.ErrorIs(t, err, replicate.ErrMalformed)
				continue
			}
			require.NoError(t, err, size)
			require.True(t, opened.Cut())
			_, last := opened.Ticks()
			require.GreaterOrEqual(t, last, reached)
			reached = last

			player, got := r.play(t, cut)
			require.NoError(t, player.Seek(last-1))
			require.NoError(t, whole.Seek(player.Tick()))
			require.Equal(t, r.held(c.Replica), r.held(got.Replica), size)
			require.NoError(t, player.Advance(time.Hour))
			require.Equal(t, last, got.Tick())
		}
	}
	_, last := must(open(file)).Ticks()
	assert.Equal(t, last, reached)
}

var where = regexp.MustCompile(`at byte (\d+) of the recording`)

func TestDamageIsAnErrorThatSaysWhere(t *testing.T) {
	r, file := newRules(2), kept(t, 2)
	places := []int{5, 9, 20, 1<<14 + 3, len(file) - 2}
	for at := 40; at < len(file); at += 997 {
		places = append(places, at)
	}
	for at := len(file) - 400; at < len(file); at += 23 { // after the last keyframe, where it is not a cut
		places = append(places, at)
	}
	for _, at := range places {
		damaged := slices.Clone(file)
		damaged[at] ^= 4
		opened, err := open(damaged)
		if err == nil {
			_, err = opened.Bits(opened.Ticks())
		}
		require.ErrorIs(t, err, replicate.ErrMalformed, at)
		said := must(strconv.Atoi(where.FindStringSubmatch(err.Error())[1]))
		require.LessOrEqual(t, said, at)
		require.Greater(t, said, at-6000, "it names the start of the record")
	}

	damaged := slices.Clone(file)
	clear(damaged[15_000:17_000])
	player, c := r.play(t, damaged)
	err := player.Advance(time.Hour)
	require.ErrorContains(t, err, fmt.Sprint("near tick ", c.Tick()))
	assert.Equal(t, err, player.Advance(interval))
	require.NoError(t, player.Seek(190), "what lies beyond can still be seen")
	whole, want := r.play(t, file)
	require.NoError(t, whole.Seek(190))
	assert.Equal(t, r.held(want.Replica), r.held(c.Replica))
}

func TestOtherFilesAreRefusedByName(t *testing.T) {
	file := kept(t, 1)
	for what, other := range map[string][]byte{
		"it is empty":                    nil,
		"it is not an Earshot recording": []byte("time,id,x,y\n"),
		"text mode":                      bytes.ReplaceAll(file, []byte("\n"), []byte("\r\n")),
		"before its first keyframe":      file[:30],
	} {
		_, err := open(other)
		assert.ErrorIs(t, err, replicate.ErrMalformed)
		assert.ErrorContains(t, err, what)
	}
	file[8] = 2
	binary.LittleEndian.PutUint32(file[12:], crc32.ChecksumIEEE(file[:12]))
	_, err := open(file)
	assert.ErrorIs(t, err, replicate.ErrVersion)
}

// exercise does all that can be done with a file, which may be anything.
func exercise(t *testing.T, r *rules, file []byte) {
	known := func(err error) bool {
		if err != nil && !slices.ContainsFunc([]error{replicate.ErrMalformed, replicate.ErrVersion, replicate.ErrSchema, replicate.ErrLimit}, func(e error) bool { return errors.Is(err, e) }) {
			t.Fatalf("an error of no documented kind: %v", err)
		}
		return err == nil
	}
	opened, err := open(file)
	if !known(err) {
		return
	}
	first, last := opened.Ticks()
	table, err := opened.Bits(first, last)
	known(err)
	requireAddsUp(t, table)
	c := r.newClient(t)
	player, err := recording.NewPlayer(opened, c.Replica, recording.PlayerConfig{})
	if !known(err) {
		return
	}
	for _, tick := range []uint64{(first + last) / 2, first} {
		known(player.Seek(tick))
		r.drawn(c.Replica)
		known(player.Advance(time.Hour))
		r.held(c.Replica)
	}
	player.Close()
	require.Zero(t, c.Len())
}

func FuzzFile(f *testing.F) {
	f.Add(kept(f, 1)[:3000])
	f.Add(kept(f, 2)[:17_000])
	r := newRules(2)
	f.Fuzz(func(t *testing.T, file []byte) { exercise(t, r, file) })
}

// FuzzRecords frames its input properly, so as to get past the checksums.
func FuzzRecords(f *testing.F) {
	for format := 1; format <= 2; format++ {
		file := kept(f, format)
		reader := must(tape.Open(bytes.NewReader(file), int64(len(file)))).NewReader()
		var kinds []tape.Kind
		var ticks []uint16
		var bodies [][]byte
		for record, err := reader.Peek(); err == nil; record, err = reader.Peek() {
			kinds, ticks, bodies = append(kinds, record.Kind), append(ticks, uint16(record.Tick)), append(bodies, slices.Clone(must(reader.Take(record))))
		}
		for i := range len(kinds) - 2 {
			if kinds[i] == tape.Keyframe {
				f.Add(bodies[i], bodies[i+1], bodies[i+2], ticks[i], uint8(ticks[i+1]-ticks[i]), uint8(ticks[i+2]-ticks[i+1]))
			}
		}
	}
	r := newRules(2)
	f.Fuzz(func(t *testing.T, keyframe, a, b []byte, start uint16, toA, toB uint8) {
		var w tape.Writer
		tick := schema.Tick(start)
		file := w.Append(nil, tape.Keyframe, tick, keyframe)
		file = w.Append(file, tape.Packet, tick+schema.Tick(toA), a)
		tick += schema.Tick(toA) + schema.Tick(toB)
		file = w.Append(file, tape.Packet, tick, b)
		file = w.Append(file, tape.Gap, tick+1, nil)
		exercise(t, r, w.Append(file, tape.Keyframe, tick+9, keyframe))
	})
}
