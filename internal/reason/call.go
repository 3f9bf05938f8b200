package reason

// The reasons for which a call gets no timeout, key or new body.
const (
	LongCall     Code = "long-call"     // a timeout would cut work that may be healthy
	SharedClient Code = "shared-client" // a key made here could lie beneath a caller's retry
	NoPlace      Code = "no-place"      // the code has no place for the edit
)
