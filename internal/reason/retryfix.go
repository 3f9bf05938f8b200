package reason

// Why a retry has no fix.
const (
	NotEditable  Code = "not-editable"    // the code to change is out of the host's reach
	TangledRetry Code = "tangled-retry"   // no place is reached by just the failures in question
	NoWayToFail  Code = "no-way-to-fail"  // giving up would pass for a success
	HoldsWork    Code = "holds-work"      // giving up would lose something
	Readiness    Code = "readiness"       // the failure is what the retry is waiting out
	StatusLost   Code = "status-lost"     // the response does not reach the retry
	PatientLayer Code = "patient-layer"   // neither layer can go without a loss
	DeafAttempts Code = "deaf-attempts"   // the attempts ignore the context, so the wait must too
	NoTarget     Code = "no-retry-helper" // there is no helper that the fix can call
)
