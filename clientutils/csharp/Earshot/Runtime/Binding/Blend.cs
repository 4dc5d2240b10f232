using System;
using System.Numerics;

namespace Earshot
{
    /// <summary>
    /// Blends smooth fields. The server rewinds by the same rule, so each operation is cast: Mono
    /// would otherwise keep floats at double precision.
    /// </summary>
    internal static class Blend
    {
        public static float Float(float a, float b, float t) => (float)(a + (float)((float)(b - a) * t));

        public static float Angle(float a, float b, float t)
        {
            double turn = Wrap((double)b - a);
            return turn == 0 ? a : (float)Wrap(a + (turn * t));
        }

        public static Quaternion Rotation(Quaternion a, Quaternion b, float t)
        {
            if (a == b) return a;
            if (Dot(a, b) < 0) b = new Quaternion(-b.X, -b.Y, -b.Z, -b.W);
            var q = new Quaternion(Float(a.X, b.X, t), Float(a.Y, b.Y, t), Float(a.Z, b.Z, t), Float(a.W, b.W, t));
            float length = (float)Math.Sqrt(Dot(q, q));
            return length == 0 ? a : new Quaternion(q.X / length, q.Y / length, q.Z / length, q.W / length);
        }

        private static double Wrap(double radians) => Math.Abs(radians) <= Math.PI ? radians : Math.IEEERemainder(radians, 2 * Math.PI);

        private static float Dot(Quaternion a, Quaternion b) =>
            (float)((float)((float)((float)(a.X * b.X) + (float)(a.Y * b.Y)) + (float)(a.Z * b.Z)) + (float)(a.W * b.W));
    }
}
