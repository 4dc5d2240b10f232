package clientutils

// PredictedEntity is prediction and replay with nothing else: the caller
// numbers the inputs and smooths the result. Most games want [PredictedPlayer].
//
// States are copied by assignment, so they must not share memory that the step
// function changes.
type PredictedEntity[S, I any] struct {
	predicted, authoritative S
	step                     func(*S, I)
	inputs                   *InputBuffer[I]
	latest, acked            uint64
}

// NewPredictedEntity returns an entity in the initial state that keeps its
// unacknowledged inputs in inputs. step applies one input, exactly as the
// server does. It panics if inputs or step is nil.
func NewPredictedEntity[S, I any](initial S, inputs *InputBuffer[I], step func(*S, I)) *PredictedEntity[S, I] {
	must(inputs != nil, "inputs is nil")
	must(step != nil, "step is nil")
	return &PredictedEntity[S, I]{predicted: initial, authoritative: initial, step: step, inputs: inputs}
}

// Apply steps the prediction and buffers the input. It reports false, and does
// nothing, unless seq is above every number applied or buffered before.
func (e *PredictedEntity[S, I]) Apply(seq uint64, input I) bool {
	if seq <= e.latest || !e.inputs.Record(seq, input) {
		return false
	}
	e.latest = seq
	e.step(&e.predicted, input)
	return true
}

// Reconcile adopts the server's state, which includes the inputs up to ack, and
// replays the later ones. An ack below the last is [Stale], and one above the
// newest input is [Impossible].
func (e *PredictedEntity[S, I]) Reconcile(state S, ack uint64) Verdict {
	switch {
	case ack < e.acked:
		return Stale
	case ack > e.latest:
		return Impossible
	}
	e.predicted, e.authoritative, e.acked = state, state, ack
	e.inputs.Acknowledge(ack)
	for _, input := range e.inputs.All() {
		e.step(&e.predicted, input)
	}
	return Accepted
}

// Teleport sets both states and drops the buffered inputs. Numbering carries on.
func (e *PredictedEntity[S, I]) Teleport(state S) {
	e.predicted, e.authoritative = state, state
	e.inputs.Clear()
}

// Logical returns the predicted state.
func (e *PredictedEntity[S, I]) Logical() S { return e.predicted }

// Authoritative returns the last state accepted from the server.
func (e *PredictedEntity[S, I]) Authoritative() S { return e.authoritative }

// Acked returns the last input that the server has acknowledged, or 0.
func (e *PredictedEntity[S, I]) Acked() uint64 { return e.acked }
