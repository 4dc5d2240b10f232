package movement

import (
	"bytes"
	"math"
	"strings"
)

// Facing is a direction, in degrees.
type Facing struct{ Yaw, Pitch float64 }

// FacingAt is [Track.At] for the direction, which turns the short way round.
func (t *Track) FacingAt(at float64) Facing {
	a, b, f := t.around(at)
	turn := func(from, to float64) float64 { return from + float64(f*math.Remainder(to-from, 360)) }
	return Facing{turn(a.Yaw, b.Yaw), turn(a.Pitch, b.Pitch)}
}

var angleRoles = [...]role{roleYaw, rolePitch}

func (r role) isAngle() bool { return r == roleYaw || r == rolePitch }

// degreesPer gives the units that an angle's column may name.
var degreesPer = map[string]float64{
	"deg": 1, "degs": 1, "degree": 1, "degrees": 1,
	"rad": 180 / math.Pi, "rads": 180 / math.Pi, "radian": 180 / math.Pi, "radians": 180 / math.Pi,
}

func angleNames(angle string, others ...string) []string {
	names := []string{angle}
	for _, word := range strings.Fields("view look aim rot rotation angle") {
		names = append(names, word+angle, angle+word)
	}
	return append(names, others...)
}

func trimDegreeSign(cell []byte) []byte {
	if cell, ok := bytes.CutSuffix(cell, []byte("°")); ok {
		return bytes.TrimSpace(cell)
	}
	return cell
}

// finishAngles turns the angles into degrees.
func (p *parser) finishAngles() error {
	if !p.filled[roleYaw] && !p.filled[rolePitch] {
		return lineError(p.line, "no yaw or pitch column with values among %s", p.shownNames())
	}
	var widest float64 // of the angles with no unit
	for _, r := range angleRoles {
		if !p.filled[r] {
			p.note("there is no %v column with values, so only one angle is replicated", r)
		}
		for s := range p.samples() {
			if angle := s.number(r); p.degreesPer[r] != 0 {
				*angle *= p.degreesPer[r]
			} else {
				widest = max(widest, math.Abs(*angle))
			}
		}
	}
	if widest > 0 && widest < 2*math.Pi+0.01 {
		p.note("no angle is beyond %.3g, but they are read as degrees; name the columns yaw_rad and pitch_rad if they are radians", widest)
	}
	p.log.HasYaw, p.log.HasPitch = p.filled[roleYaw], p.filled[rolePitch]
	return nil
}
