package demo

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/earshot-go/earshot/examples/cluster/bus"
	"github.com/earshot-go/earshot/examples/cluster/world"
)

const (
	roleAll     = "all"
	roleSim     = "sim"
	roleGateway = "gateway"
	roleClients = "clients"
	roleNATS    = "nats"
)

// minPayload is a max_payload that fits each of the game's messages.
const minPayload = 256

// usedBy lists the flags that only some roles use.
var usedBy = map[string][]string{
	"nats":        {roleAll, roleSim, roleGateway, roleClients},
	"node":        {roleSim},
	"gateways":    {roleAll},
	"viewers":     {roleAll, roleClients},
	"settle":      {roleAll, roleClients},
	"listen":      {roleGateway, roleNATS},
	"connect":     {roleClients},
	"max-payload": {roleAll, roleNATS},
	"store":       {roleAll, roleNATS},
	"journal":     {roleAll, roleSim},
}

type options struct {
	role, nats                  string
	creds, ca, cert, key        string // files, for NATS
	store, journal              string
	layout                      world.Layout
	node                        int
	entities, gateways, viewers int
	maxPayload                  int
	seed                        uint64
	duration, settle            time.Duration
	listen, metrics             netip.AddrPort
	connect                     []netip.AddrPort
	json                        bool
}

func (o options) plays(role string) bool { return o.role == role || o.role == roleAll }

// parse reads the command line, and has explained on stderr any error that it returns.
func parse(args []string, stderr io.Writer) (options, error) {
	o := options{listen: netip.AddrPortFrom(loopback, 0)}
	fs := flag.NewFlagSet("cluster", flag.ContinueOnError)
	fs.SetOutput(stderr)
	fs.StringVar(&o.role, "role", roleAll, "what to run: all, sim, gateway, clients or nats")
	fs.StringVar(&o.nats, "nats", "", "`URLs` of the NATS servers, separated by commas; -role all embeds one without it")
	fs.StringVar(&o.creds, "nats-creds", "", "a `file` with the user's JWT and seed for NATS; a password or a token goes in the URL")
	fs.StringVar(&o.ca, "nats-ca", "", "a `file` of the authorities for NATS's certificate, which requires TLS")
	fs.StringVar(&o.cert, "nats-cert", "", "a `file` with a client certificate for NATS, which requires TLS")
	fs.StringVar(&o.key, "nats-key", "", "a `file` with that certificate's key")
	fs.StringVar(&o.store, "store", "", "the `directory` in which the embedded server keeps avatars (default a temporary one)")
	fs.StringVar(&o.journal, "journal", "", "a `file` to which nodes append each request before they run it")
	name := fs.String("world", "earshot", "the `name` that starts every subject")
	size := fs.Int("size", 512, "the side of the world, in `metres`")
	nodes := fs.Int("nodes", 2, "how many regions the world has")
	fs.IntVar(&o.node, "node", -1, "the region that -role sim runs, from 0; -1 runs them all")
	fs.IntVar(&o.entities, "entities", 2000, "how many entities the whole world starts with")
	fs.IntVar(&o.gateways, "gateways", 3, "how many gateways -role all runs")
	fs.IntVar(&o.viewers, "viewers", 1000, "how many clients to run")
	fs.IntVar(&o.maxPayload, "max-payload", 1<<20, "the embedded server's limit on a message, in `bytes`")
	fs.Uint64Var(&o.seed, "seed", 1, "places the entities and the viewers")
	fs.DurationVar(&o.duration, "duration", 0, "how long to run (default 10s with clients, and otherwise until interrupted)")
	fs.DurationVar(&o.settle, "settle", time.Minute, "how long clients may take to join, and to converge")
	fs.BoolVar(&o.json, "json", false, "print the report as one JSON object")
	fs.Func("listen", "the `address`, on 127.0.0.1, of -role gateway or nats (default a free port)", func(s string) (err error) {
		o.listen, err = listenAddress(s)
		return err
	})
	fs.Func("metrics", "serve Prometheus metrics at /metrics on this `address`, on 127.0.0.1", func(s string) (err error) {
		o.metrics, err = listenAddress(s)
		return err
	})
	fs.Func("connect", "the gateways of -role clients, as `IP:PORT`, separated by commas", func(s string) error {
		for one := range strings.SplitSeq(s, ",") {
			addr, err := netip.ParseAddrPort(strings.TrimSpace(one))
			if err != nil {
				return err
			}
			o.connect = append(o.connect, addr)
		}
		return nil
	})
	if err := fs.Parse(args); err != nil {
		return o, err
	}
	var err error
	if o.layout, err = world.NewLayout(*name, *size, *nodes); err == nil {
		err = o.check(fs)
	}
	if err != nil {
		fmt.Fprintln(stderr, "cluster:", err)
	}
	if o.duration == 0 && o.plays(roleClients) {
		o.duration = 10 * time.Second
	}
	return o, err
}

func (o options) check(fs *flag.FlagSet) error {
	given, misplaced := map[string]bool{}, ""
	fs.Visit(func(f *flag.Flag) {
		given[f.Name] = true
		if roles, some := usedBy[f.Name]; some && !slices.Contains(roles, o.role) {
			misplaced = f.Name
		}
	})
	switch {
	case fs.NArg() > 0:
		return fmt.Errorf("unexpected argument %q", fs.Arg(0))
	case !slices.Contains([]string{roleAll, roleSim, roleGateway, roleClients, roleNATS}, o.role):
		return fmt.Errorf("-role %q is not all, sim, gateway, clients or nats", o.role)
	case misplaced != "":
		return fmt.Errorf("-%s does not apply to -role %s", misplaced, o.role)
	case !given["nats"] && !o.plays(roleNATS):
		return fmt.Errorf("-role %s needs -nats URL", o.role)
	case given["nats"] && (given["max-payload"] || given["store"]):
		return errors.New("-max-payload and -store apply only to the embedded server")
	case !given["nats"] && o.creds+o.ca+o.cert+o.key != "":
		return errors.New("-nats-creds, -nats-ca, -nats-cert and -nats-key need -nats")
	case (o.cert == "") != (o.key == ""):
		return errors.New("-nats-cert and -nats-key go together")
	case o.role == roleClients && len(o.connect) == 0:
		return errors.New("-role clients needs -connect")
	case o.node < -1 || o.node >= o.layout.Nodes():
		return fmt.Errorf("-node must be from 0 to %d", o.layout.Nodes()-1)
	case o.entities < 0 || o.entities > 1<<24:
		return fmt.Errorf("-entities must be from 0 to %d", 1<<24)
	case o.gateways < 1 || o.gateways > 1<<10 || o.viewers < 1 || o.viewers > 1<<16:
		return fmt.Errorf("-gateways must be from 1 to %d, and -viewers from 1 to %d", 1<<10, 1<<16)
	case o.maxPayload < minPayload || o.maxPayload > 8<<20:
		return fmt.Errorf("-max-payload must be from %d to %d", minPayload, 8<<20)
	case o.duration < 0 || o.settle <= 0:
		return errors.New("-duration and -settle must be positive")
	case given["nats"]:
		return bus.CheckURLs(o.nats)
	}
	return nil
}

// natsOptions returns the credentials and certificates for NATS.
func (o options) natsOptions() (options []nats.Option) {
	if o.creds != "" {
		options = append(options, nats.UserCredentials(o.creds))
	}
	if o.ca != "" {
		options = append(options, nats.RootCAs(o.ca))
	}
	if o.cert != "" {
		options = append(options, nats.ClientCert(o.cert, o.key))
	}
	return options
}

var loopback = netip.AddrFrom4([4]byte{127, 0, 0, 1})

// listenAddress refuses any host but 127.0.0.1, since neither the embedded server nor the metrics
// check who is calling, and only loopback may have so many connections to a gateway.
func listenAddress(s string) (netip.AddrPort, error) {
	host, port, splitErr := net.SplitHostPort(s)
	number, err := strconv.ParseUint(port, 10, 16)
	if splitErr != nil || err != nil || host != "" && host != "localhost" && host != loopback.String() {
		return netip.AddrPort{}, errors.New("want 127.0.0.1:PORT or :PORT")
	}
	return netip.AddrPortFrom(loopback, uint16(number)), nil
}
