package conn

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/congestion"
)

func TestFurtherPacketsKeepToThePathAndTheBudget(t *testing.T) {
	for name, tc := range map[string]struct {
		budget  codec.Bits
		path    congestion.Allowance
		want    float64 // bits a second
		nominal codec.Bits
	}{
		"no known limit":   {path: congestion.Allowance{Rate: 5_000_000}, want: 5_000_000, nominal: 8 * 1172},
		"a fast path":      {path: congestion.Allowance{Rate: 5_000_000, Binding: true}, want: 5_000_000, nominal: 8 * 1172},
		"a slow path":      {path: congestion.Allowance{Rate: 100_000, Binding: true}, want: 100_000, nominal: 2000 - 8*28},
		"a smaller budget": {budget: 1_000_000, path: congestion.Allowance{Rate: 5_000_000}, want: 980_000, nominal: 8 * 1172},
		"a full window":    {path: congestion.Allowance{Rate: 5_000_000, Binding: true, Blocked: true}, nominal: 8 * 1172},
	} {
		p := NewPacer(PacerConfig{TickRate: 50, PacketLimit: 1200, Overhead: 28})
		p.SetBudget(tc.budget)
		var spent codec.Bits
		for now := time.Duration(0); now < 10*time.Second; now += 20 * time.Millisecond {
			for room := p.Accrue(tc.path, now); room > 0; room = p.Spare() {
				spent += p.Spend(room, now)
			}
		}
		require.InDelta(t, tc.want, float64(spent)/10, tc.want/100, name)
		require.Equal(t, tc.nominal, p.NominalRoom(), name)
	}
}
