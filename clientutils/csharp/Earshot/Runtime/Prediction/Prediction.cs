using System;

namespace Earshot
{
    /// <summary>Configures a <see cref="Prediction{TInput}"/>.</summary>
    public sealed class PredictionOptions
    {
        /// <summary>The time over which a correction, or a change of control, is eased out. Zero snaps.</summary>
        public TimeSpan Smoothing { get; set; }

        /// <summary>The most unconfirmed inputs kept to replay. A spawn waits for the server for as many.</summary>
        public int MaxInputs { get; set; } = 256;
    }

    /// <summary>
    /// Runs the player's inputs at once on a <see cref="Scene"/>. Each packet that leaves the scene exact
    /// replaces it, and the inputs that the server had yet to run are replayed.
    /// </summary>
    public sealed class Prediction<TInput> : IPredictor where TInput : struct, IRecord
    {
        private readonly Input<TInput> input;
        private readonly Action<Scene, TInput> step;
        private readonly Scene scene;
        private readonly Ring<(long Number, TInput Input)> pending = new();

        /// <summary>Makes the prediction of an input's replica, in place of any earlier one.</summary>
        /// <param name="input">The game's input.</param>
        /// <param name="step">
        /// Applies one input, by the rule that the server runs. It is run many times for each, so it should
        /// change nothing but the scene. To agree exactly, cast each product to float, as Mono would not.
        /// </param>
        /// <param name="options">By default, corrections snap.</param>
        public Prediction(Input<TInput> input, Action<Scene, TInput> step, PredictionOptions? options = null)
        {
            options ??= new PredictionOptions();
            if (options.MaxInputs < 1 || options.Smoothing < TimeSpan.Zero)
            {
                throw new ArgumentException("MaxInputs must be positive, and Smoothing not negative.", nameof(options));
            }
            (this.input, this.step, scene) = (input, step, new Scene(options));
            input.Replica.Predictor = this;
        }

        /// <summary>How many packets the scene has been taken from.</summary>
        public long Reconciled { get; private set; }

        /// <summary>How many of those moved it by more than one step of a field.</summary>
        public long Corrections { get; private set; }

        /// <summary>How many inputs the server has yet to run.</summary>
        public int Pending => pending.Count;

        /// <summary>Lets the step change and spawn entities of a kind, from the next packet on.</summary>
        /// <param name="kind">A kind of the same replica.</param>
        /// <param name="move">How its spawns move. By default they stay put.</param>
        public Predicted<T> Predict<T>(Kind<T> kind, Mover<T>? move = null) where T : struct, IRecord
        {
            if (kind.Replica != input.Replica || scene.Find(kind) != null) throw new ArgumentException("The kind is another replica's, or is already predicted.", nameof(kind));
            var predicted = new Predicted<T>(scene, kind, move);
            scene.Kinds.Add(predicted);
            return predicted;
        }

        /// <summary>Is <see cref="Input{T}.Send"/>, and also runs the input, rounded as the server will get it.</summary>
        public long Send(TInput value)
        {
            if (scene.Stepping) throw new InvalidOperationException("Send was called from a step.");
            long number = input.SendRounded(ref value);
            if (pending.Count == scene.MaxInputs) pending.Pop();
            pending.Push((number, value));
            scene.Run(step, number, value);
            return number;
        }

        void IPredictor.Applied(long run, bool synced)
        {
            foreach (IPredicted kind in scene.Kinds) kind.Observe(run, synced);
            if (synced) Reconcile(run);
            Report();
        }

        void IPredictor.Advance(long nanos)
        {
            if (nanos > 0 && input.Replica.Tick != 0)
            {
                foreach (IPredicted kind in scene.Kinds) kind.Advance(nanos);
            }
            Report();
        }

        void IPredictor.Forget()
        {
            scene.Followed = default;
            foreach (IPredicted kind in scene.Kinds) kind.Forget();
        }

        private void Reconcile(long run)
        {
            scene.Followed = input.Replica.Followed;
            while (pending.Count > 0 && pending[0].Number <= run) pending.Pop();
            for (int i = 0; i < pending.Count; i++) scene.Run(step, pending[i].Number, pending[i].Input);
            bool wrong = false;
            foreach (IPredicted kind in scene.Kinds) wrong |= kind.Judge(run);
            Reconciled++;
            if (wrong) Corrections++;
        }

        private void Report()
        {
            foreach (IPredicted kind in scene.Kinds) kind.Report();
        }
    }
}
