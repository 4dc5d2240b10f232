package compose

import (
	"github.com/earshot-go/earshot/replicate/internal/batch"
	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/conn"
)

// source is where a packet's messages come from.
type source uint8

const (
	reliableSource   = source(conn.ReliableQueue)
	unreliableSource = source(conn.UnreliableQueue)
	crowdSource      = unreliableSource + 1
	sourceCount      = 3
)

// turns shares out packets that cannot hold everything, so that nothing starves.
// Entities and messages take turns to have first claim, and the sources of messages
// take turns within theirs. The claimant's first item always goes, however long the
// budget takes to afford it.
type turns struct {
	messagesFirst bool
	firstSource   source
}

// pass hands first claim on, after a full packet.
func (t *turns) pass() {
	if t.messagesFirst {
		t.firstSource = (t.firstSource + 1) % sourceCount
	}
	t.messagesFirst = !t.messagesFirst
}

func (t *turns) sources() [sourceCount]source {
	return [...]source{t.firstSource, (t.firstSource + 1) % sourceCount, (t.firstSource + 2) % sourceCount}
}

// share gives each source in turn what it wants of the room. The crowd goes whole or not at all.
func (t *turns) share(wants [sourceCount]codec.Bits, room codec.Bits) (shares [sourceCount]codec.Bits) {
	for _, from := range t.sources() {
		if from != crowdSource || wants[from] <= room {
			shares[from] = min(wants[from], room)
			room -= shares[from]
		}
	}
	return shares
}

// candidates are the updates that may get first claim. Either may not exist.
type candidates struct{ followed, best batch.Candidate }

// claim is what a packet must carry.
type claim struct {
	updates [2]batch.Candidate
	message codec.Bits // the size of the first, if it is to go; or 0
	size    codec.Bits // of a packet with just those
}

// claim picks what goes first: the claimant's item, and the followed entity with
// it. If no packet could hold both, a message whose turn it is goes alone;
// otherwise whichever has waited longer.
func (t *turns) claim(top candidates, message, empty, largest codec.Bits) claim {
	claimant := claim{message: message, size: empty + message}
	if top.best.Exists() && (!t.messagesFirst || message == 0) {
		claimant = claim{updates: [2]batch.Candidate{top.best}, size: empty + top.best.Size}
	}
	rival := claimant.updates[0]
	switch {
	case claimant.size+top.followed.Size <= largest:
		claimant.updates[1] = top.followed
		claimant.size += top.followed.Size
	case !top.followed.Exists():
	case rival.Exists() && top.followed.Waited > rival.Waited, !rival.Exists() && !t.messagesFirst:
		return claim{updates: [2]batch.Candidate{top.followed}, size: empty + top.followed.Size}
	}
	return claimant
}

// reserve returns how much of a packet's room to keep from entities, for messages:
// up to half of it, and never less than a message that has the claim.
func (c claim) reserve(messages, frame, room codec.Bits) codec.Bits {
	return max(min(messages, (room-frame)/2, room-c.size), c.message)
}
