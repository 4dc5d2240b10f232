using System;
using System.Linq;

namespace Earshot
{
    /// <summary>Which of a record's fields each call of a struct's Bind stands for.</summary>
    internal sealed class Binding
    {
        private Slot[] slots = Array.Empty<Slot>();

        private Binding(Record record) => Record = record;

        public Record Record { get; }

        /// <summary>Matches a struct to a record, or throws an <see cref="ErrorCode.Schema"/>.</summary>
        public static Binding Of<T>(Record record) where T : struct, IRecord
        {
            var binding = new Binding(record);
            T blank = default;
            new Matcher().Visit(binding, ref blank);
            return binding;
        }

        /// <summary>The server's field for a call, or null if it has none. The first visit finds each by name.</summary>
        public Field? FieldAt(int call, string name, FieldType type) => call < slots.Length ? slots[call].Field : Match(name, type);

        /// <summary>The server's field for the last of so many calls.</summary>
        public Field? LastOf(int calls) => calls > 0 ? slots[calls - 1].Field : null;

        public Binding ElementAt<T>(int call) where T : struct, IRecord => slots[call].Element ??= Of<T>(slots[call].Field!.Element!);

        /// <summary>Whether a struct's field can stand for the server's. An Int, an Int64 and a UInt64 are an int, a long and a ulong.</summary>
        private static bool Holds(FieldType own, Field field) => (own, field.Type) switch
        {
            (FieldType.Int, FieldType.Int) => field.Least >= int.MinValue && field.Least + field.Max <= int.MaxValue,
            (FieldType.UInt64, FieldType.Int) => field.Least >= 0,
            (FieldType.Int64, FieldType.Int) or (FieldType.String, FieldType.LongString) => true,
            _ => own == field.Type,
        };

        private Field? Match(string name, FieldType type)
        {
            Field? field = Record.Fields.FirstOrDefault(f => f.Name == name);
            if (field != null && !Holds(type, field))
            {
                throw new EarshotException(ErrorCode.Schema, $"The type of {Record.Name}.{name} cannot hold the server's {field.Type}.");
            }
            Array.Resize(ref slots, slots.Length + 1);
            return slots[^1].Field = field;
        }

        private struct Slot
        {
            public Field? Field;
            public Binding? Element;
        }

        private sealed class Matcher : Fields { }
    }
}
