package movement

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

const clean = "time,id,x,y\n0,7,1234.5,-2\n0,Zoë,3,4.125\n1.5,7,1000,6\n"

var cleanTracks = []Track{
	{"7", []Sample{{Point: Point{1234.5, -2, 0}}, {Time: 1.5, Point: Point{1000, 6, 0}}}},
	{"Zoë", []Sample{{Point: Point{3, 4.125, 0}}}},
}

func swap(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }

func timed(name, first, second string) string {
	return swap("time", name, "\n0,", "\n"+first+",", "\n1.5,", "\n"+second+",")
}

func encoded(e encoding.Encoding) string {
	s, err := e.NewEncoder().String(clean)
	if err != nil {
		panic(err)
	}
	return s
}

var sameAsClean = map[string]string{
	"clean":               clean,
	"CRLF":                swap("\n", "\r\n"),
	"CR":                  swap("\n", "\r"),
	"no last line end":    strings.TrimSpace(clean),
	"BOM":                 "\ufeff" + swap("time", `"time"`),
	"UTF-16LE":            encoded(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)),
	"UTF-16BE":            encoded(unicode.UTF16(unicode.BigEndian, unicode.UseBOM)),
	"bare UTF-16LE":       encoded(unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)),
	"bare UTF-16BE":       encoded(unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)),
	"UTF-32":              encoded(utf32.UTF32(utf32.LittleEndian, utf32.UseBOM)),
	"Windows-1252":        encoded(charmap.Windows1252),
	"decomposed":          swap("ë", "e\u0308"),
	"tabs":                swap(",", "\t"),
	"bars":                swap(",", " | "),
	"spaces":              swap(",", " "),
	"aligned columns":     swap(",", " \t  ", "\n", " \n  "),
	"spaced commas":       swap(",", " ", ".", ","),
	"spaced comments":     "Match 3\n# " + swap(",", " ", "-2\n", "-2\n# 1 2 3\n#half time\n% a 5 \" gun\n"),
	"spaced units":        swap("time,id,x,y", "Time (ms) id X [m] Y [m]\n---- -- - -", ",", " ", "1.5", "1500"),
	"spaced units row":    swap("x,y\n", "x y\nms - m m\n", ",", " ", "1.5", "1500"),
	"spaced quotes":       strings.ReplaceAll(timed("time", `"2026-03-04 23:59:59"`, `"2026-03-05 00:00:00.5"`), ",", " "),
	"spaced and joined":   swap(",", " ") + swap("time,id,x,y", "time id x y", "0,Zoë,3,4.125\n", "", ",", " "),
	"spaced title":        "id time y x of match 3\n" + swap(",", " "),
	"title like a header": "id time y x\n1 2 3 4\n" + clean,
	"unread angles":       swap("y\n", "y,yaw,Yaw,pitch\n", "\n", ",north,,1\n"),
	"decimal commas":      swap(",", ";", ".", ","),
	"quoted commas":       swap("1234.5", `"1234,5"`, "4.125", `"4,125"`, "1.5", `"1,5"`),
	"thousands commas":    swap("1234.5", `"1,234.5"`, "1000", `"1,000"`),
	"thousands points":    swap("1234.5", "1.234,5", "1000", "1.000", ",", ";", ".", ","),
	"thousands spaces":    swap("1234.5", "1\u00a0234.5", "1000", "1 000"),
	"exponent":            swap("1234.5", "1.2345E+03"),
	"typeset":             swap("-2", "−２"),
	"spaces and quotes":   swap(",7,", ` , "7" , `),
	"id with a point":     swap("1.5,7", "1.5,7.0"),
	"title":               "sep=,\nMatch 3; \"final\n\"Exported\",today\n,,,\n" + clean,
	"comments":            "```csv\n# " + clean + "# half time, more or less\n```\n\x1a",
	"units":               swap("x,y\n", "x,y\nms,,m,m\n", "1.5", "1500"),
	"blank rows":          swap("\n", "\n\n  \n,,,\n"),
	"joined files":        clean + "\ufeff" + clean,
	"empty z":             swap("y\n", "y,z\n", "\n", ",\n"),
	"synonyms":            swap("time,id,x,y", "Time (s),PlayerID,Position.X,pos_y_m"),
	"any order":           "Y,name,note,X,ID,T\n6,a,\"two\nlines, \"\"quoted\"\"\",1000,7,1.5\n4.125,b,5\" gun,3,Zoë,0\n-2,c,,1234.5,7,0\n",
	"negative times":      timed("time", "-1", "0.5"),
	"named unit":          timed("time_ms", "250", "1750"),
	"Unix seconds":        timed("ts", "1772625600.1", "1772625601.6"),
	"Unix milliseconds":   timed("ts", "1772625600100", "1772625601600"),
	"Unix nanoseconds":    timed("ts", "1772625600100000000", "1772625601600000000"),
	"spreadsheet days":    timed("time", "46085.5", "46085.5000173611"),
	"zones":               timed("time", "2026-03-04T23:59:59Z", "2026-03-05T01:00:00.5+01:00"),
	"space for T":         timed("time", "2026-03-04 23:59:59.25", "2026-03-05 00:00:00.75"),
	"month name":          timed("time", "4 Mar 2026 12:00:00", "4 Mar 2026 12:00:01.5"),
	"dotted date":         timed("time", "04.03.2026 23:59:59", "05.03.2026 00:00:00.5"),
	"Unreal":              timed("time", "2026.03.04-12.00.00", "2026.03.04-12.00.01.5"),
	"one slashed date":    timed("time", "3/4/2026 1:00:00 pm", "3/4/2026 1:00:01.5 pm"),
	"day first":           timed("time", "12/03/2026 23:59:59", "13/03/2026 00:00:00.5"),
	"month first":         timed("time", "3/12/26 23:59:59", "3/13/26 00:00:00.5"),
	"time of day":         timed("time", "12:59:59", "13:00:00.5"),
	"twelve hours":        timed("time", "11:59:59 AM", "12:00:00.5 PM"),
	"stopwatch":           timed("time", "00:59.0", "01:00.5"),
}

func bare(tracks []Track) []Track {
	for _, t := range tracks {
		for i, s := range t.Samples {
			t.Samples[i] = Sample{Time: s.Time, Point: s.Point}
		}
	}
	return tracks
}

func TestFilesAsPeopleSaveThemReadTheSame(t *testing.T) {
	for name, file := range sameAsClean {
		t.Run(name, func(t *testing.T) {
			log, err := Read(iotest.OneByteReader(strings.NewReader(file)))
			require.NoError(t, err)
			assert.Equal(t, cleanTracks, bare(log.Tracks))
			assert.False(t, log.HasHeight)
			inferred := slices.Contains([]string{"Unix milliseconds", "Unix nanoseconds", "spreadsheet days", "thousands commas", "thousands points"}, name)
			assert.Equal(t, inferred, len(log.Notes) > 0, log.Notes)
		})
	}
}

var refused = map[string]string{
	"":                                "the file is empty",
	"time,id,x,y\n":                   "line 1: the header has no rows",
	"0,7,1,2\n":                       "no header",
	"\x89PNG\r\n\x00\x00":             "not a text file",
	`[{"time":0,"id":1}]`:             "this is JSON",
	"PK\x03\x04":                      "save the sheet as CSV",
	"Title\ntime;x;y\n":               `line 2: no id column among "time", "x", "y"`,
	"frame,id,x,y\n":                  "no time column among \"frame\", \"id\", \"x\", \"y\"; a count of frames",
	"time (ticks),id,x,y\n":           "no time column",
	"t,id,x,z\n":                      "no y column",
	"t,id,x,y\nNaN,ann,NaN,NaN\n":     "line 2: time is",
	"t,id,x,y,X\n":                    "line 1: columns 3 and 5 could both be x",
	swap("-2", "NaN"):                 `line 2: y is "NaN", not a number`,
	swap("-2", "1e999"):               `line 2: y is "1e999", too large`,
	swap("-2", "\x1b[2J"):             `line 2: y is "\x1b[2J"`,
	swap("-2", "1.2.3"):               "not a number",
	swap("1000", ""):                  "line 4: x is empty",
	swap("Zoë", ""):                   "line 3: id is empty",
	swap(",6", ""):                    "line 4: no y: the row stops after 3 of 4 cells",
	swap("1234.5", "1234,5"):          "line 2: 5 cells under a header of 4",
	swap("1.5", "#REF!"):              `line 4: time is "#REF!", neither seconds nor`,
	swap("1.5", "12:00:00"):           "a time of day, but line 2 has a number",
	swap("1.5", "0"):                  `line 4: id "7" is somewhere else at the same time on line 2`,
	swap("Zoë", `"Zoë`):               "line 3: a quotation mark is never closed",
	swap("Zoë", `"Zoë`, "6", `"6"`):   "line 3: text follows a closing quotation mark",
	swap("y\n", "y,z\n", "-2", "1,1"): "line 3: z is empty",
	"t,id,x,y\n0,1,\"1,234\",2\n":     `line 2: x is "1,234", which could be a decimal or thousands`,
	"t;id;x;y\n0;1;1,234;2.345\n":     "could be a decimal or thousands",

	"t id x z\n":                                                  `line 1: no y column among "t", "id", "x", "z"`,
	"t id x y z\n0 1 2 3 4\n1 1  3 4\n":                           "line 3: 4 cells under the 5 names of line 1",
	"t id x y n\n0 Player 1 2 3 4\n":                              "line 2: 6 cells under the 5 names",
	"t player id x y\n0 1 2 3\n":                                  "line 2: 4 cells under the 5 names",
	"id t x y\nms m m\n1 0 2 3\n":                                 "line 2: 3 cells under the 4 names",
	"t id x y\n0 1 2 3\n#REF! 1 2 3\n":                            `line 3: time is "#REF!"`,
	"t id x y\n0 \"a\"b 2 3\n":                                    "line 2: text follows a closing quotation mark",
	"t id x y\n" + strings.Repeat("0 1 2 3\n", 150) + "1 1 ? 3\n": "line 152: x is",
	"t,id,x,y,note\r\n0,1,1,1,\"a\r\nb\"\r\n\r\n1,1,?,1\r\n":      "line 5: x is",
	timed("time", "23:59:59", "00:00:01"):                         "cross midnight",
	timed("time", "03/04/2026 23:59:59", "04/04/2026 00:00:01"):   "could be day first or month first",
	timed("time", "13/04/2026 23:59:59", "04/14/2026 00:00:01"):   "the other way round",
	timed("time", "31/02/2026 23:59:59", "01/03/2026 00:00:01"):   "line 2: time is",
}

func TestBadFilesGetTheirLineAndCause(t *testing.T) {
	for file, want := range refused {
		_, err := Read(strings.NewReader(file))
		assert.ErrorContains(t, err, want, file)
	}
}

func TestLimits(t *testing.T) {
	size := int64(len(clean))
	_, err := read(strings.NewReader(clean), false, size, 3)
	require.NoError(t, err)
	_, err = read(iotest.OneByteReader(strings.NewReader(clean)), false, size-1, 3)
	require.ErrorIs(t, err, ErrTooLarge)
	_, err = read(strings.NewReader(clean), false, size, 2)
	require.ErrorIs(t, err, ErrTooLarge)
	_, err = Read(strings.NewReader(clean + strings.Repeat("9", MaxLine+1)))
	require.ErrorContains(t, err, "line 5: longer than the limit of 1 MiB")
}

func TestTracksAreInOrderOfAppearanceThenID(t *testing.T) {
	log, err := Read(strings.NewReader("t,id,x,y,height\n1,1,0,0,0\n0,bob,0,0,2\n0,10,0,-1,0\n0,inf,0,0,0\n0,9,5,0,0\n0,ann,0,0,0\n"))
	require.NoError(t, err)
	var ids []string
	for _, track := range log.Tracks {
		ids = append(ids, track.ID)
	}
	assert.Equal(t, []string{"9", "10", "ann", "bob", "inf", "1"}, ids)
	assert.Equal(t, []Point{{0, -1, 0}, {5, 0, 2}}, []Point{log.Min, log.Max})
	assert.True(t, log.HasHeight)
	assert.Contains(t, log.Notes[0], "nothing moves")
}

func TestATrackMovesLinearlyBetweenItsRows(t *testing.T) {
	track := Track{Samples: []Sample{{Time: 1}, {Time: 3, Point: Point{4, -2, 8}}, {Time: 4}}}
	for at, want := range map[float64]Point{0: {}, 1.5: {1, -0.5, 2}, 3: {4, -2, 8}, 3.5: {2, -1, 4}, 9: {}} {
		assert.Equal(t, want, track.At(at), at)
	}
	assert.Equal(t, []bool{false, true, false, true}, []bool{track.Begun(0.99), track.Begun(1), track.Over(4), track.Over(4.01)})
}

func TestTheCrowdFollowsItsSeed(t *testing.T) {
	assert.Equal(t, Crowd(1).Max, Crowd(1).Max)
	assert.NotEqual(t, Crowd(1).Max, Crowd(2).Max)
}

func FuzzRead(f *testing.F) {
	for _, file := range sameAsClean {
		f.Add(file)
	}
	for file := range refused {
		f.Add(file)
	}
	for file := range sameAngles {
		f.Add(file)
	}
	f.Fuzz(func(t *testing.T, file string) {
		log, err := ReadWithAngles(strings.NewReader(file))
		if err != nil {
			log, err = Read(strings.NewReader(file))
		}
		if err != nil {
			return
		}
		require.Zero(t, log.Tracks[0].Start())
		require.Less(t, log.Duration+log.Min.Distance(log.Max), math.Inf(1))
		for _, track := range log.Tracks {
			for i, s := range track.Samples {
				require.True(t, i == 0 || track.Samples[i-1].Time < s.Time)
				require.Equal(t, s.Point, track.At(s.Time))
			}
		}
	})
}

func BenchmarkRead(b *testing.B) {
	file := []byte("time,id,x,y\n")
	for _, track := range Crowd(1).Tracks {
		for _, s := range track.Samples {
			file = append(strconv.AppendFloat(file, s.Time, 'f', 2, 64), ","+track.ID+","...)
			file = append(strconv.AppendFloat(file, s.X, 'f', 3, 64), ',')
			file = append(strconv.AppendFloat(file, s.Y, 'f', 3, 64), '\n')
		}
	}
	s := string(file)
	b.SetBytes(int64(len(s)))
	for b.Loop() {
		_, err := Read(strings.NewReader(s))
		require.NoError(b, err)
	}
}
