package main

import (
	"testing"

	"github.com/earshot-go/earshot/examples/predict/internal/golden"
)

func TestOutput(t *testing.T) {
	golden.Check(t, "confirmed", run, `
t= 50ms  pressed #1  acked #0  drawn x=0.00
t=100ms  pressed #2  acked #0  drawn x=0.00
t=150ms  pressed #3  acked #0  drawn x=0.00
t=200ms  pressed #4  acked #0  drawn x=0.00
t=250ms  pressed #5  acked #1  drawn x=0.50
t=300ms  pressed #6  acked #2  drawn x=1.00
t=350ms  pressed #7  acked #3  drawn x=1.50
t=400ms  pressed #8  acked #4  drawn x=2.00
`)
}
