package demo

import (
	"fmt"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/earshot-go/earshot/examples/cluster/bus"
	"github.com/earshot-go/earshot/examples/cluster/gateway"
	"github.com/earshot-go/earshot/examples/cluster/internal/swarm"
	"github.com/earshot-go/earshot/examples/cluster/node"
)

// meters turns the parts' statistics into Prometheus metrics.
type meters struct {
	registry *prometheus.Registry
	ticks    *prometheus.HistogramVec
}

func newMeters() *meters {
	m := &meters{prometheus.NewRegistry(), prometheus.NewHistogramVec(prometheus.HistogramOpts{
		Name: "earshot_tick_seconds", Help: "Time on the clock that a tick took.",
		Buckets: prometheus.ExponentialBuckets(0.05/512, 2, 13),
	}, []string{"role", "index"})}
	m.registry.MustRegister(m.ticks, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return m
}

// group returns a function that registers one metric: a counter if its name ends
// in _total, and otherwise a gauge.
func (m *meters) group(subsystem string, labels prometheus.Labels) func(name, help string, read func() uint64) {
	return func(name, help string, read func() uint64) {
		opts := prometheus.Opts{Namespace: "earshot", Subsystem: subsystem, Name: name, Help: help, ConstLabels: labels}
		value := func() float64 { return float64(read()) }
		if strings.HasSuffix(name, "_total") {
			m.registry.MustRegister(prometheus.NewCounterFunc(prometheus.CounterOpts(opts), value))
		} else {
			m.registry.MustRegister(prometheus.NewGaugeFunc(prometheus.GaugeOpts(opts), value))
		}
	}
}

func (m *meters) watchConn(nc *bus.Conn, role string, index int) {
	add := m.group("nats", prometheus.Labels{"role": role, "index": strconv.Itoa(index)})
	add("reconnects_total", "Reconnections to NATS.", nc.Recoveries)
	add("refused_subscriptions_total", "Subscriptions that NATS refused.", nc.Refusals)
	add("connected", "1 while connected to NATS.", func() uint64 {
		if nc.Up() {
			return 1
		}
		return 0
	})
}

func (m *meters) watchNode(s func() node.Stats, index int) {
	add := m.group("node", prometheus.Labels{"index": strconv.Itoa(index)})
	add("entities", "Entities simulated.", func() uint64 { return uint64(s().Entities) })
	add("cells", "Cells published in the last tick.", func() uint64 { return uint64(s().Cells) })
	add("held", "Entities handed over and not yet acknowledged.", func() uint64 { return uint64(s().Held) })
	add("messages_total", "Cell messages published.", func() uint64 { return s().Messages })
	add("bytes_total", "Payload bytes of cell messages.", func() uint64 { return s().Bytes })
	add("splits_total", "Messages that continued a cell too large for one.", func() uint64 { return s().Splits })
	add("unsent_total", "Messages dropped because NATS was away.", func() uint64 { return s().Unsent })
	add("adopted_total", "Entities taken over from other nodes.", func() uint64 { return s().Adopted })
	add("refused_total", "Handover messages that were malformed or for another layout.", func() uint64 { return s().Refused })
	add("avatars", "Avatars in the region.", func() uint64 { return uint64(s().Avatars) })
	add("inputs_total", "Inputs run.", func() uint64 { return s().Inputs })
	add("requests_total", "Requests run.", func() uint64 { return s().Requests })
	add("player_handovers_total", "Avatars that left for another region.", func() uint64 { return s().PlayerHandovers })
	add("saves_total", "Avatars written to the store.", func() uint64 { return s().Saves })
	add("store_errors_total", "Calls to the store that failed.", func() uint64 { return s().StoreErrors })
	add("dropped_total", "Orders that were malformed or over the limit, and reports too large.", func() uint64 { return s().Dropped })
}

func (m *meters) watchGateway(s func() gateway.Stats, index int) {
	add := m.group("gateway", prometheus.Labels{"index": strconv.Itoa(index)})
	add("viewers", "Clients served.", func() uint64 { return uint64(s().Viewers) })
	add("cells", "Cells subscribed to.", func() uint64 { return uint64(s().Cells) })
	add("entities", "Entities mirrored.", func() uint64 { return uint64(s().Entities) })
	add("messages_total", "Cell messages received.", func() uint64 { return s().Messages })
	add("received_bytes_total", "Payload bytes of cell messages.", func() uint64 { return s().BytesIn })
	add("missed_total", "Cell messages that never came, by their sequence numbers.", func() uint64 { return s().Missed })
	add("outdated_total", "Cell messages that were repeated or overtaken.", func() uint64 { return s().Outdated })
	add("handovers_total", "Entities seen to pass between nodes.", func() uint64 { return s().Handovers })
	add("expired_total", "Entities of which nothing more was heard.", func() uint64 { return s().Expired })
	add("packets_total", "Packets sent to clients.", func() uint64 { return s().Packets })
	add("sent_bytes_total", "Payload bytes of packets.", func() uint64 { return s().BytesOut })
	add("malformed_total", "Messages and packets that could not be read.", func() uint64 { return s().Malformed })
	add("refused_total", "Entities, packets and orders over a limit.", func() uint64 { return s().Refused })
	add("losses_total", "Times that a player was told that its node was lost.", func() uint64 { return s().Losses })
	add("abandoned_total", "Requests that failed as outcome unknown.", func() uint64 { return s().Abandoned })
	delay := func(name, what string, read func() gateway.Delay) {
		add(name+"s_total", what+" that came back from a node.", func() uint64 { return read().Count })
		add(name+"_delay_microseconds_total", "The time that those took.", func() uint64 { return uint64(read().Total.Microseconds()) })
	}
	delay("input", "Inputs", func() gateway.Delay { return s().Inputs })
	delay("request", "Requests", func() gateway.Delay { return s().Requests })
	delay("crossing", "First inputs after a handover", func() gateway.Delay { return s().Crossings })
}

func (m *meters) watchSwarm(s func() swarm.Stats) {
	add := m.group("clients", nil)
	add("joined", "Clients that a gateway is answering.", func() uint64 { return uint64(s().Joined) })
	add("rejoins_total", "Joins after a client's first.", func() uint64 { return s().Rejoins })
	add("flickers_total", "Entities that a client lost and got back while in view.", func() uint64 { return s().Flickers })
}

func (p *process) serveMetrics() error {
	listener, err := net.Listen("tcp", p.metrics.String())
	if err != nil {
		return fmt.Errorf("serving metrics: %w", err)
	}
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(p.meters.registry, promhttp.HandlerOpts{}))
	server := &http.Server{Handler: mux, ReadTimeout: time.Minute, WriteTimeout: time.Minute}
	go func() { _ = server.Serve(listener) }()
	p.cleanups = append(p.cleanups, func() { _ = server.Close() })
	p.log.Printf("metrics: http://%s/metrics", listener.Addr())
	return nil
}
