package movement

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// sameAngles all hold a yaw of 90 and a pitch of -22.5.
var sameAngles = map[string]string{
	"t,id,x,y,yaw,pitch\n0,1,0,0,90,-22.5\n":                                 "plain",
	"t id pitch x y yaw\n0 1 -22.5 0 0 90\n":                                 "spaces",
	"t;id;x;y;Yaw (°);Rotation.Pitch\n0;1;0;0;90°;-22,500\n":                 "degree signs and decimal commas",
	"t,id,x,y,heading,yaw_deg,pitch\n0,1,0,0,5,90,-22.5\n":                   "yaw before heading",
	"t,id,x,y,yaw_rad,Pitch [radians]\n0,1,0,0,1.57079633,-0.39269908\n":     "radians by name",
	"t,id,x,y,yaw,pitch\ns,,m,m,rad,deg\n0,1,0,0,1.57079633,-22.5\n":         "radians in a row of units",
	"t,id,x,y,yaw,pitch\n0,1,0,0,90,-22.5\n0,1,0.0,0.0,90.0,-22.50\n# end\n": "a repeated row",
}

func TestAnglesAreReadAsDegrees(t *testing.T) {
	for file, name := range sameAngles {
		log, err := ReadWithAngles(strings.NewReader(file))
		require.NoError(t, err, name)
		got := log.Tracks[0].Samples[0]
		assert.InDeltaSlice(t, []float64{90, -22.5}, []float64{got.Yaw, got.Pitch}, 1e-5, name)
		assert.True(t, log.HasYaw && log.HasPitch, name)
		assert.Empty(t, log.Notes, name)
	}
}

func TestOneSmallAngleIsReadWithNotes(t *testing.T) {
	log, err := ReadWithAngles(strings.NewReader("t,id,x,y,yaw,pitch\n0,1,0,0,3.14,\n"))
	require.NoError(t, err)
	assert.Equal(t, []bool{true, false}, []bool{log.HasYaw, log.HasPitch})
	assert.Equal(t, Facing{Yaw: 3.14}, log.Tracks[0].Samples[0].Facing)
	require.Len(t, log.Notes, 2)
	assert.Contains(t, log.Notes[0], "no pitch column")
	assert.Contains(t, log.Notes[1], "if they are radians")
}

func TestBadAnglesMatterOnlyWhenAskedFor(t *testing.T) {
	for file, want := range map[string]string{
		"t,id,x,y\n0,1,0,0\n":                    `line 1: no yaw or pitch column with values among "t", "id", "x", "y"`,
		"t,id,x,y,yaw\n0,1,0,0,NaN\n":            `line 2: yaw is "NaN", not a number`,
		"t,id,x,y,pitch\n0,1,0,0,5\n1,1,0,0,\n":  "line 3: pitch is empty, though other rows have one",
		"t,id,x,y,yaw,YAW\n0,1,0,0,5,6\n":        "columns 5 and 6 could both be yaw",
		"t,id,x,y,yaw\n0,1,0,0,10\n0,1,0,0,20\n": `line 3: id "1" faces another way at the same time on line 2`,
	} {
		_, err := ReadWithAngles(strings.NewReader(file))
		assert.ErrorContains(t, err, want)
		_, err = Read(strings.NewReader(file))
		assert.NoError(t, err)
	}
}

func TestATrackTurnsTheShortWayRound(t *testing.T) {
	track := Track{Samples: []Sample{{Time: 1, Facing: Facing{170, 10}}, {Time: 3, Facing: Facing{-170, 350}}}}
	for at, want := range map[float64]Facing{0: {170, 10}, 1.5: {175, 5}, 2.5: {185, -5}, 9: {-170, 350}} {
		assert.Equal(t, want, track.FacingAt(at), at)
	}
}
