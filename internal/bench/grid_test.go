package bench

import (
	"math"
	"testing"

	"github.com/earshot-go/earshot/relevance"
)

const (
	clusters     = 10
	clusterApart = 1e6
)

// clusteredServer serves ten copies of a square a tenth the area of the world,
// so that density is unchanged, set a million units apart along a diagonal.
type clusteredServer struct {
	*earshotServer
	local *world
}

func newClusteredServer(w *world, newServer func(*world) *earshotServer) server {
	shrink := float32(1 / math.Sqrt(clusters))
	w.side *= shrink
	for i, p := range w.pos {
		w.pos[i] = vec{p.X * shrink, p.Z * shrink}
	}
	return clusteredServer{newServer(&world{size: w.size, pos: make([]vec, w.entities)}), w}
}

func (s clusteredServer) between() {
	for i, p := range s.local.pos {
		offset := float32(i%clusters-clusters/2) * clusterApart
		s.w.pos[i] = vec{p.X + offset, p.Z + offset}
	}
}

func sparseServer(w *world) *earshotServer {
	return newEarshotServer(w, toRelevance, relevance.NewGrid(quantizer))
}

var gridContenders = []contender{
	{"dense", func(w *world) server {
		return newEarshotServer(w, toRelevance, relevance.NewDenseGrid(relevance.NewCellSpace(quantizer, w.side)))
	}},
	{"sparse", func(w *world) server { return sparseServer(w) }},
	{"sparse-clusters", func(w *world) server { return newClusteredServer(w, sparseServer) }},
}

// requireExact checks the next ticks of a grid against plain, on the positions
// that the grid was really given.
func requireExact(t testing.TB, r run) {
	w := r.world
	if c, ok := r.server.(clusteredServer); ok {
		w = c.w
	}
	plain := newPlainServer(w, toRelevance)
	want, got := make([]outcome, checkedTicks), make([]outcome, checkedTicks)
	for i := range want {
		r.step(&got[i])
		plain.tick(&want[i])
	}
	requireAgreement(t, stages[0], want, got)
}

// BenchmarkGrid times the relevance stage over each kind of grid.
func BenchmarkGrid(b *testing.B) {
	for _, size := range []size{size10k, size100k} {
		for _, c := range gridContenders {
			b.Run(size.name+"/"+c.name, func(b *testing.B) {
				r := startRun(c, size)
				requireExact(b, r)
				r.skip(warmTicks - checkedTicks)
				r.measure(b)
				// Clusters have more edge, so their viewers see somewhat fewer.
				b.ReportMetric(float64(r.record(1)[0][partVisible].Count/size.viewers), "visible/viewer")
			})
		}
	}
}

func TestGridsAgree(t *testing.T) {
	for _, c := range gridContenders {
		t.Run(c.name, func(t *testing.T) { requireExact(t, startRun(c, size10k)) })
	}
}
