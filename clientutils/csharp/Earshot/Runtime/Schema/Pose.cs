using System;

namespace Earshot
{
    /// <summary>Where a state and its collections lie, and which of their fields are shown.</summary>
    internal readonly struct Pose
    {
        public readonly uint[] Words;
        public readonly Collection?[]? Collections;
        public readonly int WordsAt, CollectionsAt;
        public readonly Shape Shape;

        public Pose(uint[] words, int wordsAt, Shape shape, Collection?[]? collections, int collectionsAt = 0) =>
            (Words, WordsAt, Shape, Collections, CollectionsAt) = (words, wordsAt, shape, collections, collectionsAt);

        /// <summary>The state, and whatever lies after it.</summary>
        public ReadOnlySpan<uint> State => Words.AsSpan(WordsAt);

        public uint Code(Field field) => Words[WordsAt + field.Word];

        public Collection? CollectionOf(Field field) => Collections?[CollectionsAt + field.Word];
    }
}
