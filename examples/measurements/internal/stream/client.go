package stream

import (
	"errors"

	"github.com/earshot-go/earshot/delta"
	"github.com/earshot-go/earshot/examples/measurements/internal/yard"
	"github.com/earshot-go/earshot/wire"
)

var errNoBody = errors.New("a packet names a body that is not in the yard")

// recipeClient reads a [Recipe]. It relies on the scene's link, which never reorders.
type recipeClient struct {
	recipe  Recipe
	tick    int
	records int
	held    [yard.Bodies]stamped
	past    [window][yard.Bodies]Record // by tick, for AckedDelta
	arrived delta.AckWindow
}

func (c *recipeClient) Apply(packet []byte) error {
	var rd wire.Reader
	rd.Reset(packet)
	c.tick = int(rd.Bits(tickBits))
	id := uint64(0)
	for range rd.Bits(countBits) {
		if id += rd.Golomb(c.recipe.gapK()); id >= yard.Bodies {
			return errNoBody
		}
		r := readRecord(&rd, c.readBase(&rd, id))
		c.held[id], c.past[c.tick%window][id] = stamped{r, c.tick}, r
		c.records++
		id++
	}
	c.arrived.Observe(uint64(c.tick))
	return rd.Err()
}

func (c *recipeClient) readBase(rd *wire.Reader, id uint64) *Record {
	switch c.recipe {
	case SentDelta:
		if rd.Bool() {
			return &c.held[id].Record
		}
	case AckedDelta:
		if age := rd.Golomb(ageK); age > 0 {
			return &c.past[(uint64(c.tick)-age)%window][id]
		}
	}
	return nil
}

func (c *recipeClient) AppendAck(dst []byte) []byte {
	newest, mask, ok := c.arrived.Encode()
	if !ok || c.recipe != AckedDelta {
		return dst
	}
	var w wire.Writer
	w.Reset(dst)
	w.Bits(newest, tickBits)
	w.Bits(mask, maskBits)
	return w.Bytes()
}

func (c *recipeClient) Progress() (tick, records int) { return c.tick, c.records }

func (c *recipeClient) Updated(id int) int { return c.held[id].tick }

func (c *recipeClient) Body(id int) Held { return c.held[id].held(c.held[id].tick) }
