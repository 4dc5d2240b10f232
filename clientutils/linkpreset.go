package clientutils

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// LinkPreset returns the settings for one direction of a kind of network. They
// are plausible figures to test with, not measurements. Each counts the headers
// of UDP over IPv4, and needs [NewByteLink] or [NewSizedLink].
//
//	Name          One way     kbit/s  Queue   Loss  Stalls             Outages
//	wired         10–11 ms    50,000  256 KB  0
//	home-wifi     15–25 ms    20,000  256 KB  0.5%  150 ms every 10 s
//	crowded-wifi  20–60 ms     2,000  128 KB  2%    400 ms every 5 s   100 ms every 10 s
//	mobile        35–55 ms     5,000  512 KB  0.5%  300 ms every 15 s  200 ms every 30 s
//	weak-mobile   80–140 ms      256   64 KB  2%    800 ms every 10 s  400 ms every 20 s
//	satellite     20–40 ms    10,000  256 KB  1%    100 ms every 15 s  500 ms every 60 s
//	geostationary 300–320 ms   2,000  256 KB  0.5%
//
// For another name it returns an error that wraps [ErrLinkConfig] and lists these.
func LinkPreset(name string) (LinkConfig, error) {
	cfg, ok := linkPresets()[name]
	if !ok {
		return LinkConfig{}, fmt.Errorf("%w: no preset %q, want one of %s", ErrLinkConfig, name, strings.Join(LinkPresetNames(), ", "))
	}
	cfg.OverheadBytes = 28
	return cfg, nil
}

// LinkPresetNames returns the names that [LinkPreset] knows, sorted.
func LinkPresetNames() []string { return slices.Sorted(maps.Keys(linkPresets())) }

func linkPresets() map[string]LinkConfig {
	const ms, s, kb = time.Millisecond, time.Second, 1 << 10
	return map[string]LinkConfig{
		"wired": {Latency: 10 * ms, Jitter: ms, BitsPerSecond: 50_000_000, QueueBytes: 256 * kb},
		"home-wifi": {
			Latency: 15 * ms, Jitter: 10 * ms, BitsPerSecond: 20_000_000, QueueBytes: 256 * kb, LossPercent: 0.5,
			StallLength: 150 * ms, StallEvery: 10 * s,
		},
		"crowded-wifi": {
			Latency: 20 * ms, Jitter: 40 * ms, BitsPerSecond: 2_000_000, QueueBytes: 128 * kb, LossPercent: 2,
			StallLength: 400 * ms, StallEvery: 5 * s, OutageLength: 100 * ms, OutageEvery: 10 * s,
		},
		"mobile": {
			Latency: 35 * ms, Jitter: 20 * ms, BitsPerSecond: 5_000_000, QueueBytes: 512 * kb, LossPercent: 0.5,
			StallLength: 300 * ms, StallEvery: 15 * s, OutageLength: 200 * ms, OutageEvery: 30 * s,
		},
		"weak-mobile": {
			Latency: 80 * ms, Jitter: 60 * ms, BitsPerSecond: 256_000, QueueBytes: 64 * kb, LossPercent: 2,
			StallLength: 800 * ms, StallEvery: 10 * s, OutageLength: 400 * ms, OutageEvery: 20 * s,
		},
		"satellite": {
			Latency: 20 * ms, Jitter: 20 * ms, BitsPerSecond: 10_000_000, QueueBytes: 256 * kb, LossPercent: 1,
			StallLength: 100 * ms, StallEvery: 15 * s, OutageLength: 500 * ms, OutageEvery: 60 * s,
		},
		"geostationary": {Latency: 300 * ms, Jitter: 20 * ms, BitsPerSecond: 2_000_000, QueueBytes: 256 * kb, LossPercent: 0.5},
	}
}
