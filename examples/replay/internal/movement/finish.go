package movement

import (
	"cmp"
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"
)

// finish settles whatever only the whole file can tell, and orders the log.
func (p *parser) finish() (*Log, error) {
	if p.rows == 0 {
		return nil, lineError(p.line, "the header has no rows under it")
	}
	for r := range roles {
		if p.filled[r] && p.emptyLine[r] != 0 {
			return nil, lineError(p.emptyLine[r], "%v is empty, though other rows have one", r)
		}
	}
	p.log.HasHeight = p.filled[roleZ]
	thousands, err := thousandsMarks(&p.notations, p.separator)
	if err != nil {
		return nil, err
	}
	for r := range roleID {
		if thousands.of(r) != 0 {
			p.note("%v values such as %s on line %d are read as thousands, since other numbers use the other decimal mark",
				r, quote(p.notations[r].cell), p.notations[r].line)
		}
	}
	if st := &p.stamps; st.otherDate != "" && !st.dayFirst && !st.monthFirst {
		return nil, lineError(p.kindLine, "the dates %s and %s could be day first or month first: write them year first, as 2026-03-04",
			strings.TrimRight(st.firstDate, " ,T"), strings.TrimRight(st.otherDate, " ,T"))
	}
	earliest, latest := math.Inf(1), math.Inf(-1)
	for s := range p.samples() {
		if s.doubts&thousands != 0 {
			s.multiply(thousands)
		}
		if p.stamps.monthFirst {
			s.Time = swapDate(s.Time)
		}
		earliest, latest = min(earliest, s.Time), max(latest, s.Time)
	}
	if p.angles {
		if err := p.finishAngles(); err != nil {
			return nil, err
		}
	}
	for _, t := range p.log.Tracks {
		slices.SortFunc(t.Samples, func(a, b Sample) int { return cmp.Or(cmp.Compare(a.Time, b.Time), cmp.Compare(a.line, b.line)) })
	}
	if p.kind == clockTime && p.crossesMidnight(earliest, latest) {
		return nil, lineError(p.kindLine, "the times of day seem to cross midnight: give each its date, as 2026-03-04 23:59:58")
	}
	perSecond, steps := p.timeUnit(earliest, latest)
	for s := range p.samples() {
		s.Time = math.Round((s.Time-earliest)/perSecond*steps) / steps
	}
	for i := range p.log.Tracks {
		if err := p.log.Tracks[i].dropRepeats(); err != nil {
			return nil, err
		}
	}
	if p.rows > 1 && len(p.log.Tracks) == p.rows {
		p.note("no two rows have the same id in column %s, so nothing moves", quote([]byte(p.names[p.column[roleID]])))
	}
	log := p.log
	log.arrange()
	return &log, nil
}

func (p *parser) samples() iter.Seq[*Sample] {
	return func(yield func(*Sample) bool) {
		for _, t := range p.log.Tracks {
			for i := range t.Samples {
				if !yield(&t.Samples[i]) {
					return
				}
			}
		}
	}
}

func (p *parser) note(format string, args ...any) {
	p.log.Notes = append(p.log.Notes, fmt.Sprintf(format, args...))
}

// crossesMidnight reports times late and early in a day, with none round noon.
func (p *parser) crossesMidnight(earliest, latest float64) bool {
	const morning, evening = 6 * 3600, 18 * 3600
	for s := range p.samples() {
		if s.Time >= morning && s.Time <= evening {
			return false
		}
	}
	return earliest < morning && latest > evening
}

// timeUnit returns how many of the file's units make a second, and into how many
// steps a second can be trusted to divide.
func (p *parser) timeUnit(earliest, latest float64) (perSecond, steps float64) {
	const year1973, day1970, day2100 = 1e8, 25569, 73051
	switch {
	case p.kind != number:
		return 1, 1e6
	case p.perSecond != 0:
		return p.perSecond, 1e6
	case earliest > day1970 && latest < day2100 && p.meanGap() < 1e-3:
		p.note("the times look like a spreadsheet's dates, and are read as days; name the column time_s if they are seconds")
		return 1.0 / 86400, 1e3
	}
	// A Unix time in seconds will not reach a thousand times 1973's for millennia.
	perSecond, name := 1.0, ""
	for _, smaller := range []string{"milliseconds", "microseconds", "nanoseconds"} {
		if earliest/perSecond > 1000*year1973 {
			perSecond, name = perSecond*1000, smaller
		}
	}
	if name != "" {
		p.note("the times look like Unix %s, and are read as such; name the column time_s if they are seconds", name)
	}
	return perSecond, 1e6
}

// meanGap returns the mean time between an entity's rows, or NaN if none has two.
func (p *parser) meanGap() float64 {
	var sum float64
	for _, t := range p.log.Tracks {
		sum += t.End() - t.Start()
	}
	if sum == 0 {
		return math.NaN()
	}
	return sum / float64(p.rows-len(p.log.Tracks))
}

// dropRepeats removes rows that say the same again, and refuses those that disagree.
func (t *Track) dropRepeats() error {
	for i := 1; i < len(t.Samples); i++ {
		a, b := &t.Samples[i-1], &t.Samples[i]
		if a.Time != b.Time || a.Point == b.Point && a.Facing == b.Facing {
			continue
		}
		conflict := "is somewhere else"
		if a.Point == b.Point {
			conflict = "faces another way"
		}
		return lineError(int(b.line), "id %s %s at the same time on line %d: remove one row, or give finer times",
			quote([]byte(t.ID)), conflict, a.line)
	}
	t.Samples = slices.CompactFunc(t.Samples, func(a, b Sample) bool { return a.Time == b.Time })
	return nil
}
