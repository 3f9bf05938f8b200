package catalog

// A Role is what a catalogued function does.
type Role uint8

// Roles that work on config.
const (
	Unlisted Role = iota // nothing is known of it
	Make                 // returns a new client, request, policy or option
	Set                  // changes its receiver, and returns it
	Get                  // returns the config key Row.Receiver of its receiver
	Send                 // is an outbound operation
	Run                  // retries the function in its Operation config key
	Invoke               // calls the function in its Operation config key once
	Delay                // computes a wait, as Row.Set describes
	Decide               // is a predicate that chooses Row.Repeats

	// Errors and statuses.

	NewError    // returns an error that wraps the errors among its arguments
	FormatError // the same, for those that have a %w
	JoinErrors  // the same, but returns nil if all are nil
	Permanent   // marks an error as not to be repeated
	Retryable   // marks an error as to be repeated
	Unmarked    // reports whether an error lacks the Permanent mark
	ServerDelay // returns an error that carries the server's wait
	Is
	As
	Unwrap
	ErrorText // spells an error
	Cause     // takes off the wrappers that JoinErrors made
	StatusOf  // returns the HTTP status or gRPC code of its first operand
	Status    // returns the gRPC status of an error
	Between   // reports whether its receiver's status is from Base to Ceiling in Row.Set

	// Time and chance.

	Sleep
	After
	NewTimer
	NewTicker
	Tick
	ResetTimer
	Now
	Random   // returns a value below its last argument, if it has one
	Fraction // returns a random value from 0 to 1

	// Contexts.

	Background
	WithDeadline
	WithCancel
	Done
	ContextErr

	// Bodies and streams.

	NewReader  // returns a reader that can be read once
	OpenFile   // the same, but sending it closes it
	WrapReader // returns a reader that draws on its first argument
	ReadAll    // returns all that is left in a reader
	Peek       // looks at a reader without changing it
	Close
	Receive // reads from, or accepts on, a connection
	Pump    // copies its second argument to its first, to the end
	HeaderSet
	HeaderGet

	// Plain computation.

	Min
	Max
	Pow
	Same     // returns about its first operand
	Format   // fmt.Sprintf
	JoinPath // joins its operands with slashes
	Memoize  // sync.OnceValue
	Contains // slices.Contains
	Search   // strings.Contains
	Recase   // strings.ToUpper or ToLower
	Exit     // does not return
)
