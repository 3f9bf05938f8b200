package reason

// The limits on work that cut an analysis short.
const (
	WorkLimit    Code = "work-limit"    // too many steps
	DepthLimit   Code = "depth-limit"   // too long a chain of calls
	SummaryLimit Code = "summary-limit" // too much code for a package to pass to its importers
)
