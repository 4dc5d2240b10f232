package inspect

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	_ "embed" // for the page's files
	"encoding/base64"
	"encoding/json"
	"errors"
	"io"
	"strings"

	"github.com/earshot-go/earshot/replicate/internal/schema"
)

var (
	//go:embed web/page.html
	markup string
	//go:embed web/style.css
	style string
	//go:embed web/page.js
	script string
)

// pageData is Data in web/data.d.ts.
type pageData struct {
	Name        string          `json:"name"`
	Summary     string          `json:"summary"`
	Table       jsonReport      `json:"table"`
	Origin      schema.Tick     `json:"origin"`
	Interval    float64         `json:"interval"`
	ColumnTicks schema.Tick     `json:"columnTicks"`
	Series      [][]int64       `json:"series"`
	Limit       int             `json:"limit"`
	Full        schema.Tick     `json:"full"`
	Advice      string          `json:"advice"`
	Steps       json.RawMessage `json:"steps"`
}

// WritePage writes one file that needs no server. All that comes from the recording is
// in it as base64, which the page's script shows only as text.
func (r *Report) WritePage(w io.Writer) error {
	t := r.timeline
	steps := append(append([]byte{'['}, bytes.TrimSuffix(t.steps[:t.ended], []byte{','})...), ']')
	var packed strings.Builder
	encoded := base64.NewEncoder(base64.StdEncoding, &packed)
	compressed := gzip.NewWriter(encoded)
	err := json.NewEncoder(compressed).Encode(pageData{
		r.name, r.summary(), r.forJSON(), r.file.First, r.interval.Seconds(), r.graph.width, r.graph.series(), t.limit, t.full, r.PageEnds, steps,
	})
	if err = errors.Join(err, compressed.Close(), encoded.Close()); err != nil {
		return err
	}
	code := strings.ReplaceAll(script, "\r\n", "\n") // as a browser does before it checks the hash
	hash := sha256.Sum256([]byte(code))
	_, err = strings.NewReplacer(
		"{{hash}}", base64.StdEncoding.EncodeToString(hash[:]), "/*style*/", style, "/*script*/", code, "{{data}}", packed.String(),
	).WriteString(w, markup)
	return err
}
