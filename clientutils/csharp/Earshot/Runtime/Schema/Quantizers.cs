using System;
using System.Numerics;

namespace Earshot
{
    /// <summary>The codes of a Float.</summary>
    internal readonly struct FloatRange
    {
        private readonly double first, step;

        private FloatRange(double lo, double hi, double step, double first, uint max) =>
            (Lo, Hi, this.step, this.first, Max) = (lo, hi, step, first, max);

        public double Lo { get; }

        public double Hi { get; }

        public uint Max { get; }

        /// <summary>Returns null for parameters that break the format's rules.</summary>
        public static FloatRange? Create(double lo, double hi, double step)
        {
            const double Finite = float.MaxValue;
            if (!(step >= float.Epsilon && step <= Finite && lo <= hi && lo >= -Finite && hi <= Finite)) return null;
            double first = Round(lo / step), last = Round(hi / step), furthest = Math.Max(-first, last);
            if (last - first > uint.MaxValue || furthest > 1L << 48 || furthest * step > Finite * (1 + (1.0 / (1 << 30)))) return null;
            return new FloatRange(lo, hi, step, first, (uint)(last - first));
        }

        public float Decode(uint code) => (float)((code + first) * step);

        /// <summary>The code nearest a value that is not NaN.</summary>
        public uint Encode(float value)
        {
            uint code = (uint)Math.Clamp((value * (1 / step)) - first + 0.5, 0, Max);
            if (Decode(code) == value) return code;
            // Where steps are as fine as floats, the nearest code may round away from a value that its neighbour gives.
            if (code > 0 && Decode(code - 1) == value) return code - 1;
            return code < Max && Decode(code + 1) == value ? code + 1 : code;
        }

        /// <summary>Whether a value is within half a step of the range.</summary>
        public bool Contains(float value) =>
            value >= Math.Min((float)Math.Max(Lo - (step / 2), -float.MaxValue), Decode(0)) &&
            value <= Math.Max((float)Math.Min(Hi + (step / 2), float.MaxValue), Decode(Max));

        /// <summary>Rounds halves away from zero. Math.Round adds a half first, which is not exact.</summary>
        private static double Round(double value)
        {
            double whole = Math.Truncate(value);
            return Math.Abs(value - whole) >= 0.5 ? whole + Math.Sign(value) : whole;
        }
    }

    /// <summary>The codes of angles and rotations, whose greatest is 2^n − 1.</summary>
    internal static class Directions
    {
        private const double Sqrt2 = 1.4142135623730951;

        public static float DecodeAngle(uint code, uint max) =>
            (float)((code > max / 2 ? code - (max + 1.0) : code) * (2 * Math.PI / (max + 1.0)));

        public static uint EncodeAngle(float radians, uint max)
        {
            double code = (radians * ((max + 1.0) * (0.5 / Math.PI))) + 0.5;
            return Math.Abs(code) < 1L << 62 ? (uint)((long)Math.Floor(code) & max) : 0;
        }

        public static Quaternion DecodeRotation(ReadOnlySpan<uint> codes, uint max)
        {
            double zero = max / 2, square = 0, scale = 1;
            int dropped = (int)codes[0];
            Span<double> c = stackalloc double[4];
            for (int i = 0, next = 1; i < 4; i++)
            {
                c[i] = i == dropped ? 0 : (Math.Min(codes[next++], 2 * zero) - zero) / (zero * Sqrt2);
                square += c[i] * c[i];
            }
            if (square <= 1) c[dropped] = Math.Sqrt(1 - square);
            else scale = 1 / Math.Sqrt(square);
            return new Quaternion((float)(c[0] * scale), (float)(c[1] * scale), (float)(c[2] * scale), (float)(c[3] * scale));
        }

        /// <summary>Encodes a finite quaternion of any length.</summary>
        public static void EncodeRotation(Quaternion q, uint max, Span<uint> codes)
        {
            if (q == default) q = Quaternion.Identity;
            Span<double> c = stackalloc double[] { q.X, q.Y, q.Z, q.W };
            double zero = max / 2, square = 0;
            int dropped = 0;
            for (int i = 0; i < 4; i++)
            {
                square += c[i] * c[i];
                if (Math.Abs(c[i]) > Math.Abs(c[dropped])) dropped = i;
            }
            double scale = Math.Sign(c[dropped]) * (zero * Sqrt2 / Math.Sqrt(square));
            codes[0] = (uint)dropped;
            for (int i = 0, next = 1; i < 4; i++)
            {
                if (i != dropped) codes[next++] = (uint)((c[i] * scale) + zero + 0.5);
            }
        }
    }
}
