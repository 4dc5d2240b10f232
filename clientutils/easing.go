package clientutils

// Easing shapes an ease. It maps the share of the time that has passed, 0 to 1,
// to the share of the distance covered.
type Easing func(t float32) float32

// Linear is the [Easing] with constant speed.
func Linear(t float32) float32 { return t }

// Smoothstep is the [Easing] that starts and ends at rest, along a cubic.
func Smoothstep(t float32) float32 { return t * t * (3 - float32(2*t)) }

// EaseInQuad is the [Easing] that starts at rest and speeds up steadily.
func EaseInQuad(t float32) float32 { return t * t }

// EaseInCubic is the [Easing] that starts at rest and covers most ground late.
func EaseInCubic(t float32) float32 { return t * t * t }

// EaseOutCubic is the [Easing] that covers most ground early and ends at rest.
func EaseOutCubic(t float32) float32 { return 1 - float32(EaseInCubic(1-t)) }

// EaseInOutQuad is the [Easing] that speeds up steadily and then slows likewise.
func EaseInOutQuad(t float32) float32 {
	if t < 0.5 {
		return 2 * t * t
	}
	return 1 - float32(2*(1-t)*(1-t))
}
