package conformance

import (
	"cmp"
	"slices"

	"github.com/earshot-go/earshot/clientutils"
	"github.com/earshot-go/earshot/history"
	"github.com/earshot-go/earshot/inputschedule"
	"github.com/earshot-go/earshot/meter"
	"github.com/earshot-go/earshot/oneshot"
)

func lerp(a, b, t float32) float32 { return a + (b-a)*t }

func scheduleOps(setup line) ops {
	schedule := inputschedule.New[int](inputschedule.Config{MaxLate: setup.MaxLate, MaxEarly: setup.MaxEarly})
	verdicts := map[inputschedule.Verdict]string{
		inputschedule.Scheduled: "scheduled", inputschedule.Late: "late",
		inputschedule.TickClosed: "tick_closed", inputschedule.TooFarAhead: "too_far_ahead",
	}
	return ops{
		"submit":      func(l line) any { return verdicts[schedule.Submit(l.Tick, l.Input, l.Current.tick)] },
		"drain_due":   func(l line) any { return schedule.AppendDue(nil, l.Current.tick) },
		"execute_due": func(l line) any { return maybe(schedule.ExecuteDue(l.Current.tick)) },
		"clear":       do(func(line) { schedule.Clear() }),
		"counters": func(line) any {
			s := schedule.Stats()
			return object{
				"accepted": s.Accepted, "late": s.Late, "closed": s.TickClosed, "ahead": s.TooFarAhead,
				"margin": maybe(s.LastMargin, s.LastMargin != 0),
			}
		},
	}
}

func oneShotOps(setup line) ops {
	type message = oneshot.Message[wide, int64]
	pending := oneshot.New[wide, int64](oneshot.Config{Retry: millis(setup.RetryMs), Attempts: setup.Attempts})
	return ops{
		"declare": func(l line) any { return pending.Declare(l.Key, int64(l.Value), millis(l.Now)) },
		"confirm": do(func(l line) { pending.Confirm(l.Key) }),
		"due": func(l line) any {
			resend, _ := pending.AppendDue(nil, nil, l.Lossy, millis(l.Now))
			slices.SortFunc(resend, func(a, b message) int { return cmp.Compare(a.Key, b.Key) })
			return mapped(resend, func(m message) list { return list{m.Key, m.Op} })
		},
	}
}

func historyOps(setup line) ops {
	buffer := history.New[uint32](history.Config{Capacity: setup.Capacity}, lerp)
	return ops{
		"record": do(func(l line) { buffer.Record(l.ID, float32(l.Value), millis(l.Time)) }),
		"remove": do(func(l line) { buffer.Remove(l.ID) }),
		"get": func(l line) any {
			clamped, strict := maybe(buffer.At(l.ID, millis(l.Time))), maybe(buffer.Within(l.ID, millis(l.Time)))
			if strict != maybe(clamped, l.Inside) {
				return object{"At": clamped, "Within": strict} // matches no answer
			}
			return clamped
		},
	}
}

func meterOps(line) ops {
	var rate meter.Rate
	return ops{
		"elapsed": do(func(l line) { rate.AdvanceTo(millis(l.Ms)) }),
		"add":     do(func(l line) { rate.Add(l.Amount) }),
		"read": func(line) any {
			return object{"per_sec": rate.PerSecond(), "mean": rate.Mean(), "lifetime": rate.LifetimePerSecond(), "total": rate.Total()}
		},
	}
}

func linkOps(setup line) ops {
	rng := clientutils.NewRand(uint64(setup.Seed))
	link := clientutils.NewLink[int](clientutils.LinkConfig{
		Latency: millis(setup.Latency), Jitter: millis(setup.Jitter), LossPercent: setup.Loss, Reorder: !setup.Ordered,
	}, rng)
	return ops{
		"send":      func(l line) any { link.Send(l.Packet, millis(l.Now)); return link.Len() },
		"drain_due": func(l line) any { return link.AppendDue(nil, millis(l.Now)) },
		"unit":      func(line) any { return rng.Unit() },
		"up_to":     func(l line) any { return rng.UpTo(l.N) },
	}
}

func predictorOps(setup line) ops {
	cfg := clientutils.PlayerConfig[float32]{Smoothing: clientutils.Smoothing{Duration: seconds(setup.Smoothing)}}
	player := clientutils.NewPredictedPlayer(float32(setup.X), cfg, func(x *float32, dx float32) { *x += dx * 0.5 }, lerp)
	return ops{
		"input":    func(l line) any { return player.Input(l.DX) },
		"advance":  func(l line) any { player.Advance(seconds(l.Dt)); return player.Render() },
		"teleport": do(func(l line) { player.Teleport(float32(l.X)) }),
		"reconcile": func(l line) any {
			c, verdict := player.Reconcile(float32(l.X), l.Ack)
			return maybe(object{"seen": c.Seen, "settled": c.Settled}, verdict.Accepted())
		},
		"state": func(line) any {
			return object{
				"render": player.Render(), "logical": player.Logical(), "authoritative": player.Authoritative(),
				"acked": player.Acked(), "unacked": player.Unacked(),
			}
		},
	}
}
