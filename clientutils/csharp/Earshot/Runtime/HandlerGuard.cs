using System;
using System.Diagnostics.CodeAnalysis;
using System.Runtime.ExceptionServices;

namespace Earshot
{
    /// <summary>
    /// Calls the game's handlers. A packet is acknowledged whole, so one that throws must not
    /// cut it short: the first exception is kept, and thrown once all have run.
    /// </summary>
    [SuppressMessage("Design", "CA1031", Justification = "Leave throws it again.")]
    internal sealed class HandlerGuard
    {
        private Exception? first;

        /// <summary>Whether a handler may be running.</summary>
        public bool Active { get; private set; }

        public void Enter() => Active = true;

        public void Leave()
        {
            Exception? thrown = first;
            (first, Active) = (null, false);
            if (thrown != null) ExceptionDispatchInfo.Throw(thrown);
        }

        public void Call<T1>(Action<T1>? handler, in T1 a)
        {
            try { handler?.Invoke(a); }
            catch (Exception e) { first ??= e; }
        }

        public void Call<T1, T2>(Action<T1, T2>? handler, in T1 a, in T2 b)
        {
            try { handler?.Invoke(a, b); }
            catch (Exception e) { first ??= e; }
        }

        public void Call<T1, T2, T3>(Action<T1, T2, T3>? handler, in T1 a, in T2 b, in T3 c)
        {
            try { handler?.Invoke(a, b, c); }
            catch (Exception e) { first ??= e; }
        }
    }
}
