package conn

import "time"

// Clock turns the times that a game gives into one that never goes back. It stands
// still through a small step backwards, and carries on from there after one of over
// a second. A step forwards counts as at most an hour.
type Clock struct {
	now   time.Duration // since the first time given
	given time.Duration // the same moment, as the game gave it
	begun bool
}

// Now returns the time since the first that was given.
func (c *Clock) Now() time.Duration { return c.now }

// AdvanceTo takes the game's time.
func (c *Clock) AdvanceTo(given time.Duration) {
	switch step := given - c.given; {
	case !c.begun, given < c.given && uint64(-step) > uint64(time.Second):
		c.given, c.begun = given, true
	case given > c.given:
		c.given, c.now = given, c.now+time.Duration(min(uint64(step), uint64(time.Hour)))
	}
}

// At converts a time of the game's without moving the clock. It is held within a
// minute of the last one given.
func (c *Clock) At(given time.Duration) time.Duration {
	if given < c.given {
		return c.now - time.Duration(min(uint64(c.given-given), uint64(time.Minute)))
	}
	return c.now + time.Duration(min(uint64(given-c.given), uint64(time.Minute)))
}
