package main

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"unicode"
)

// When everything is sent to everyone, an entity costs entityBits, and each of its
// angles floatBits more.
const entityBits, floatBits = 16 * 8, 32

// report is the result of a run. docs/replay.md defines each key.
type report struct {
	Entities       int     `json:"entities"`
	Seconds        float64 `json:"seconds"`
	Ticks          int     `json:"ticks"`
	SettleTicks    int     `json:"settle_ticks"`
	Viewers        int     `json:"viewers"`
	IdleViewers    int     `json:"idle_viewers"`
	MeanLive       float64 `json:"mean_live"`
	MeanHeld       float64 `json:"mean_held"`
	KbitPerViewer  float64 `json:"kbit_per_viewer"`
	PeakKbit       float64 `json:"peak_kbit"`
	UpstreamKbit   float64 `json:"upstream_kbit"`
	BroadcastKbit  float64 `json:"broadcast_kbit"`
	Updates        uint64  `json:"updates"`
	BitsPerUpdate  float64 `json:"bits_per_update"`
	MaxPacketBytes int     `json:"max_packet_bytes"`
	Entered        uint64  `json:"entered"`
	Left           uint64  `json:"left"`
	audit
	MeanError      float64 `json:"mean_error"`
	WorstWaitTicks uint64  `json:"worst_wait_ticks"`
	TickMicros     float64 `json:"tick_us"`

	peakBits int64
}

func (s *simulation) report() report {
	w, kbitRate := s.world, s.opt.rate/1000
	broadcastBits := float64(entityBits + floatBits*len(w.angles(w.log)))
	r := report{
		Entities: len(w.actors), Seconds: w.log.Duration, Ticks: w.steps, SettleTicks: s.settleSteps(),
		Viewers: len(s.clients), IdleViewers: len(s.clients) - s.joined,
		MeanLive:      mean(float64(s.actorSteps), int64(w.steps)),
		MeanHeld:      mean(float64(s.drift.entities), s.viewerSteps),
		KbitPerViewer: mean(float64(s.downBits)*kbitRate, s.viewerSteps),
		UpstreamKbit:  mean(float64(s.upBits)*kbitRate, s.viewerSteps),
		BroadcastKbit: mean(float64(s.actorSteps)*broadcastBits*kbitRate, int64(w.steps)),
		MeanError:     mean(s.drift.distance, s.drift.entities),
		TickMicros:    mean(s.serverTime.Seconds()*1e6, int64(w.steps)),
		audit:         s.check(),
	}
	var bits int64
	for _, c := range s.clients {
		sent, got := c.viewer.Stats(), c.replica.Stats()
		bits += c.traffic.bits
		r.Updates += sent.Updates
		r.Entered += got.Entered
		r.Left += got.Left
		r.peakBits = max(r.peakBits, c.traffic.peak)
		r.MaxPacketBytes = max(r.MaxPacketBytes, c.traffic.largest)
		r.WorstWaitTicks = max(r.WorstWaitTicks, sent.LongestWait)
	}
	r.PeakKbit, r.BitsPerUpdate = float64(r.peakBits)/1000, mean(float64(bits), int64(r.Updates))
	return r
}

// mean returns sum/n to six figures, or zero if n is.
func mean(sum float64, n int64) float64 {
	v, _ := strconv.ParseFloat(strconv.FormatFloat(sum/float64(max(n, 1)), 'g', 6, 64), 64)
	return v
}

// verdict returns an errMismatch if a replica is wrong or a limit was broken.
func (r report) verdict(opt options) error {
	switch {
	case r.MaxPacketBytes > opt.mtu:
		return fmt.Errorf("%w: a packet of %d bytes broke -mtu %d", errMismatch, r.MaxPacketBytes, opt.mtu)
	case opt.budget > 0 && r.peakBits > int64(opt.budget):
		return fmt.Errorf("%w: a second of %d bits broke -budget %d", errMismatch, r.peakBits, opt.budget)
	case r.Ghosts+r.Missing+r.Stale > 0:
		return fmt.Errorf("%w: %d ghosts, %d missing and %d stale after -settle %v; a slow, lossy or tight link may need longer",
			errMismatch, r.Ghosts, r.Missing, r.Stale, opt.settle)
	}
	return nil
}

func (r report) writeJSON(w io.Writer) error {
	e := json.NewEncoder(w)
	e.SetIndent("", "  ")
	return e.Encode(r)
}

func (r report) writeTable(w io.Writer, opt options) error {
	var b strings.Builder
	row := func(label, value, unit, format string, args ...any) {
		fmt.Fprintf(&b, "%-18s %9s %-7s %s\n", label, value, unit, fmt.Sprintf(format, args...))
	}
	idle, budget, outcome := "", "no budget", "passed"
	if r.IdleViewers > 0 {
		idle = fmt.Sprintf(" (%s left out, with no entity to ride)", count(r.IdleViewers))
	}
	if opt.budget > 0 {
		budget = fmt.Sprintf("budget %g", float64(opt.budget)/1000)
	}
	coding := ""
	if opt.angleBits > 0 {
		coding += fmt.Sprintf(", %d-bit angles", opt.angleBits)
	}
	if opt.format > 1 {
		coding += fmt.Sprintf(", format %d", opt.format)
	}
	if r.verdict(opt) != nil {
		outcome = "FAILED"
	}
	fmt.Fprintf(&b, "Log      %s: %s, %s at once, %.6g s\n", printable(opt.source()), several(r.Entities, "entity", "entities"), figure(r.MeanLive), r.Seconds)
	fmt.Fprintf(&b, "Server   %s at %g Hz, radius %g, precision %g%s\n", several(r.Ticks, "tick", "ticks"), opt.rate, opt.radius, opt.precision, coding)
	fmt.Fprintf(&b, "Viewers  %s%s, each holding %s entities\n", count(r.Viewers), idle, figure(r.MeanHeld))
	fmt.Fprintf(&b, "Link     %s\n\n", opt.network.describe())
	row("To each viewer", figure(r.KbitPerViewer), "kbit/s", "acks take %s the other way", figure(r.UpstreamKbit))
	row("Worst second", figure(r.PeakKbit), "kbit", "%s", budget)
	row("Plain broadcast", figure(r.BroadcastKbit), "kbit/s", "%s times as much", figure(r.BroadcastKbit/max(r.KbitPerViewer, 1e-9)))
	row("One update", figure(r.BitsPerUpdate), "bits", "headers included; %s sent", count(r.Updates))
	row("Largest packet", count(r.MaxPacketBytes), "bytes", "limit %s", count(opt.mtu))
	row("Mean error", figure(r.MeanError), "units", "at the tick of the newest packet")
	row("Longest wait", count(r.WorstWaitTicks), "ticks", "for room in a packet")
	row("Server tick", figure(r.TickMicros), "µs", "%s%% of one core", figure(r.TickMicros*opt.rate/1e4))
	fmt.Fprintf(&b, "\nEntities %s entered a view, %s left, %s held at the end\n", count(r.Entered), count(r.Left), count(r.Held))
	fmt.Fprintf(&b, "Check    %s against brute force: %d ghosts, %d missing, %d stale\n", outcome, r.Ghosts, r.Missing, r.Stale)
	_, err := io.WriteString(w, b.String())
	return err
}

// count writes a whole number with its thousands separated.
func count[T int | uint64](n T) string {
	s := strconv.FormatUint(uint64(n), 10)
	for i := len(s) - 3; i > 0; i -= 3 {
		s = s[:i] + "," + s[i:]
	}
	return s
}

func several(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return count(n) + " " + many
}

// figure writes a measurement to at least three figures, with no exponent.
func figure(v float64) string {
	if v >= 100 || v == 0 {
		return count(uint64(math.Round(v)))
	}
	return strconv.FormatFloat(v, 'f', 2-int(math.Floor(math.Log10(v))), 64)
}

// printable keeps a name from steering the terminal.
func printable(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return unicode.ReplacementChar
		}
		return r
	}, s)
}
