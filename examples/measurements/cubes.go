package main

import (
	"fmt"
	"sync"

	"github.com/earshot-go/earshot/examples/measurements/internal/stream"
	"github.com/earshot-go/earshot/examples/measurements/internal/yard"
)

// ploughing is twelve seconds of the plough at work. Two scenes share it.
var ploughing = sync.OnceValue(func() *stream.World {
	return stream.NewWorld(yard.Simulate(yard.Start + 12*yard.TickRate))
})

// cubes sends one run of the yard by each protocol, at one precision over one link.
func cubes(r *report) error {
	r.row("protocol\tloss\tMbit/s\tcubes a tick\tstale\terror, mm\textrapolated\treference")
	for _, c := range []struct {
		name      string
		protocol  stream.Protocol
		loss      float64
		key       string
		reference string
	}{
		{"everything, no budget", stream.Everything, 0, "unbudgeted", "4.20 Mbit/s"},
		{"absolute", stream.Absolute, 0, "absolute", "0.25 Mbit/s, 46 a tick"},
		{"delta from last sent", stream.SentDelta, 0, "delta", "206 a tick"},
		{"delta from acknowledged", stream.AckedDelta, 0, "acked", "125 a tick"},
		{"replicate", stream.Replicate{}, 0, "replicate", "-"},
		{"absolute", stream.Absolute, 10, "absolute", "-"},
		{"delta from acknowledged", stream.AckedDelta, 10, "acked", "96 a tick"},
		{"replicate", stream.Replicate{}, 10, "replicate", "-"},
		{"replicate, no velocity", stream.Replicate{PoseOnly: true}, 10, "pose", "-"},
	} {
		s, err := ploughing().Run(c.protocol, c.loss)
		if err != nil {
			return fmt.Errorf("%s at %v%% loss: %w", c.name, c.loss, err)
		}
		// A bare key is a rate on the clean link, or an error on the lossy one.
		rateKey, errorKey := c.key, c.key+"_clean"
		if c.loss > 0 {
			rateKey, errorKey = c.key+"_lossy", c.key
		}
		r.figure("peak_mbit_"+rateKey, s.PeakMbit)
		r.row("%s\t%v%%\t%.3f\t%.1f\t%.1f\t%.2f\t%.2f\t%s", c.name, c.loss,
			r.figure("mbit_"+rateKey, s.Mbit),
			r.figure("per_tick_"+rateKey, s.Records),
			r.figure("stale_"+errorKey, s.Stale),
			1000*r.figure("error_"+errorKey, s.Error),
			1000*r.figure("extrapolated_"+errorKey, s.Extrapolated),
			c.reference)
	}
	r.figure("mbit_budgeted", r.figures["cubes_mbit_absolute"])
	return nil
}
