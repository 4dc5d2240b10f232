package server

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/examples/arena/client"
	"github.com/earshot-go/earshot/examples/arena/game"
	"github.com/earshot-go/earshot/replicate"
)

const second = game.TickRate

func TestBotsFightInAForestOfTwoThousand(t *testing.T) {
	r := newRig(t, Config{Bots: game.Seats})
	r.run(60 * second)
	assert.Equal(t, 2000+2*game.Seats, r.net.Stats().Entities)
	assert.True(t, slices.ContainsFunc(r.avatars[:], func(a *avatar) bool { return a.standing.Score >= killPoints }))
}

func TestGentleBotsSparePeople(t *testing.T) {
	for _, gentle := range []bool{false, true} {
		r := newRig(t, Config{Bots: game.Seats, Gentle: gentle})
		p := r.connect("")
		r.place(p, 0, 0)
		wounded := false
		for range 20 * second {
			r.run(1)
			wounded = wounded || r.body(p).Health < game.MaxHealth
		}
		assert.Equal(t, !gentle, wounded)
	}
}

func TestShotsAreJudgedByWhatTheShooterDrew(t *testing.T) {
	// duel has the hunter fire at a quarry that runs to and fro.
	duel := func(aim func(drawn game.Figure, truth game.Player) (x, z float32)) (hits, shots int) {
		r, hunter, quarry := newDuel(t)
		r.worsen(hunter)
		r.run(2 * second)
		hunter.steer = func() {
			drawn, _ := hunter.figure(quarry.seat)
			hunter.controls.AimX, hunter.controls.AimZ = aim(drawn, r.body(quarry).Player)
		}
		quarry.controls.DZ, hunter.controls.Fire = 1, true
		for tick := range 42 * second {
			if a := r.body(quarry); a.Z*quarry.controls.DZ > 10 {
				quarry.controls.DZ *= -1
			}
			r.body(quarry).Health, hunter.controls.Fire = game.MaxHealth, tick < 40*second
			r.run(1)
		}
		return hunter.count(client.HitEffect), hunter.count(client.ShotEffect)
	}
	hits, shots := duel(func(drawn game.Figure, _ game.Player) (x, z float32) { return drawn.X, drawn.Z })
	require.Greater(t, shots, 100)
	assert.Equal(t, shots, hits, "aimed at the drawn quarry")
	hits, shots = duel(func(_ game.Figure, truth game.Player) (x, z float32) { return truth.X, truth.Z })
	require.Greater(t, shots, 100)
	assert.Less(t, hits, shots/4, "aimed at where it really is, which is on the screen only as it turns")
}

func TestAKillScoresAndTheVictimRespawns(t *testing.T) {
	r, hunter, quarry := newDuel(t)
	r.run(second)
	hunter.controls = client.Controls{AimX: 5, Fire: true}
	r.run(3 * second / 2)
	hunter.controls.Fire = false
	assert.Equal(t, game.MaxHealth/game.Damage, hunter.count(client.HitEffect))
	assert.Zero(t, quarry.count(client.HitEffect))
	assert.Contains(t, quarry.effects, client.Effect{Kind: client.KillEffect, Seat: hunter.seat, Victim: quarry.seat})
	assert.Contains(t, quarry.scene.Standings, game.Standing{Seat: hunter.seat, Name: "Player 1", Score: killPoints})
	assert.Equal(t, game.Down, quarry.scene.Me.State)

	r.run(respawnTicks)
	assert.Equal(t, hunter.count(client.ShotEffect), quarry.count(client.ShotEffect))
	assert.Equal(t, game.Playing, quarry.scene.Me.State)
	assert.Equal(t, game.MaxHealth, quarry.scene.Me.Health)
	assert.True(t, quarry.scene.Me.Shielded)
}

func TestTheKillCamReplaysTheFall(t *testing.T) {
	r, hunter, quarry := newDuel(t)
	r.worsen(quarry)
	r.run(3 * second)
	hunter.controls = client.Controls{AimX: 5, Fire: true}
	var states []game.State
	var effects []client.Effect
	quarry.steer = func() {
		replay := quarry.scene.Replay
		if replay == nil {
			return
		}
		require.Equal(t, hunter.seat, replay.Killer)
		require.NotEmpty(t, replay.Sprites)
		hunter.controls.Fire, effects = false, append(effects, replay.Effects...)
		states = append(states, replay.Figures[slices.IndexFunc(replay.Figures, func(f game.Figure) bool { return f.Seat == quarry.seat })].State)
	}
	r.run(2*second + 2*respawnTicks)

	assert.Equal(t, []game.State{game.Playing, game.Down}, slices.Compact(states))
	assert.Equal(t, client.ShotEffect, effects[0].Kind)
	assert.Contains(t, effects, client.Effect{Kind: client.KillEffect, Seat: hunter.seat, Victim: quarry.seat})
	assert.Equal(t, 1, quarry.count(client.KillEffect), "the live game hears of it once")
	assert.Nil(t, quarry.scene.Replay)
	assert.Nil(t, hunter.scene.Replay)
}

func TestWhatSavesATarget(t *testing.T) {
	for name, protect := range map[string]func(r *rig, quarry *person) *person{
		"nothing":  func(_ *rig, quarry *person) *person { return quarry },
		"a shield": func(r *rig, quarry *person) *person { r.body(quarry).Shielded = true; return quarry },
		"absence":  func(r *rig, quarry *person) *person { r.setPresent(quarry.viewer, false); return quarry },
		"distance": func(r *rig, quarry *person) *person { r.solids = nil; r.place(quarry, game.Range-3, 0); return quarry },
		"a rock": func(r *rig, quarry *person) *person {
			r.solids = append(r.solids, game.Prop{Radius: 1, Look: game.Rock})
			return quarry
		},
		"the same party": func(r *rig, quarry *person) (friend *person) {
			for range game.Parties - 1 {
				friend = r.connect("")
			}
			r.place(quarry, 0, 9)
			r.place(friend, 5, 0)
			return friend
		},
	} {
		t.Run(name, func(t *testing.T) {
			r, hunter, quarry := newDuel(t)
			target := protect(r, quarry)
			r.run(second)
			hunter.controls = client.Controls{AimX: 5, Fire: true}
			r.run(second / 2)
			require.Less(t, r.body(hunter).Ammo, game.Magazine)
			assert.Equal(t, name == "nothing", r.body(target).Health < game.MaxHealth)
		})
	}
}

func TestAShieldEndsByItself(t *testing.T) {
	r := newRig(t, Config{})
	idle, mute := r.connect(""), r.connect("")
	mute.stalled = true
	r.run(game.ShieldTicks)
	require.True(t, idle.scene.Me.Shielded)
	require.True(t, r.body(mute).Shielded)
	r.run(second)
	assert.False(t, idle.scene.Me.Shielded)
	assert.False(t, r.body(mute).Shielded, "though its client sends no input")
}

func TestAShotMothPopsAndIsReplaced(t *testing.T) {
	r := newRig(t, Config{})
	p := r.connect("")
	r.place(p, 0, 0)
	r.run(10 * second)
	require.Zero(t, p.count(client.PopEffect), "moths that fly out of view do not pop")
	p.steer = func() {
		moth := p.scene.Sprites[len(p.scene.Sprites)-1]
		p.controls = client.Controls{AimX: float32(moth[1]) / 100, AimZ: float32(moth[2]) / 100, Fire: true}
	}
	r.run(10 * second)
	p.steer, p.controls = nil, client.Controls{}
	r.run(second)
	assert.Positive(t, p.count(client.PopEffect))
	assert.Equal(t, p.count(client.PopEffect)*mothPoints, r.body(p).standing.Score)
	assert.Equal(t, 2002, r.net.Stats().Entities)
}

func TestABerryHealsOnlyTheWounded(t *testing.T) {
	r := newRig(t, Config{})
	p := r.connect("")
	berry := r.props[slices.IndexFunc(r.props, func(p prop) bool { return p.Look == game.Berry })]
	r.place(p, berry.X, berry.Z)
	r.run(1)
	require.True(t, r.net.Alive(berry.key))
	r.body(p).Health = 10
	r.run(1)
	assert.Equal(t, 10+berryHealth, r.body(p).Health)
	assert.False(t, r.net.Alive(berry.key))
}

func TestPredictionIsExactAmongTheTrees(t *testing.T) {
	r := newRig(t, Config{})
	p := r.connect("")
	r.worsen(p)
	r.run(2 * second)
	rng, touches := rand.New(rand.NewPCG(1, 2)), 0
	for tick := range 60 * second {
		if tick%(2*second) == 0 {
			p.controls = client.Controls{DX: float32(rng.IntN(3) - 1), DZ: float32(rng.IntN(3) - 1), Fire: rng.IntN(2) == 0}
		}
		r.run(1)
		a := r.body(p)
		if slices.ContainsFunc(r.solids, func(s game.Prop) bool { return game.Length(a.X-s.X, a.Z-s.Z) < s.Radius+game.PlayerRadius+0.02 }) {
			touches++
		}
	}
	require.Greater(t, touches, 10)
	assert.Zero(t, p.scene.Corrections)
}

func TestThePlayerGlidesBetweenTicks(t *testing.T) {
	r, p, _ := newDuel(t)
	r.worsen(p)
	r.run(second)
	p.controls.DZ = 1
	r.run(second / 6)
	last := p.scene.Me.Z - game.Stride/2
	p.steer = func() {
		assert.InDelta(t, game.Stride/2, p.scene.Me.Z-last, 0.02, "in each of a tick's two frames")
		last = p.scene.Me.Z
	}
	r.run(second)
}

func TestAmmoIsPrivateAndHealthIsForTheParty(t *testing.T) {
	r := newRig(t, Config{Bots: game.Seats, Gentle: true})
	v, err := r.net.AddViewer(replicate.ViewerConfig{})
	require.NoError(t, err)
	r.join("cheat", connection{viewer: v})
	g := r.guestOf(v)
	// A bare replica shows all that a cheat could read from the packets.
	replica, err := replicate.NewReplica(r.Schema.Schema, replicate.ReplicaConfig{})
	require.NoError(t, err)
	var rivals, farFriends int
	for range 10 * second {
		r.run(1)
		packet, err := v.AppendPacket(nil)
		require.NoError(t, err)
		if len(packet) > 0 {
			require.NoError(t, replica.Apply(packet))
			require.NoError(t, v.Receive(replica.AppendAck(nil)))
		}
		for key, p := range r.Players.All(replica) {
			switch sighting, _ := replica.Sighting(key); {
			case p.Seat == g.seat:
				require.Equal(t, game.Magazine, p.Ammo)
			case game.PartyOf(p.Seat) != game.PartyOf(g.seat):
				require.Zero(t, p.Ammo+p.Cooldown+p.Health)
				rivals++
			case !sighting.Reason.IsNear() && p.State == game.Playing:
				require.Zero(t, p.Ammo+p.Cooldown)
				require.Positive(t, p.Health)
				farFriends++
			}
		}
	}
	assert.Positive(t, rivals)
	assert.Positive(t, farFriends)
}

func TestTheLeastBudgetIsKeptAndPlayable(t *testing.T) {
	r := newRig(t, Config{Bots: game.Seats, Gentle: true})
	p := r.connect("")
	p.Configure(game.Settings{Budget: game.MinBudget})
	r.worsen(p)
	r.run(2 * second)
	require.Equal(t, game.MinBudget, r.guests[p.seat].settings.Budget)
	before := p.viewer.Stats().Bits
	r.run(30 * second)
	assert.LessOrEqual(t, p.viewer.Stats().Bits-before, uint64(30*game.MinBudget))
	assert.Positive(t, p.viewer.Stats().Waiting)
	require.NotNil(t, p.scene.Me)
	assert.Len(t, p.scene.Party, game.Seats/game.Parties)
	assert.Len(t, p.scene.Standings, game.Seats)
	assert.Empty(t, p.scene.Crowds)

	p.Configure(game.Settings{Budget: crowdBudget})
	r.run(3 * second)
	assert.NotEmpty(t, p.scene.Crowds)
	p.Configure(game.Settings{Budget: game.MinBudget})
	r.run(3 * second)
	assert.Empty(t, p.scene.Crowds, "old crowds do not linger")
}

func TestOnTheLeastBudgetWhatIsNearAndSolidComesFirst(t *testing.T) {
	r := newRig(t, Config{Bots: game.Seats, Gentle: true, Seed: 1})
	p := r.connect("")
	p.Configure(game.Settings{Budget: game.MinBudget})
	r.run(5 * second)
	packets := p.viewer.Stats().Packets
	before, near, missing := r.report(r.guests[p.seat]).Bits, 0, 0
	for _, leg := range []client.Controls{{DX: 1}, {DZ: 1}, {DX: -1}, {DX: -1, DZ: -1}, {DZ: -1}, {DX: 1}} {
		p.controls = leg
		for range 6 * second {
			r.run(1)
			for _, solid := range r.solids {
				if game.Length(solid.X-p.scene.Me.X, solid.Z-p.scene.Me.Z) < 20 {
					near++
					if !slices.Contains(p.scene.Sprites, solid.Sprite()) {
						missing++
					}
				}
			}
		}
	}
	require.Greater(t, near, 1000)
	assert.Zero(t, missing, "of %d", near)
	after := r.report(r.guests[p.seat]).Bits
	entities := after.Players + after.Moths + after.Props - before.Players - before.Moths - before.Props
	carried := after.Total - before.Total - 8*overhead*(p.viewer.Stats().Packets-packets)
	assert.Greater(t, entities, carried/2, "of what is left after the carrier's headers")
}
