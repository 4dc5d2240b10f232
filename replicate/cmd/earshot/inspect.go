package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/earshot-go/earshot/replicate"
	"github.com/earshot-go/earshot/replicate/cmd/earshot/internal/inspect"
)

func setUpInspect(flags *flag.FlagSet) func([]string, io.Writer) error {
	var o inspect.Options
	asJSON := flags.Bool("json", false, "print one JSON object instead of the table")
	page := flags.String("html", "", "also write a page with a graph, a map and every entity's fields to this `file`")
	flags.DurationVar(&o.From, "from", 0, "start this `time` into the recording, such as 90s or 1h5m")
	flags.DurationVar(&o.To, "to", 0, "stop at this `time`, and not at the end")
	return func(args []string, stdout io.Writer) error {
		if len(args) == 0 {
			return usageError("give one recording")
		}
		path, stderr := args[0], flags.Output()
		flags.SetOutput(io.Discard) // flags may also follow the file
		err := flags.Parse(args[1:])
		flags.SetOutput(stderr)
		switch {
		case err != nil:
			return usageError(err.Error())
		case flags.NArg() > 0:
			return usageError("give one recording")
		case o.From < 0 || o.To < 0 || o.To != 0 && o.To <= o.From:
			return usageError("-from and -to cannot be negative, and -to must be the later")
		case sameFile(path, *page):
			return usageError("-html names the recording itself")
		case *page != "":
			if err := checkPagePath(*page); err != nil {
				return err
			}
		}
		bar := newProgress(stderr, time.Now)
		o.Name, o.Page, o.Progress = filepath.Base(path), *page != "", bar.show
		report, err := inspectFile(path, o)
		bar.clear()
		if err == nil && o.Page {
			err = writePage(*page, report)
		}
		switch {
		case err != nil:
			return err
		case o.Page && report.PageEnds != "":
			fmt.Fprintln(stderr, "earshot inspect:", report.PageEnds)
		}
		if *asJSON {
			return report.WriteJSON(stdout)
		}
		return report.WriteTable(stdout)
	}
}

// checkPagePath refuses a bad path before a long read, and keeps "-html a.esr b.esr"
// from destroying a recording.
func checkPagePath(path string) error {
	if dir, err := os.Stat(filepath.Dir(path)); err != nil || !dir.IsDir() {
		return usageError(fmt.Sprintf("-html %s: there is no folder %s", path, filepath.Dir(path)))
	}
	old, err := os.Stat(path)
	switch {
	case strings.HasPrefix(path, "-"), err == nil && old.IsDir():
		return usageError(fmt.Sprintf("-html %s: name the file to write, such as match.html", path))
	case err == nil && old.Size() > 0 && !strings.EqualFold(filepath.Ext(path), ".html") && !isPage(path):
		return usageError(fmt.Sprintf("-html %s would overwrite a file that is not a page: name another, such as match.html", path))
	}
	return nil
}

func isPage(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	const doctype = "<!doctype html"
	start, _ := io.ReadAll(io.LimitReader(file, int64(len(doctype))))
	return strings.EqualFold(string(start), doctype)
}

func inspectFile(path string, o inspect.Options) (*inspect.Report, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is a folder or a pipe: name a file", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	report, err := inspect.Read(file, info.Size(), o)
	if damage, ok := errors.AsType[*inspect.RangeError](err); ok && errors.Is(err, replicate.ErrMalformed) {
		return nil, fmt.Errorf("%s: %w. That is %v in: -to can stop before it, and -from can start after the next keyframe", path, err, damage.At)
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return report, nil
}

func writePage(path string, report *inspect.Report) error {
	var page bytes.Buffer
	if err := report.WritePage(&page); err != nil {
		return err
	}
	return os.WriteFile(path, page.Bytes(), 0o666)
}
