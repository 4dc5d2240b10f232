package movement

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	utf16 "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
	"golang.org/x/text/unicode/norm"
)

// notText names the formats that people pass by mistake, by their first bytes.
var notText = []struct{ magic, advice string }{
	{"PK\x03\x04", "this is a workbook or a zip archive: save the sheet as CSV"},
	{"\xd0\xcf\x11\xe0", "this is an Excel workbook: save the sheet as CSV"},
	{"\x1f\x8b", "this is a gzip archive: unpack it, or pipe it in and give - as the file"},
	{"PAR1\x15", "this is a Parquet file: export it as CSV"},
	{"SQLite format", "this is an SQLite database: export the table as CSV"},
}

// decode turns UTF-16 and UTF-32 into UTF-8, and passes other text through.
func decode(r io.Reader) (io.Reader, error) {
	in := bufio.NewReader(r)
	head, err := in.Peek(512)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	starts := func(prefix string) bool { return bytes.HasPrefix(head, []byte(prefix)) }
	for _, format := range notText {
		if starts(format.magic) {
			return nil, errors.New(format.advice)
		}
	}
	var zeros [2]int // at even and odd offsets, which gives away UTF-16 without a mark
	for i, b := range head {
		if b == 0 {
			zeros[i%2]++
		}
	}
	switch {
	case starts("\xff\xfe\x00\x00"), starts("\x00\x00\xfe\xff"):
		return utf32.UTF32(utf32.LittleEndian, utf32.UseBOM).NewDecoder().Reader(in), nil
	case starts("\xff\xfe"), zeros[1]-zeros[0] > len(head)/4:
		return utf16.UTF16(utf16.LittleEndian, utf16.UseBOM).NewDecoder().Reader(in), nil
	case starts("\xfe\xff"), zeros[0]-zeros[1] > len(head)/4:
		return utf16.UTF16(utf16.BigEndian, utf16.UseBOM).NewDecoder().Reader(in), nil
	}
	return in, nil
}

// text returns a cell as composed UTF-8. Anything else is taken for Windows-1252,
// which keeps different names different whatever their real code page.
func text(cell []byte) string {
	if !utf8.Valid(cell) {
		cell, _ = charmap.Windows1252.NewDecoder().Bytes(cell) // every byte decodes
	}
	return norm.NFC.String(strings.TrimFunc(string(cell), func(r rune) bool { return r == 0 || unicode.IsSpace(r) }))
}

// quote makes a cell safe and short for a message.
func quote(cell []byte) string {
	const most = 40
	s := []rune(text(cell))
	if len(s) > most {
		s = append(s[:most], '…')
	}
	return strconv.Quote(string(s))
}

func lineError(line int, format string, args ...any) error {
	return fmt.Errorf("line %d: %w", line, fmt.Errorf(format, args...))
}
