package doccheck

import (
	"errors"
	"fmt"
	"go/build"
	"io"
	"io/fs"
	"net/url"
	"path"
	"slices"
	"strings"
)

// faults lists what is wrong with the named page of a repository.
func faults(repo fs.FS, name string) (found []string) {
	text, err := fs.ReadFile(repo, name)
	if err != nil {
		return []string{err.Error()}
	}
	note := func(line int, err error) {
		if err != nil {
			found = append(found, fmt.Sprintf("%s:%d: %v", name, line, err))
		}
	}
	p := parsePage(text)
	for _, b := range p.blocks {
		note(b.line, checkBlock(repo, b))
	}
	for _, l := range p.links {
		note(l.line, checkLink(repo, name, l.target))
	}
	return found
}

func checkBlock(repo fs.FS, b block) error {
	switch {
	case !b.closed:
		return errors.New("the block is never closed")
	case b.language != "go" && b.language != "golang":
		return nil
	case b.from == "":
		return errors.New("a Go block needs <!-- from: path --> on the line before it")
	case strings.Join(b.lines, "") == "":
		return errors.New("the block is empty")
	}
	text, err := fs.ReadFile(repo, b.from)
	if err != nil {
		return fmt.Errorf("there is no file %s", b.from)
	}
	if !compiled(repo, b.from) {
		return fmt.Errorf("%s is not compiled", b.from)
	}
	source := trimmedLines(text)
	for start := range len(source) - len(b.lines) + 1 {
		if slices.Equal(source[start:start+len(b.lines)], b.lines) {
			return nil
		}
	}
	return fmt.Errorf("the block is not an excerpt of %s", b.from)
}

// compiled reports whether "go vet ./..." reads a file, natively or for a browser.
func compiled(repo fs.FS, name string) bool {
	ignored := func(part string) bool { return part == "testdata" || part[0] == '_' || part[0] == '.' }
	if path.Ext(name) != ".go" || slices.ContainsFunc(strings.Split(name, "/"), ignored) {
		return false
	}
	for _, platform := range [][2]string{{"linux", "amd64"}, {"js", "wasm"}} {
		ctx := build.Default
		ctx.GOOS, ctx.GOARCH, ctx.JoinPath = platform[0], platform[1], path.Join
		ctx.OpenFile = func(name string) (io.ReadCloser, error) { return repo.Open(name) }
		if match, err := ctx.MatchFile(path.Split(name)); match && err == nil {
			return true
		}
	}
	return false
}

func checkLink(repo fs.FS, from, target string) error {
	u, err := url.Parse(target)
	if err != nil || u.Scheme != "" || u.Host != "" {
		return err
	}
	name := from
	if u.Path != "" {
		name = path.Join(path.Dir(from), u.Path)
	}
	if _, err := fs.Stat(repo, name); err != nil || target == "" || path.IsAbs(u.Path) {
		return fmt.Errorf("the link %q leads nowhere", target)
	}
	if u.Fragment == "" {
		return nil
	}
	if path.Ext(name) != ".md" {
		return fmt.Errorf("the link %q has an anchor outside a page, which cannot be checked", target)
	}
	text, err := fs.ReadFile(repo, name)
	if err == nil && !parsePage(text).anchors[u.Fragment] {
		return fmt.Errorf("the link %q names no heading", target)
	}
	return err
}
