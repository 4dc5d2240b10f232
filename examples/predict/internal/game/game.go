// Package game is what the three prediction programs share: the rule that both
// ends run, and a server behind a simulated network.
package game

import "time"

// Both ends simulate in steps, and the program runs in shorter frames.
const (
	StepTime  = 50 * time.Millisecond
	FrameTime = 10 * time.Millisecond
)

// Body is the state of the player.
type Body struct{ X float32 }

// Move is one input.
type Move struct{ DX float32 }

// Step is the rule that client and server both run.
func Step(body *Body, move Move) { body.X += move.DX / 2 }

// Blend returns the body that is the share t of the way from a to b.
func Blend(a, b Body, t float32) Body { return Body{X: a.X + (b.X-a.X)*t} }
