package replicate

// Limits that no setting can raise.
const (
	// MaxEntities is the most entities that a server holds at once.
	MaxEntities = 1<<indexBits - 1
	// MaxKinds is the most kinds of entity, and the most kinds of event, in a schema.
	MaxKinds = 256
	// MaxFields is the most fields in a kind, an event or an input.
	MaxFields = 256
	// MaxRefs is the most [Ref] fields in a kind, an event or an input.
	MaxRefs = 8
	// MaxString is the greatest length, in bytes, that a [String] field may allow.
	MaxString = 1<<15 - 1
	// MaxPacket is the greatest [Config.PacketLimit], in bytes.
	MaxPacket = 1<<16 - 1
	// MaxHistory is the greatest [Config.History], in ticks.
	MaxHistory = 64
	// MaxGroups is the most groups that one viewer joins.
	MaxGroups = 64
	// MaxSubscriptions is the most entities and groups that one viewer subscribes to.
	MaxSubscriptions = 4096
	// MaxSummaries is the greatest [CrowdConfig.Summaries].
	MaxSummaries = 255
)

const (
	indexBits      = 24
	generationBits = 16
)
