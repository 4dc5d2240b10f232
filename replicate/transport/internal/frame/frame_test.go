package frame

import (
	"encoding/hex"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	secret = "01" + strings.Repeat("00", 31)
	golden = map[string]Frame{
		"00beef":                {Type: Packet, Body: []byte{0xbe, 0xef}},
		"010103616e6e":          {Type: Join, Formats: 3, Body: []byte("ann")},
		"020101020304" + secret: {Type: Resume, Attempt: 0x01020304, Secret: Secret{1}},
		"030102" + secret:       {Type: Welcome, Format: 2, Secret: Secret{1}},
		"04":                    {Type: Ping, Body: []byte{}},
		"05":                    {Type: Pong, Body: []byte{}},
		"06026f7574":            {Type: Close, Reason: 2, Body: []byte("out")},
	}
)

func unhex(t testing.TB, s string) []byte {
	b, err := hex.DecodeString(s)
	require.NoError(t, err)
	return b
}

func TestGoldenFrames(t *testing.T) {
	for text, want := range golden {
		assert.Equal(t, text, hex.EncodeToString(want.Append(nil)))
		got, err := Parse(unhex(t, text))
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
}

func TestBadFrames(t *testing.T) {
	for _, text := range []string{
		"", "00", "01", "0101", "010103" + strings.Repeat("00", MaxToken+1), "0201" + secret, "020100000001" + secret + "00",
		"0301" + secret, "0400", "0500", "06", "0601" + strings.Repeat("00", MaxText+1),
	} {
		_, err := Parse(unhex(t, text))
		assert.ErrorIs(t, err, ErrMalformed, text)
	}
	for _, text := range []string{"0100", "0102", "0202", "0302"} {
		_, err := Parse(unhex(t, text))
		assert.ErrorIs(t, err, ErrVersion, text)
	}
}

func TestTextIsCutBetweenCharacters(t *testing.T) {
	assert.Equal(t, strings.Repeat("€", 66), Text(strings.Repeat("€", 67)))
	assert.Equal(t, "a\uFFFDb", Text("a\xffb"))
}

func FuzzParse(f *testing.F) {
	for text := range golden {
		f.Add(unhex(f, text))
	}
	f.Fuzz(func(t *testing.T, b []byte) {
		text := Text(string(b))
		require.True(t, len(text) <= MaxText && utf8.ValidString(text))
		if parsed, err := Parse(b); err == nil {
			require.Equal(t, b, parsed.Append(nil))
		}
	})
}
