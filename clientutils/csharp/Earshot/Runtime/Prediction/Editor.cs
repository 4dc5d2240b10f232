using System;
using System.Numerics;

namespace Earshot
{
    /// <summary>What prediction does to structs of one kind, without knowing their fields.</summary>
    internal sealed class Editor<T> where T : struct, IRecord
    {
        private readonly Kind<T> kind;
        private readonly Encoder encoder = new();
        private readonly Value other = new();
        private readonly Blender blender = new();
        private readonly RefVisitor refs = new();

        public Editor(Kind<T> kind) => this.kind = kind;

        private Binding Binding => kind.Binding!;

        /// <summary>Rounds a value as the server does, unless it is out of range.</summary>
        public bool TryRound(ref T value) => kind.Binding != null && encoder.TryEncode(Binding, ref value, EncoderMode.Round);

        /// <summary>Whether the smooth fields that a shape shows are within a step of each other.</summary>
        public bool Close(T a, T b, Shape shape)
        {
            if (!TryRound(ref a)) return false;
            other.CopyFrom(encoder.Value);
            if (!TryRound(ref b)) return false;
            foreach (ref readonly Lane lane in Binding.Record.Lanes.AsSpan())
            {
                if (lane.Smooth && shape.Has(lane.Need) && Math.Abs(lane.Distance(other.State[lane.Word], encoder.Value.State[lane.Word])) > 1) return false;
            }
            return true;
        }

        /// <summary>Blends from the live side, so that fields that do not blend are up to date.</summary>
        public T Towards(T past, T live, float t)
        {
            if (t < 1) blender.Run(Binding, ref live, ref past, 1 - Math.Max(t, 0));
            return live;
        }

        public T Filter(T value, RefFilter filter)
        {
            if (Binding.Record.Refs.Length == 0) return value;
            refs.Filter = filter;
            refs.Visit(Binding, ref value);
            return value;
        }

        private sealed class RefVisitor : Fields
        {
            public RefFilter Filter { get; set; }

            private protected override void OnRef(Field field, ref EntityKey value) => value = Filter.Apply(value);
        }

        /// <summary>Visits one struct to note its smooth fields, and then another to move them.</summary>
        private sealed class Blender : Fields
        {
            private readonly Buffer<Quaternion> targets = new();
            /// <summary>The next target to use, or -1 while they are being noted.</summary>
            private int next;
            private float share;

            public void Run(Binding binding, ref T from, ref T to, float t)
            {
                targets.Clear();
                next = -1;
                Visit(binding, ref to);
                (next, share) = (0, t);
                Visit(binding, ref from);
            }

            private protected override void OnFloat(Field field, ref float value)
            {
                if (Moves(field, new Quaternion(value, 0, 0, 0))) value = Blend.Float(value, targets[next++].X, share);
            }

            private protected override void OnAngle(Field field, ref float value)
            {
                if (Moves(field, new Quaternion(value, 0, 0, 0))) value = Blend.Angle(value, targets[next++].X, share);
            }

            private protected override void OnRotation(Field field, ref Quaternion value)
            {
                if (Moves(field, value)) value = Blend.Rotation(value, targets[next++], share);
            }

            private bool Moves(Field field, Quaternion value)
            {
                if (field.Smooth && next < 0) targets.Add(value);
                return field.Smooth && next >= 0;
            }
        }
    }
}
