package replicate

// A packet to a client is, in order:
//
//	preamble     format version, direction, low 16 bits of epoch and sequence
//	greeting     until the client's first acknowledgement: schema, tick, settings
//	base         or else: the packet that this one builds on, and ticks since
//	input status the last input received and run, and how far ahead to send
//	differences  for entities held at the base, named by their rank among those
//	keyed        whole states and departures, named by key
//	synced       whether the followed entity is now exact
//	events
//	crowd
//
// docs/protocol.md gives every bit.

const (
	formatVersion = 1
	versionBits   = 4
	lowBits       = 16 // of an epoch or a sequence number
	preambleBits  = versionBits + 1 + 2*lowBits

	tickBits     = 40 // 34 years at 1,000 ticks a second
	intervalBits = 30
	greetingBits = lowBits + 32 + tickBits + intervalBits + 6 + lowBits

	baseOrder  = 2 // orders of Exp-Golomb codes
	countOrder = 4
	indexOrder = 4

	// tailBits are the synced flag, the end of the events and the crowd's flag.
	tailBits = 3
	// listBits bounds the two counts when there are at most two updates.
	listBits = countOrder + 1 + 3
	// maxIDBits bounds an update's rank or index.
	maxIDBits = 2*indexBits + 1
	// maxFrameBits bounds a packet less its updates, events and crowd.
	maxFrameBits = preambleBits + 1 + greetingBits + maxStatusBits + listBits + tailBits
)

// maxBodyBits bounds the body of an update of the given kind.
func (c *catalog) maxBodyBits(l *layout) int {
	const generation = 2*generationBits + 1
	return generation + 1 + choiceBits(len(c.kinds)) + 1 + shapeBits + len(l.refs) + maxTimingBits + l.maxBits
}

func (c *catalog) maxRecordBits(l *layout) int { return maxIDBits + c.maxBodyBits(l) }
