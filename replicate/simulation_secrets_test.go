package replicate_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/clientutils"
	"github.com/earshot-go/earshot/replicate"
)

// Two runs of one schedule differ only in what an insider alone may see: the private
// fields of some entities, and all of some others.
func TestSimulationIsTheSameWhateverIsHidden(t *testing.T) {
	for _, p := range []*profile{mixedProfile, wholeProfile} {
		t.Run(p.name, func(t *testing.T) {
			t.Parallel()
			for seed := range p.seeds(*simFirst, askedSeeds()/10) {
				a, b := newSim(t, p, seed), newSim(t, p, seed)
				a.addInsider(1)
				b.addInsider(2)
				runInLockstep(a, b)
				require.NotEqual(t, a.insider.Stats().Bits, b.insider.Stats().Bits, "what the insider was sent")
			}
		})
	}
}

// insider is a client outside the model, which owns the secrets.
type insider struct {
	*client
	dice
	hidden []*thing // for their owner only
}

const insiderTag = 1 << 40

func (in *insider) hides(key replicate.Key) bool {
	return in != nil && slices.ContainsFunc(in.hidden, func(t *thing) bool { return t.key == key })
}

func (s *sim) addInsider(seed uint64) {
	in := &insider{client: s.join(replicate.ViewerConfig{Tag: insiderTag, Radius: 200}, clientutils.LinkConfig{}), dice: dice{rand.New(rand.NewPCG(seed, s.seed))}}
	s.insider, s.clients = in, nil
	for id, kind := range s.kinds.all() {
		t := &thing{raw: blank(id)}
		t.key = must(kind.spawn(s.server, t.raw))
		s.ok(s.server.SetOwner(t.key, in.Viewer))
		s.ok(s.server.SetOwnerOnly(t.key, true))
		in.hidden = append(in.hidden, t)
	}
}

// changeSecrets draws on the insider's dice alone.
func (s *sim) changeSecrets() {
	in := s.insider
	for _, t := range in.hidden {
		at, _ := t.raw.position()
		at.X, at.Z = at.X+in.Float32()-0.5, at.Z+in.Float32()-0.5
		if t.raw.moveTo(at); t.raw.stock != nil && in.IntN(4) == 0 {
			in.change(t.raw.stock)
		}
		s.ok(s.kinds[t.raw.kind].set(s.server, t.key, t.raw))
	}
	for _, t := range s.things {
		if !t.secret {
			continue
		}
		switch changes := in.IntN(4) == 0; {
		case changes && t.raw.kind == unitKind:
			t.raw.unit.Ammo, t.raw.unit.Plan = uint16(in.IntN(1000)), int8(in.IntN(50))
		case changes && t.raw.kind == lockerKind:
			in.changePrivate(t.raw.stock)
			s.noteStock(t)
		}
		s.store(t)
	}
}

func (s *sim) serveInsider() {
	in := s.insider
	if in.packet = must(in.AppendPacket(in.packet[:0])); len(in.packet) > 0 {
		s.ok(in.replica.Apply(in.packet))
		s.acknowledge(in.client)
	}
}
