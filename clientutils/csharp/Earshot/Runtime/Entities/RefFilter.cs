namespace Earshot
{
    /// <summary>Keeps from the game the keys of entities that it has not been told of. The default one lets all through.</summary>
    internal readonly struct RefFilter
    {
        private readonly Store? store;
        private readonly Also also;
        private readonly double tick;
        private readonly long packet;

        private RefFilter(Store store, Also also, double tick = 0, long packet = 0) => (this.store, this.also, this.tick, this.packet) = (store, also, tick, packet);

        private enum Also { Nothing, Drawn, Recent }

        public static RefFilter Held(Store store) => new(store, Also.Nothing);

        /// <summary>An entity that is drawn may also name one that is drawn with it and has left since, so that a rider stays on its cart to the end.</summary>
        public static RefFilter DrawnAt(Store store, double tick, long packet) => new(store, Also.Drawn, tick, packet);

        /// <summary>An event that is drawn may also name what was there on its tick or the one before.</summary>
        public static RefFilter ForEvent(Store store, long tick) => new(store, Also.Recent, tick);

        public EntityKey Apply(EntityKey key) => store == null || (store.Find(key) is Track track && Admits(track)) ? key : default;

        private bool Admits(Track track) => track.Held || (track.Kind.Own != null && also switch
        {
            Also.Drawn => track.TryTween(tick, packet, out _),
            Also.Recent => track.Newest.Tick + 1 >= tick,
            _ => false,
        });
    }
}
