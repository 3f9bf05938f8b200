package reason

// Why code that runs again is no retry.
const (
	NoOperation      Code = "no-operation"       // nothing in it leaves the process
	DifferentItems   Code = "different-items"    // each round is about something else
	StopsOnFailure   Code = "stops-on-failure"   // a failure ends it
	IgnoresFailure   Code = "ignores-failure"    // it goes round without looking at the outcome
	CompareAndSwap   Code = "compare-and-swap"   // it repeats one named error, having changed its request
	Poll             Code = "poll"               // it asks until the answer changes
	Dispatch         Code = "dispatch"           // it works through commands
	FixedRounds      Code = "fixed-rounds"       // it runs as often after a success
	Periodic         Code = "periodic"           // its schedule ignores the outcome
	NotHandedBack    Code = "not-handed-back"    // a failed item does not return to its queue
	AlwaysHandedBack Code = "always-handed-back" // an item returns after a success too
	Tolerated        Code = "tolerated"          // it takes a named error for a success
	ReadLoop         Code = "read-loop"          // it reads from a connection
	ConnectEnds      Code = "connect-ends"       // a failure to connect ends it
	NeverSucceeds    Code = "never-succeeds"     // no success was seen to end it or to go round
)

// Why something about a retry is unknown.
const (
	UnclearExit   Code = "unclear-exit"   // a way out depends on what cannot be seen
	QueueDecides  Code = "queue-decides"  // a queue's or broker's own settings do
	HiddenPolicy  Code = "hidden-policy"  // a library's policy is made out of sight
	ServerWait    Code = "server-wait"    // the wait is taken from the answer
	ComputedWait  Code = "computed-wait"  // or from the clock, an unseen call or a library's default
	UnseenWait    Code = "unseen-wait"    // something else may take time
	UnknownCallee Code = "unknown-callee" // what is repeated cannot be seen into
	UndecidedTest Code = "undecided-test" // a test of the failure could not be decided
)
