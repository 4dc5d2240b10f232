package protocol

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/earshot-go/earshot/replicate"
	"github.com/earshot-go/earshot/wire"
)

// replicaClient drives the library's replica through its public API.
type replicaClient struct {
	replica *replicate.Replica
	reports []string
	held    map[replicate.Key]heldEntity

	// These are nil if the schema has no input.
	send       func(values []string)
	prediction func() replicate.PredictorStats
	reconciled uint64
}

type heldEntity struct {
	newest func() string
	at     func(tick float64) string
}

func newReplicaClient(schema *replicate.Schema) *replicaClient {
	return &replicaClient{replica: must(replicate.NewReplica(schema, replicate.ReplicaConfig{})), held: map[replicate.Key]heldEntity{}}
}

func watch[T any](c *replicaClient, kind *replicate.Kind[T]) {
	format := func(value T, _ bool) string { return formatValue(value) }
	check(kind.On(c.replica, replicate.Handlers[T]{
		Enter: func(k replicate.Key, _ T) {
			c.reports = append(c.reports, fmt.Sprint("enter ", k))
			c.held[k] = heldEntity{
				func() string { return format(kind.Get(c.replica, k)) },
				func(tick float64) string { return format(kind.At(c.replica, k, replicate.Instant{Tick: tick})) },
			}
		},
		Change: func(k replicate.Key, _ T) { c.reports = append(c.reports, fmt.Sprint("change ", k)) },
		Leave: func(k replicate.Key, _ T, why replicate.Departure) {
			c.reports = append(c.reports, formatLeave(k, why.String()))
			delete(c.held, k)
		},
	}))
}

func listen[T any](c *replicaClient, event *replicate.Event[T]) {
	check(event.On(c.replica, func(value T) { c.reports = append(c.reports, "event "+formatValue(value)) }))
}

func predict[T, I any](c *replicaClient, kind *replicate.Kind[T], in *replicate.Input[I]) {
	p := must(replicate.NewPredictor(c.replica, kind, in, replicate.PredictorConfig[T, I]{Step: func(*T, I) {}}))
	c.prediction = p.Stats
	c.send = func(values []string) { must(p.Send(parseValue[I](values))) }
}

func (c *replicaClient) apply(packet []byte) []string {
	c.reports = nil
	if c.replica.Apply(packet) != nil {
		return append(c.reports, "refused")
	}
	lines := append([]string{fmt.Sprint("tick ", c.replica.Tick())}, c.reports...)
	if c.prediction != nil && c.prediction().Reconciled > c.reconciled {
		c.reconciled++
		lines = append(lines, fmt.Sprint("synced ", c.prediction().Pending))
	}
	followed, _ := c.replica.Followed()
	for _, k := range slices.Sorted(maps.Keys(c.held)) {
		s, _ := c.replica.Sighting(k)
		how := [...]bool{s.Reason.IsNear(), s.Reason.IsSubscribed(), k == followed, s.Owned, s.Grouped}
		lines = append(lines, formatHeld(k, int64(s.Tick), how, c.held[k].newest()))
	}
	for _, crowd := range c.replica.Crowds() {
		lines = append(lines, formatCrowd(crowd.X, crowd.Z, crowd.Count))
	}
	return lines
}

func (c *replicaClient) input(values []string) {
	if c.replica.Tick() != 0 {
		c.send(values)
	}
}

func (c *replicaClient) ack() []byte { return c.replica.AppendAck(nil) }

func (c *replicaClient) draw(tick float64) (lines []string) {
	for _, k := range slices.Sorted(maps.Keys(c.held)) {
		lines = append(lines, fmt.Sprint(k, " ", c.held[k].at(tick)))
	}
	return lines
}

// formatValue writes a struct whose type and fields are named as in the schema.
func formatValue(value any) string {
	v := reflect.ValueOf(value)
	text := v.Type().Name()
	for i := range v.NumField() {
		field := v.Field(i).Interface()
		if q, ok := field.(wire.Quat); ok {
			field = quaternion{q.X, q.Y, q.Z, q.W}
		}
		text += formatField(strings.ToLower(v.Type().Field(i).Name), field)
	}
	return text
}

func parseValue[T any](values []string) (value T) {
	for i, text := range values {
		switch field := reflect.ValueOf(&value).Elem().Field(i).Addr().Interface().(type) {
		case *wire.Quat:
			q := parseQuaternion(text)
			*field = wire.Quat{X: q[0], Y: q[1], Z: q[2], W: q[3]}
		case *replicate.Key:
			*field = replicate.Key(parseKey(text).order())
		case *string:
			*field = must(strconv.Unquote(text))
		default:
			must(fmt.Sscan(text, field))
		}
	}
	return value
}
