// Package demo is the cluster command: its flags, roles, metrics and report.
package demo

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/earshot-go/earshot/examples/cluster/bus"
	"github.com/earshot-go/earshot/examples/cluster/gateway"
	"github.com/earshot-go/earshot/examples/cluster/internal/swarm"
	"github.com/earshot-go/earshot/examples/cluster/node"
)

// Main runs the command until it finishes or ctx ends, and returns its exit status:
// 1 if something failed or the replicas did not converge, and 2 for bad arguments.
func Main(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	o, err := parse(args, stderr)
	if errors.Is(err, flag.ErrHelp) {
		return 0
	} else if err != nil {
		return 2
	}
	p := &process{options: o, log: log.New(stderr, "", 0), meters: newMeters()}
	report, err := p.run(ctx)
	if report != nil {
		err = errors.Join(err, report.write(stdout, o.json))
	}
	if err != nil {
		p.log.Println("cluster:", err)
		return 1
	}
	return 0
}

// process is whatever parts of a cluster this process runs.
type process struct {
	options
	log      *log.Logger
	meters   *meters
	group    *errgroup.Group
	cleanups []func()

	nodeStats    []func() node.Stats
	gatewayStats []func() gateway.Stats
	swarm        *swarm.Swarm
	conns        []*bus.Conn
}

func (p *process) run(ctx context.Context) (report *Report, err error) {
	// The parts run on after an interrupt, until the report has been made.
	parts, stop := context.WithCancel(context.WithoutCancel(ctx))
	p.group, parts = errgroup.WithContext(parts)
	ctx, cancel := context.WithCancel(ctx)
	context.AfterFunc(parts, cancel)
	defer func() {
		stop()
		if failure := p.group.Wait(); failure != nil {
			err = failure // the cause of whatever else went wrong
		}
		for i := len(p.cleanups) - 1; i >= 0; i-- {
			p.cleanups[i]()
		}
	}()
	if err := p.start(parts); err != nil {
		return nil, err
	}
	if p.swarm != nil {
		joining, cancel := context.WithTimeout(ctx, p.settle)
		defer cancel()
		if err := p.swarm.AwaitJoined(joining); err != nil {
			return nil, err
		}
	}
	report = p.measure(ctx)
	if p.swarm != nil && ctx.Err() == nil {
		err = p.audit(ctx, report)
	}
	return report, err
}

// measure lets the cluster run, and reports its throughput.
func (p *process) measure(ctx context.Context) *Report {
	start, before := time.Now(), p.totals()
	var finished <-chan time.Time
	if p.duration > 0 {
		finished = time.After(p.duration)
	}
	select {
	case <-ctx.Done():
	case <-finished:
	}
	return p.report(before, p.totals(), time.Since(start))
}

// audit stops the world, and adds to the report how the replicas converged.
func (p *process) audit(ctx context.Context, r *Report) error {
	ctx, cancel := context.WithTimeout(ctx, p.settle)
	defer cancel()
	start := time.Now()
	result, err := p.swarm.Converge(ctx, p.regions())
	p.count(r, p.totals())
	if result != nil {
		r.Expected, r.Ghosts, r.Missing, r.Stale = &result.Expected, &result.Ghosts, &result.Missing, &result.Stale
		r.Converged, r.SettleSeconds = new(err == nil), new(time.Since(start).Seconds())
	}
	if err != nil {
		return fmt.Errorf("checking the replicas: %w", err)
	}
	return nil
}

// regions returns the nodes that this process runs or checks.
func (p *process) regions() (nodes []int) {
	for index := range p.layout.Nodes() {
		if p.node == -1 || p.node == index {
			nodes = append(nodes, index)
		}
	}
	return nodes
}
