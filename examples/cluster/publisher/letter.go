package publisher

import (
	"github.com/earshot-go/earshot/examples/cluster/game"
	"github.com/earshot-go/earshot/examples/cluster/pack"
)

const letterFormat = 1

// letter is one node's message to another: a format byte, five uvarints, and then
// entities, which are not quantised.
type letter struct {
	from, run      uint64
	first          uint64 // the number of entities[0]
	yourRun, taken uint64 // the acknowledgement
	entities       []game.Entity
}

func (l *letter) packHeader(c *pack.Coder) {
	c.Format(letterFormat)
	for _, n := range [...]*uint64{&l.from, &l.run, &l.first, &l.yourRun, &l.taken} {
		pack.Uint(c, n)
	}
}

// append appends the letter with as many of its entities as fit in limit bytes.
func (l *letter) append(dst []byte, limit int) []byte {
	var c pack.Coder
	c.Write(dst)
	l.packHeader(&c)
	for i := range l.entities {
		mark := c.W.Mark()
		if l.entities[i].Pack(&c); c.Size() > limit {
			c.W.Undo(mark)
			break
		}
	}
	return c.W.Bytes()
}

// decode reports whether the message was a letter.
func (l *letter) decode(message []byte) bool {
	var c pack.Coder
	c.Read(message)
	l.packHeader(&c)
	for l.entities = l.entities[:0]; c.More(); {
		var e game.Entity
		e.Pack(&c)
		l.entities = append(l.entities, e)
	}
	return c.Done()
}
