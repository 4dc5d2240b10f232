package replicate

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/earshot-go/earshot/replicate/internal/compose"
	"github.com/earshot-go/earshot/replicate/internal/message"
	"github.com/earshot-go/earshot/replicate/internal/schema"
)

// wireCatalog returns the catalog as a server sends it, and settles cfg.Format.
func wireCatalog(own *schema.Catalog, cfg *Config) (*schema.Catalog, error) {
	if cfg.Format == 0 {
		cfg.Format = 1
		if own.BeyondFormat1() != "" {
			cfg.Format = 2
		}
	}
	c := *own
	c.Kinds = slices.Clone(c.Kinds)
	for i, l := range c.Kinds {
		if cfg.Format == 2 && compose.KindRoom(&c, l, 2) > cfg.packetBits() {
			c.Kinds[i] = l.Spilled()
		}
	}
	return &c, checkFormat(&c, cfg)
}

// checkFormat refuses a format or a packet limit that cannot carry a catalog.
func checkFormat(c *schema.Catalog, cfg *Config) error {
	if err := within("Format", cfg.Format, 1, 2); err != nil {
		return err
	}
	if what := c.BeyondFormat1(); cfg.Format == 1 && what != "" {
		return fmt.Errorf("%w: format 1 cannot carry %s", ErrSchema, what)
	}
	err := cfg.checkFits(compose.MinRoom(c, cfg.Format))
	if c.Input != nil {
		err = cmp.Or(err, cfg.checkFits(compose.AckRoom(c.Input, cfg.Format), "an input"))
	}
	return err
}

// enableFormat2 prepares what viewers in format 2 share, before the first.
func (s *Server) enableFormat2() (err error) {
	if s.shared.Sessions == nil {
		s.shared.Sessions, err = message.NewConfig(s.catalog, s.cfg.EventLimit, s.cfg.MessageRate, s.cfg.TickRate)
	}
	if err == nil {
		s.world.Retain(s.cfg.longHistory(), s.cfg.ticks(keepDead))
	}
	return err
}

// keepDead is for how long a despawned entity's last state can still be sent.
const keepDead = 5 * time.Second
