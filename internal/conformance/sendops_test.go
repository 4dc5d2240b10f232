package conformance

import (
	"github.com/earshot-go/earshot/delta"
	"github.com/earshot-go/earshot/priority"
	"github.com/earshot-go/earshot/rest"
	"github.com/earshot-go/earshot/subscription"
	"github.com/earshot-go/earshot/told"
)

func subscriptionOps(setup line) ops {
	// The traces write no limit as null. Earshot writes it as zero, and so has
	// no graph that refuses every link; no trace asks for one.
	var cfg subscription.Config
	if setup.Limit != nil {
		cfg.MaxFollowed = *setup.Limit
	}
	graph := subscription.New[uint32](cfg)
	var audience subscription.Audience[uint32]
	return ops{
		"subscribe":   func(l line) any { return graph.Subscribe(l.A, l.B).Accepted() },
		"pair":        func(l line) any { return graph.Pair(l.A, l.B).Accepted() },
		"group":       func(l line) any { return graph.Group(l.A, l.B).Accepted() },
		"unsubscribe": do(func(l line) { graph.Unsubscribe(l.A, l.B) }),
		"leave_group": func(l line) any { return graph.LeaveGroup(nil, uint32(l.Key)) },
		"remove":      func(l line) any { return graph.Remove(nil, uint32(l.Key)) },
		"state": func(l line) any {
			key := uint32(l.Key)
			return object{"of": graph.AppendFollowed(nil, key), "watchers": graph.AppendWatchers(nil, key), "group": graph.AppendGroup(nil, key)}
		},
		"audience": func(l line) any {
			audience.Rebuild(graph, l.Viewer, l.Near)
			entries := mapped(audience.Entries(), func(e subscription.Entry[uint32]) list { return list{e.Key, e.Reason.String()} })
			return object{"entries": entries, "added": audience.Added()}
		},
	}
}

func priorityOps(setup line) ops {
	acc := priority.New(setup.Size)
	return ops{
		"bump": do(func(l line) {
			for _, add := range l.Adds {
				acc.Bump(uint32(add[0]), float32(add[1]))
			}
		}),
		"forget": do(func(l line) { acc.Forget(l.Index) }),
		"sent":   do(func(l line) { acc.Sent(l.Indices...) }),
		"order":  func(line) any { return acc.AppendOrder(nil) },
		"fill": func(l line) any {
			return acc.AppendFill(nil, l.Budget, func(index uint32) int { return l.Costs[index] })
		},
		"scores": func(line) any {
			scores := make([]float32, acc.Len())
			for i := range scores {
				scores[i] = acc.Score(uint32(i))
			}
			return scores
		},
	}
}

func restOps(setup line) ops {
	detector := rest.New(setup.Threshold)
	return ops{
		"observe": func(l line) any { detector.Observe(l.Index, l.Moving); return detector.AtRest(l.Index) },
		"wake":    func(l line) any { detector.Wake(l.Index); return detector.AtRest(l.Index) },
		"at_rest": func(l line) any { return detector.AtRest(l.Index) },
	}
}

func toldOps(line) ops {
	var ledger told.Ledger[uint32, int64, int64]
	return ops{
		"diff": func(l line) any {
			current := mapped(l.Current.entries, func(e [2]int64) told.Entry[int64, int64] {
				return told.Entry[int64, int64]{Key: e[0], Value: e[1]}
			})
			return mapped(ledger.AppendDiff(nil, l.Viewer, current), func(c told.Change[int64, int64]) list {
				return list{c.Key, maybe(c.Value, !c.Gone)}
			})
		},
		"forget":   do(func(l line) { ledger.Remove(l.Viewer) }),
		"holdings": func(l line) any { return ledger.CountHeld(l.Viewer) },
	}
}

func digestOps(line) ops {
	var digest delta.Digest
	return ops{
		"insert":  func(l line) any { digest.Insert(uint64(l.Key)); return decimal(digest.Sum64()) },
		"remove":  func(l line) any { digest.Remove(uint64(l.Key)); return decimal(digest.Sum64()) },
		"clear":   func(line) any { digest.Clear(); return decimal(digest.Sum64()) },
		"digest":  func(line) any { return decimal(digest.Sum64()) },
		"slotkey": func(l line) any { return decimal(uint64(delta.NewSlotKey(l.Index, l.Generation))) },
	}
}

func ackWindowOps(line) ops {
	var window delta.AckWindow
	return ops{
		"observe":  func(l line) any { return window.Observe(uint64(l.Seq)) },
		"contains": func(l line) any { return window.Contains(uint64(l.Seq)) },
		"encode": func(line) any {
			newest, mask, ok := window.Encode()
			return maybe(list{decimal(newest), decimal(mask)}, ok)
		},
		"contiguous_base": func(l line) any {
			base, ok := window.ContiguousBase(uint64(l.Seq))
			return maybe(decimal(base), ok)
		},
		"missing_since": func(l line) any { return mapped(window.AppendMissing(nil, uint64(l.Seq)), decimal) },
	}
}
