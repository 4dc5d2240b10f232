//go:build !released

package bench

import "github.com/earshot-go/earshot/replicate"

// formats are the packet formats that the library under test can write.
var formats = []int{1, 2}

func inFormat(cfg replicate.Config, format int) replicate.Config {
	cfg.Format = format
	return cfg
}
