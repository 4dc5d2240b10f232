//go:build released

package bench

import "github.com/earshot-go/earshot/replicate"

// The tag "released" builds the benchmarks against a commit that has no Config.Format.
var formats = []int{1}

func inFormat(cfg replicate.Config, _ int) replicate.Config { return cfg }

func newSetAll(s *liveServer, _ int) func() { return s.setAll }
