using System;
using System.Collections.Generic;
using System.Collections.ObjectModel;
using System.Text;

namespace Earshot
{
    /// <summary>An element of a map: its key, and then its value's fields.</summary>
    internal struct MapEntry<TKey, TValue> : IRecord where TKey : notnull where TValue : struct, IRecord
    {
        public static readonly IReadOnlyDictionary<TKey, TValue> Empty = new ReadOnlyDictionary<TKey, TValue>(new Dictionary<TKey, TValue>());

        public TKey Key;
        public TValue Value;

        private const string KeyName = "[key]";

        /// <summary>Orders entries as the server does: strings by their bytes.</summary>
        public static int Compare(MapEntry<TKey, TValue> a, MapEntry<TKey, TValue> b) => a.Key is string first && b.Key is string second
            ? Encoding.UTF8.GetBytes(first).AsSpan().SequenceCompareTo(Encoding.UTF8.GetBytes(second))
            : Comparer<TKey>.Default.Compare(a.Key, b.Key);

        /// <summary>If a key is repeated, the last counts.</summary>
        public static Dictionary<TKey, TValue> ToDictionary(ReadOnlySpan<MapEntry<TKey, TValue>> entries)
        {
            var map = new Dictionary<TKey, TValue>(entries.Length);
            foreach (MapEntry<TKey, TValue> entry in entries) map[entry.Key] = entry.Value;
            return map;
        }

        public void Bind(Fields fields)
        {
            switch (Key)
            {
                case int key:
                    fields.Int(KeyName, ref key);
                    Key = (TKey)(object)key;
                    break;
                case long key:
                    fields.Int(KeyName, ref key);
                    Key = (TKey)(object)key;
                    break;
                case ulong key:
                    fields.Int(KeyName, ref key);
                    Key = (TKey)(object)key;
                    break;
                default:
                    if ("" is not TKey) throw new EarshotException(ErrorCode.Schema, $"The key of {fields.Record.Name} must be an int, a long, a ulong or a string.");
                    string text = Key as string ?? "";
                    fields.String(KeyName, ref text);
                    Key = (TKey)(object)text;
                    break;
            }
            Value.Bind(fields);
        }
    }
}
