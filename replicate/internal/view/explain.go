package view

import (
	"github.com/earshot-go/earshot/replicate/internal/batch"
	"github.com/earshot-go/earshot/replicate/internal/conn"
	"github.com/earshot-go/earshot/replicate/internal/schema"
)

// These say what a view has decided, for scenario files and other tests.

// Choice is one entity's part of a batch.
type Choice struct {
	Key    schema.Key
	Form   string // "difference", "whole" or "leaves"
	Copies int    // of the same news already in flight
	Resent bool   // the last packet to mention it was lost
}

// Choices lists a batch that has been sent, before Finish.
func (v *View) Choices(s *Scratch) (choices []Choice) {
	st := v.ledger.stream
	for _, u := range s.Batch.Updates {
		for _, n := range v.ledger.entries[u.Entry:][:u.Count+u.Skipped] {
			if u.Form == batch.Run && n.path == pathIdle {
				continue
			}
			_, r, _ := v.ledger.lookUp(n.key())
			previous := st.ByAge(r.Sent).NewestFrom(1)
			lost := previous < conn.NoAge && !st.ByAge(st.Arrived()|st.Flying()).Has(previous)
			form := [...]string{"difference", "difference", "difference", "difference", "deferred", "whole", "leaves"}[u.Form]
			choices = append(choices, Choice{n.key(), form, int(u.Copies), lost})
		}
	}
	return choices
}

// FastPaths returns how many entries are idle, and for how many ages differences are cached.
func (v *View) FastPaths() (idle, cached int) {
	for _, n := range v.ledger.entries {
		if n.path == pathIdle {
			idle++
		}
	}
	return idle, v.shared.cache.Len()
}

// Mentioned reports whether the last packet named an entity in any way.
func (v *View) Mentioned(key schema.Key) bool {
	_, r, _ := v.ledger.lookUp(key)
	return r.Sent.Has(v.ledger.stream.Last())
}
