package flow

// A wiring is what a run knows of the objects that it has built.
type wiring struct{}

// settings holds what a program that runs as it is wired takes its flags and variables to be.
type settings struct{}

// Wiring tells what the way to an operation owes to the wiring.
type Wiring struct {
	// TimeoutSource is the setting that gives the client its timeout, or none.
	TimeoutSource *Source
	// Derived reports that Retries was worked out from the source of a dependency.
	Derived bool
	// RetriesUnknown reports that it is a call of a dependency that repeats it, but how often cannot be told.
	RetriesUnknown bool
}

func (m *machine) describeWiring(st *state, s *sending, op *Op) {}
