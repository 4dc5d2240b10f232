using Earshot;

namespace Outpost;

/// <summary>The step of examples/outpost/game/step.go, for a player on foot.</summary>
internal sealed class Rules(Game game)
{
    public const int Wood = 0, Stone = 1, Arrows = 2;

    private const float Edge = 64, WalkSpeed = 0.25f, ArrowSpeed = 1.25f;
    private const int ReloadTicks = 10;

    public static int Carried(Player player, int item) => player.Bag.GetValueOrDefault(item).Count;

    public static float Length(float x, float z) => MathF.Sqrt((float)(x * x) + (float)(z * z));

    public static void Fly(ref Arrow arrow) => (arrow.X, arrow.Z) = (arrow.X + arrow.Vx, arrow.Z + arrow.Vz);

    public void Step(Scene scene, Controls controls)
    {
        if (!scene.TryGet(game.Player, scene.Followed, out Player me) || !me.Cart.IsNone) return;
        me.Reload = Math.Max(0, me.Reload - 1);
        (float dx, float dz) = Scaled(controls.MoveX, controls.MoveZ, WalkSpeed);
        (me.X, me.Z) = (Math.Clamp(me.X + dx, -Edge, Edge), Math.Clamp(me.Z + dz, -Edge, Edge));
        if (controls.Recall)
        {
            (me.X, me.Z) = (0, 0);
            scene.Teleport(scene.Followed);
        }
        if (controls.Shoot && me.Reload == 0 && Carried(me, Arrows) > 0)
        {
            // Collections are shared and never change, so a step replaces one.
            me.Bag = new Dictionary<int, PlayerBag>(me.Bag) { [Arrows] = new() { Count = Carried(me, Arrows) - 1 } };
            me.Reload = ReloadTicks;
            (float vx, float vz) = Scaled(controls.AimX, controls.AimZ, ArrowSpeed);
            scene.Spawn(game.Arrow, new Arrow { X = me.X, Z = me.Z, Vx = vx, Vz = vz });
        }
        scene.Set(game.Player, scene.Followed, me);
    }

    private static (float X, float Z) Scaled(float x, float z, float speed)
    {
        speed /= Math.Max(1, Length(x, z));
        return ((float)(x * speed), (float)(z * speed));
    }
}
