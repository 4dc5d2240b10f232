package game

import "github.com/earshot-go/earshot/replicate"

// The budgets that a client may ask for, in bits a second.
const (
	MinBudget     = 6_000
	DefaultBudget = 80_000
	MaxBudget     = 128_000
)

const (
	// MinToken is the fewest bytes in a visitor's token: 128 bits, in base 32.
	MinToken = 26
	// WatchPrefix goes before the token of the connection that feeds a page's instruments.
	WatchPrefix = "watch:"
	// TakenOver is the text of the kick after which a page must not reconnect, or two
	// pages would fight over a seat for ever.
	TakenOver = "another page has taken this seat"
)

// Settings is the message that a client sends on joining, and after each change.
type Settings struct {
	Name   string
	Budget int
	Truth  bool // shows the page's instruments the world round its player
}

func defineSettings(s *replicate.Schema) *replicate.Message[Settings] {
	return replicate.DefineMessage(s, "settings",
		name(func(s *Settings) *string { return &s.Name }).Clamp(),
		replicate.Int("budget", func(s *Settings) *int { return &s.Budget }, MinBudget, MaxBudget).Clamp(),
		replicate.Bool("truth", func(s *Settings) *bool { return &s.Truth }))
}

// Report is the event that tells a page's instruments how its player's stream is going.
type Report struct {
	Millis    int64   `json:"millis"` // the server's clock
	Bits      Bits    `json:"bits"`
	Budget    int     `json:"budget"`
	RoundTrip int64   `json:"roundTrip"` // milliseconds
	Loss      float64 `json:"loss"`
	Waiting   int     `json:"waiting"`
	Entities  int     `json:"entities"`
}

// Bits counts what a connection has been sent, and the parts that three kinds took.
type Bits struct {
	Total   uint64 `json:"total"`
	Players uint64 `json:"players"`
	Moths   uint64 `json:"moths"`
	Props   uint64 `json:"props"`
}

func defineReports(s *replicate.Schema) *replicate.Event[Report] {
	return replicate.DefineEvent(s, "report", replicate.Unreliable,
		replicate.Int64("millis", func(r *Report) *int64 { return &r.Millis }),
		replicate.Struct("bits", func(r *Report) *Bits { return &r.Bits },
			replicate.Int64("total", func(b *Bits) *uint64 { return &b.Total }),
			replicate.Int64("players", func(b *Bits) *uint64 { return &b.Players }),
			replicate.Int64("moths", func(b *Bits) *uint64 { return &b.Moths }),
			replicate.Int64("props", func(b *Bits) *uint64 { return &b.Props })),
		replicate.Int("budget", func(r *Report) *int { return &r.Budget }, MinBudget, MaxBudget),
		replicate.Int64("roundTrip", func(r *Report) *int64 { return &r.RoundTrip }),
		replicate.Float64("loss", func(r *Report) *float64 { return &r.Loss }),
		replicate.Int("waiting", func(r *Report) *int { return &r.Waiting }, 0, replicate.MaxEntities),
		replicate.Int("entities", func(r *Report) *int { return &r.Entities }, 0, replicate.MaxEntities))
}
