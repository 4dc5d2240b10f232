using System;
using System.Collections.Generic;
using System.Threading.Tasks;

namespace Earshot
{
    /// <summary>Configures a <see cref="Client"/>.</summary>
    public sealed class ClientOptions
    {
        /// <summary>The ways to the server, best first. Each begins a new connection, and returns at once. One is required.</summary>
        public IList<Func<ICarrier>> Dialers { get; private set; } = new List<Func<ICarrier>>();

        /// <summary>Fetches what the server will check, of at most 1,024 bytes. It is called before each join, and not to resume.</summary>
        public Func<Task<string>> Token { get; set; } = () => Task.FromResult("");

        /// <summary>The silence after which a connection counts as lost.</summary>
        public TimeSpan Timeout { get; set; } = TimeSpan.FromSeconds(3);

        /// <summary>How long a dialer has before the next is tried.</summary>
        public TimeSpan DialTimeout { get; set; } = TimeSpan.FromSeconds(4);

        /// <summary>How long the client waits for a token, and a connection for its seat.</summary>
        public TimeSpan HandshakeTimeout { get; set; } = TimeSpan.FromSeconds(10);

        /// <summary>
        /// For how long after losing a connection the client begins new rounds of its dialers. With zero it
        /// leaves at once. The first connection gets one round.
        /// </summary>
        public TimeSpan Reconnect { get; set; } = TimeSpan.FromSeconds(30);

        /// <summary>A steady clock. By default, a stopwatch.</summary>
        public Func<TimeSpan>? Clock { get; set; }

        internal ClientOptions Copy()
        {
            var copy = (ClientOptions)MemberwiseClone();
            copy.Dialers = new List<Func<ICarrier>>(Dialers);
            return copy;
        }
    }
}
