package replicate

import (
	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/interest"
	"github.com/earshot-go/earshot/replicate/internal/schema"
	"github.com/earshot-go/earshot/replicate/internal/world"
)

// Limits that no setting can raise.
const (
	// MaxEntities is the most entities that a server holds at once.
	MaxEntities = schema.MaxIndex // 16,777,215
	// MaxKinds is the most kinds of entity in a schema, and likewise of event, of message
	// and request, and of download and upload.
	MaxKinds = schema.MaxKinds // 256
	// MaxFields is the most fields in a kind, an event or an input.
	MaxFields = schema.MaxFields // 256
	// MaxRefs is the most [Ref] fields in a kind, an event or an input.
	MaxRefs = schema.MaxRefs // 8
	// MaxString is the greatest length, in bytes, that a [String] field may allow.
	MaxString = schema.MaxString // 32,767
	// MaxLength is the most elements in a [List] or a [Map], and bytes in [Bytes].
	MaxLength = schema.MaxLength // 262,144
	// MaxPayload is the most bytes in a [Download] or an [Upload].
	MaxPayload = schema.MaxPayload // 64 MiB
	// MaxPacket is the greatest [Config.PacketLimit], in bytes.
	MaxPacket = codec.MaxPacket // 65,535
	// MaxHistory is the greatest [Config.History], in ticks.
	MaxHistory = schema.MaxHistory // 64
	// MaxGroups is the most groups that one viewer joins.
	MaxGroups = interest.MaxGroups // 64
	// MaxSubscriptions is the most entities and groups that one viewer subscribes to.
	MaxSubscriptions = world.MaxSubscriptions // 4,096
	// MaxControlled is the most entities that one viewer controls.
	MaxControlled = world.MaxControlled // 16
	// MaxSummaries is the greatest [CrowdConfig.Summaries].
	MaxSummaries = codec.MaxSummaries // 255
)
