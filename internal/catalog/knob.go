package catalog

// A Knob is one setting of a client, request or retry policy, under a name
// that all libraries share. Rows map each library's spelling to these.
type Knob string

// What is sent.
const (
	Request Knob = "Request" // holds the other knobs of this group
	Method  Knob = "Method"
	URL     Knob = "URL"     // also the address of a dial
	BaseURL Knob = "BaseURL" // what a relative URL is resolved against
	Body    Knob = "Body"
	Header  Knob = "Header"
	Context Knob = "Context"
	Network Knob = "Network" // "tcp", "unix"; the driver of a database

	HeaderName  Knob = "HeaderName"  // an argument that names a header...
	HeaderValue Knob = "HeaderValue" // ...and the one that gives its value
)

// How it is sent.
const (
	Timeout     Knob = "Timeout"     // limits one attempt
	Transport   Knob = "Transport"   // the next client or transport on the way out
	Dialer      Knob = "Dialer"      // a function that makes connections, and may give them deadlines
	Interceptor Knob = "Interceptor" // these accumulate
	Hook        Knob = "Hook"        // a function that sees each response
	Stream      Knob = "Stream"      // not zero if the call is meant to stay open
	Config      Knob = "Config"      // text that only the library's own Adjust function reads
)

// How it is retried.
const (
	Operation Knob = "Operation" // the function that a helper runs
	Attempts  Knob = "Attempts"  // counts the first call
	Retries   Knob = "Retries"   // does not count it
	Disabled  Knob = "Disabled"
	Budget    Knob = "Budget" // limits all attempts together
	Base      Knob = "Base"   // the first wait
	Factor    Knob = "Factor" // multiplies each wait
	Ceiling   Knob = "Ceiling"
	Jitter    Knob = "Jitter"    // any value but zero
	DelayFunc Knob = "DelayFunc" // computes each wait
	Predicate Knob = "Predicate" // chooses what is repeated
	Veto      Knob = "Veto"      // chooses what is not repeated
	Codes     Knob = "Codes"     // lists what is repeated
	Notify    Knob = "Notify"    // is told of each failure

	RetryAfter Knob = "RetryAfter" // not zero if the wait obeys that header
	Stock      Knob = "Stock"      // not zero if the delay is the library's default function
)

// Roles of arguments that are not settings themselves.
const (
	// Ignored marks an argument of no interest.
	Ignored Knob = ""
	// Inherit marks an option, policy or request, whose own knobs are taken over.
	Inherit Knob = "Inherit"
)

// A Protocol says how an operation leaves the process.
type Protocol uint8

// The protocols.
const (
	Opaque  Protocol = iota // a func value or an interface method
	HTTP                    // yields a response with a status
	GRPC                    // a unary call, whose error has a code
	SQL                     // database/sql
	Connect                 // dials, or opens a stream
	Remote                  // any other call that is seen to reach the network
)

// What a response holds, besides Body and Header.
const StatusCode Knob = "StatusCode"

// Accumulates reports whether setting the knob again adds to it.
func (k Knob) Accumulates() bool { return k == Interceptor || k == Hook || k == Predicate }
