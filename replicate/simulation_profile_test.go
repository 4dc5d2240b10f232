package replicate_test

import (
	"iter"
	"slices"
	"time"

	"github.com/earshot-go/earshot/clientutils"
)

// profile is one sort of game. Each slice of options is drawn from at random, so a
// value that is repeated is more likely.
type profile struct {
	name string
	cost uint64 // it runs one schedule for every so many that are asked for

	schemas []*simSchema // by release

	// Drawn once for a schedule.
	formats                              []int    // the server's, which are also drawn for each seat that names none
	farKinds                             []kindID // one may have a far rate
	populations, packetLimits, histories []int
	tickRates                            []float64
	vetoes                               []bool // whether the server has a Veto

	// Drawn for each entity.
	kinds  []kindID
	speeds []float32 // the most on each axis, in a tick

	height       float32 // entities fly this far above and below the ground; 0 in a 2D game
	radius       float32
	quietSeconds int // for which a settled stream must stay quiet
	seats        []seat

	// Chances in a tick.
	thingChance   float64 // of one more disturbed entity
	watcherChance float64 // of a disturbed client
	serverChance  float64 // of a freeze, or a change of the server's pace
	eventChance   float64
	callChance    float64 // of a message or a request, and then of one more
	payloadChance float64
	lockerChance  float64 // of an edit to a locker
	restartChance float64 // of a stream that is resumed or reset, besides those of disturbed clients
	pauseChance   float64 // of an entity starting a pause
	editChance    float64 // of an edit to an entity that stands still

	produces []string // situations that the default schedules must reach
}

// seat is the place of one client, and of those that replace it.
type seat struct {
	link     *clientutils.LinkConfig // nil for a random link, budget and transport
	format   int                     // 0 for a random one
	reliable bool
	halfRate bool // the game asks for a packet on every other tick
	// calm keeps the schedule from disturbing the client, whose stream must then
	// take the short cuts.
	calm bool
}

var profiles = []*profile{roughProfile, steadyProfile, wholeProfile, mixedProfile, steady2Profile}

var commonSituations = []string{
	"reused slot", "child", "input", "waiting", "unserved tick", "stale packet", "out of view", "destroyed",
	"event to viewer", "event to group", "event to observers", "event to all",
	"event not to group", "event not to observers", "event not to the excepted",
	"reliable event", "unreliable event", "event after its subject",
	"crowd of one", "crowd of many", "vetoed from a crowd", "crowds settled", "read back",
}

var format2Situations = []string{
	"child with its parent", "message after what it names", "event drawn", "first view complete", "last state in a departure",
	"not drawn before its birth", "drawn after it has left", "not drawn after its end", "blend drawn", "jump drawn",
}

var roughSituations = []string{
	"restart", "resumed", "reconnected", "throttled", "disconnected", "event refused", "distant entity in a crowd",
	"stall", "full queue", "slow frame", "server freeze", "slow server", "instant held", "tick between packets",
	"key in an event", "key in an entry", "key in a change", "key in a departure", "key in a newest state", "key in a drawn state",
	"input on a healthy link", "input refused on a bad link",
	"view in another space", "crowd in another space", "child taken to a space", "control passed", "for its owner only", "held back by distance",
}

// roughProfile is a small 2D world, with bad links, tight budgets and clients that
// keep changing their minds.
var roughProfile = &profile{
	name: "rough", cost: 1,
	schemas: []*simSchema{groundSchema()}, formats: []int{1}, farKinds: []kindID{unitKind, crateKind},
	populations: []int{6, 20, 40}, packetLimits: []int{160, 1200}, histories: []int{2, 8, 64},
	tickRates: []float64{10, 30, 60}, vetoes: []bool{true},
	kinds:  []kindID{unitKind, unitKind, unitKind, crateKind, crateKind, scoreKind},
	speeds: []float32{0, 0, 0.004, 0.3, 2},
	radius: 25, quietSeconds: 5, seats: make([]seat, 2),
	thingChance: 0.6, watcherChance: 0.14, serverChance: 0.01, eventChance: 0.15,
	produces: slices.Concat(commonSituations, roughSituations),
}

// mixedProfile is roughProfile with clients of both formats on one server.
var mixedProfile = roughProfile.with(func(p *profile) {
	p.name, p.cost, p.formats = "mixed", 6, []int{1, 2}
	p.seats = []seat{{format: 1}, {format: 2}, {}}
	p.produces = slices.Concat(commonSituations, format2Situations)
})

// wholeProfile is roughProfile with all that format 2 adds, and clients of three releases.
var wholeProfile = roughProfile.with(func(p *profile) {
	p.name, p.schemas, p.formats = "whole", wholeSchemas(), []int{2}
	p.populations, p.histories, p.tickRates = []int{6, 12, 24}, []int{2, 8, 64, 64}, []float64{10, 30, 30, 60}
	p.quietSeconds = 2
	p.kinds = []kindID{unitKind, unitKind, lockerKind, lockerKind, crateKind, scoreKind}
	p.callChance, p.payloadChance, p.lockerChance, p.restartChance = 0.1, 0.04, 0.25, 0.003
	p.produces = slices.Concat(commonSituations, roughSituations, format2Situations, []string{
		"clamped", "server's copy changed", "large collections", "owner's collection", "group's collection", "hidden collection",
		"plain fields ahead", "collections of an earlier tick", "controlled", "unknown kind", "event with collections", "departure after an event",
		"call from the same release", "call from the older release", "call from the newer release", "call at the rate's limit",
		"late answer", "refusal", "key in a reply", "reply after its state", "request never sent", "request's outcome unknown",
		"download", "download under way", "download cancelled", "upload", "upload under way", "upload cancelled",
		"payload never sent", "payload's outcome unknown", "further packet", "resumed with messages on their way",
		"key of what is drawn and has left",
	})
})

// steadyProfile is a large 3D world in which most entities move on every tick and
// the news usually fits, as in a real game. Its two flying kinds are shuffled
// together, so that runs keep meeting a change of kind.
var steadyProfile = &profile{
	name: "steady", cost: 30,
	schemas: []*simSchema{flyingSchema()}, formats: []int{1}, farKinds: []kindID{crateKind},
	populations: []int{200, 300}, packetLimits: []int{1200, 4000}, histories: []int{32, 64},
	tickRates: []float64{20, 30}, vetoes: []bool{true, false},
	kinds:  slices.Concat(slices.Repeat([]kindID{birdKind, droneKind}, 14), []kindID{unitKind, crateKind, scoreKind}),
	speeds: []float32{0, 0.1, 0.1, 0.2, 0.2, 0.3, 0.3, 0.5},
	height: 20, radius: 42, quietSeconds: 5,
	seats: []seat{
		{link: &clientutils.LinkConfig{}, calm: true},
		{link: &clientutils.LinkConfig{Latency: 80 * time.Millisecond}, calm: true},
		{link: &clientutils.LinkConfig{Latency: 40 * time.Millisecond}, reliable: true},
		{link: &clientutils.LinkConfig{Latency: 130 * time.Millisecond, Jitter: 40 * time.Millisecond, Reorder: true, LossPercent: 3, DuplicatePercent: 3}},
		{link: &clientutils.LinkConfig{Latency: 20 * time.Millisecond}, halfRate: true},
		{},
	},
	thingChance: 0.5, watcherChance: 0.1, eventChance: 0.3, pauseChance: 0.2, editChance: 0.1,
	produces: commonSituations,
}

// steady2Profile is steadyProfile in format 2, beside one client in format 1.
var steady2Profile = steadyProfile.with(func(p *profile) {
	p.name, p.cost, p.formats = "steady2", 100, []int{2}
	p.populations, p.seats = []int{200}, slices.Clone(p.seats[1:])
	p.seats[3].format = 1
	p.produces = []string{"child", "out of view", "destroyed", "reliable event", "blend drawn"}
})

func (p profile) with(change func(*profile)) *profile {
	change(&p)
	return &p
}

// seeds yields the profile's share of so many seeds, and at least one.
func (p *profile) seeds(first, asked uint64) iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		for i := range max(asked/p.cost, 1) {
			if !yield(first + i) {
				return
			}
		}
	}
}
