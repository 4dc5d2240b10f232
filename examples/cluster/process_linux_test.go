package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/examples/cluster/internal/swarm"
	"github.com/earshot-go/earshot/examples/cluster/internal/testbed"
	"github.com/earshot-go/earshot/examples/cluster/world"
)

const asCommand = "EARSHOT_CLUSTER_AS_COMMAND"

// TestMain lets the tests start this binary as the command itself.
func TestMain(m *testing.M) {
	if os.Getenv(asCommand) != "" {
		main()
	}
	os.Exit(m.Run())
}

// process is one run of the command.
type process struct {
	t              testing.TB
	cmd            *exec.Cmd
	stdout, stderr transcript
	exited         chan struct{}
}

type transcript struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (t *transcript) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.Write(p)
}

func (t *transcript) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.String()
}

func launch(t testing.TB, format string, values ...any) *process {
	args := strings.Fields(fmt.Sprintf(format, values...) + " -json -metrics 127.0.0.1:0")
	p := &process{t: t, cmd: exec.Command(testbed.Must(os.Executable()), args...), exited: make(chan struct{})}
	p.cmd.Env = append(os.Environ(), asCommand+"=1")
	p.cmd.Stdout, p.cmd.Stderr = &p.stdout, &p.stderr
	p.cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} // even if the tests crash
	require.NoError(t, p.cmd.Start())
	go func() {
		_ = p.cmd.Wait()
		close(p.exited)
	}()
	t.Cleanup(func() {
		p.kill()
		assert.NotContains(t, p.stderr.String(), "DATA RACE")
		if t.Failed() {
			t.Logf("%v said:\n%s%s", args, &p.stderr, &p.stdout)
		}
	})
	p.announced("metrics") // which comes last
	return p
}

func (p *process) kill() {
	_ = p.cmd.Process.Kill()
	<-p.exited
}

func (p *process) signal(s syscall.Signal) { require.NoError(p.t, p.cmd.Process.Signal(s)) }

func (p *process) running() bool {
	select {
	case <-p.exited:
		return false
	default:
		return true
	}
}

// wait returns the exit status.
func (p *process) wait() int {
	testbed.Await(p.t, "it exits", func() bool { return !p.running() })
	return p.cmd.ProcessState.ExitCode()
}

// announced returns the address that the process gives for one of its parts.
func (p *process) announced(part string) string {
	var match []string
	line := regexp.MustCompile(`(?m)^` + part + `: (\S+)\n`)
	testbed.Await(p.t, "it announces its "+part, func() bool {
		running := p.running()
		match = line.FindStringSubmatch(p.stderr.String())
		require.True(p.t, running || match != nil, "it has exited")
		return match != nil
	})
	return match[1]
}

var scraper = &http.Client{Transport: &http.Transport{DisableKeepAlives: true}, Timeout: testbed.Patience}

// scrape returns the process's metrics by name, summed over their labels.
func (p *process) scrape() func(name string) float64 {
	require.True(p.t, p.running(), "it has exited")
	response, err := scraper.Get(p.announced("metrics"))
	require.NoError(p.t, err)
	defer response.Body.Close()
	sums := map[string]float64{}
	for line := range strings.Lines(string(testbed.Must(io.ReadAll(response.Body)))) {
		if fields := strings.Fields(line); fields[0] != "#" {
			name, _, _ := strings.Cut(fields[0], "{")
			sums[name] += testbed.Must(strconv.ParseFloat(fields[len(fields)-1], 64))
		}
	}
	return func(name string) float64 {
		require.Contains(p.t, sums, name)
		return sums[name]
	}
}

func (p *process) metric(name string) float64 { return p.scrape()(name) }

// await waits until a metric has risen by so much.
func (p *process) await(name string, rise float64) {
	p.t.Helper()
	goal := p.metric(name) + rise
	testbed.Await(p.t, name+" rises", func() bool { return p.metric(name) >= goal })
}

// cluster is a server, nodes and gateways, each in a process of its own.
type cluster struct {
	t               testing.TB
	layout          world.Layout
	flags           string // for everything but the server
	dir             string // for the server's store, and the nodes' journal
	nats            *process
	nodes, gateways []*process
}

func newCluster(t testing.TB, size, entities, nodes, gateways int) *cluster {
	c := &cluster{t: t, layout: testbed.Must(world.NewLayout("test", size, nodes)), dir: t.TempDir()}
	c.nats = launch(t, "-role nats -store %s", c.dir)
	c.flags = fmt.Sprintf("-nats %s -world test -size %d -entities %d -nodes %d", c.nats.announced("nats"), size, entities, nodes)
	for i := range nodes {
		c.nodes = append(c.nodes, c.launchNode(i))
	}
	for range gateways {
		c.gateways = append(c.gateways, launch(t, "-role gateway %s", c.flags))
	}
	return c
}

func (c *cluster) launchNode(i int) *process {
	return launch(c.t, "-role sim -node %d -journal %s %s", i, c.journal(), c.flags)
}

func (c *cluster) journal() string { return filepath.Join(c.dir, "journal") }

// join runs clients in the test's own process, on the given gateways.
func (c *cluster) join(cfg swarm.Config, gateways ...*process) *swarm.Swarm {
	cfg.Layout = c.layout
	for _, g := range gateways {
		cfg.Gateways = append(cfg.Gateways, netip.MustParseAddrPort(g.announced("gateway")))
	}
	nc := testbed.Connect(c.t, c.nats.announced("nats"))
	s, done := testbed.Must(swarm.New(c.t.Context(), nc, cfg)), make(chan error, 1)
	go func() { done <- s.Run(c.t.Context()) }()
	c.t.Cleanup(func() { assert.NoError(c.t, <-done) })
	ctx, cancel := context.WithTimeout(c.t.Context(), testbed.Patience)
	defer cancel()
	require.NoError(c.t, s.AwaitJoined(ctx))
	return s
}
