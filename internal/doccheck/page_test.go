package doccheck

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
)

// page is as much of a Markdown file as the checks need.
type page struct {
	blocks  []block
	links   []link
	anchors map[string]bool
}

type block struct {
	line           int
	language, from string
	lines          []string
	closed         bool
}

type link struct {
	line   int
	target string
}

var (
	fenceLine   = regexp.MustCompile("^(`{3,}|~{3,})\\s*([\\w-]*)[^`]*$")
	fromLine    = regexp.MustCompile(`^<!-- from: (\S+) -->$`)
	headingLine = regexp.MustCompile(`^#{1,6}\s+(.*)$`)
	codeSpan    = regexp.MustCompile("`[^`]*`")
	inlineLink  = regexp.MustCompile(`\]\(<?([^)>\s]*)[^)]*\)`)
	linkForms   = []*regexp.Regexp{inlineLink, regexp.MustCompile(`^\[[^\]^]+\]:\s+(\S+)`), regexp.MustCompile(`\b(?:src|href)="([^"]*)"`)}
)

// trimmedLines splits text into lines without their indentation or line ends.
func trimmedLines(text []byte) (lines []string) {
	for line := range strings.Lines(string(text)) {
		lines = append(lines, strings.TrimSpace(line))
	}
	return lines
}

func parsePage(text []byte) page {
	p := page{anchors: map[string]bool{}}
	var fence, previous string
	for i, line := range trimmedLines(text) {
		if fence != "" {
			b := &p.blocks[len(p.blocks)-1]
			if b.closed = strings.HasPrefix(line, fence) && strings.Trim(line, fence[:1]) == ""; b.closed {
				fence = ""
			} else {
				b.lines = append(b.lines, line)
			}
		} else if m := fenceLine.FindStringSubmatch(line); m != nil {
			fence = m[1]
			b := block{line: i + 1, language: strings.ToLower(m[2])}
			if from := fromLine.FindStringSubmatch(previous); from != nil {
				b.from = from[1]
			}
			p.blocks = append(p.blocks, b)
		} else {
			p.addProse(i+1, line)
		}
		previous = line
	}
	return p
}

func (p *page) addProse(number int, line string) {
	if m := headingLine.FindStringSubmatch(line); m != nil {
		p.addAnchor(m[1])
	}
	for _, form := range linkForms {
		for _, m := range form.FindAllStringSubmatch(codeSpan.ReplaceAllString(line, ""), -1) {
			p.links = append(p.links, link{number, m[1]})
		}
	}
}

// addAnchor names a heading as GitHub does.
func (p *page) addAnchor(heading string) {
	slug := strings.Map(func(r rune) rune {
		switch {
		case r == ' ':
			return '-'
		case r == '-' || r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r):
			return unicode.ToLower(r)
		}
		return -1
	}, inlineLink.ReplaceAllString(heading, ""))
	anchor := slug
	for n := 1; p.anchors[anchor]; n++ {
		anchor = fmt.Sprint(slug, "-", n)
	}
	p.anchors[anchor] = true
}
