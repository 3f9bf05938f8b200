package catalog

// A ConfigKey is one setting of a client, request or retry policy, under a name
// that all libraries share. Rows map each library's spelling to these.
type ConfigKey string

// What is sent.
const (
	Request ConfigKey = "Request" // holds the other config of this group
	Method  ConfigKey = "Method"
	URL     ConfigKey = "URL"     // also the address of a dial
	BaseURL ConfigKey = "BaseURL" // what a relative URL is resolved against
	Body    ConfigKey = "Body"
	Header  ConfigKey = "Header"
	Context ConfigKey = "Context"
	Network ConfigKey = "Network" // "tcp", "unix"; the driver of a database

	HeaderName  ConfigKey = "HeaderName"  // an argument that names a header...
	HeaderValue ConfigKey = "HeaderValue" // ...and the one that gives its value
)

// How it is sent.
const (
	Timeout     ConfigKey = "Timeout"     // limits one attempt
	Transport   ConfigKey = "Transport"   // the next client or transport on the way out
	Dialer      ConfigKey = "Dialer"      // a function that makes connections, and may give them deadlines
	Interceptor ConfigKey = "Interceptor" // these accumulate
	Hook        ConfigKey = "Hook"        // a function that sees each response
	Stream      ConfigKey = "Stream"      // not zero if the call is meant to stay open
	Config      ConfigKey = "Config"      // text that only the library's own Adjust function reads
)

// How it is retried.
const (
	Operation ConfigKey = "Operation" // the function that a helper runs
	Attempts  ConfigKey = "Attempts"  // counts the first call
	Retries   ConfigKey = "Retries"   // does not count it
	Disabled  ConfigKey = "Disabled"
	Budget    ConfigKey = "Budget" // limits all attempts together
	Base      ConfigKey = "Base"   // the first wait
	Factor    ConfigKey = "Factor" // multiplies each wait
	Ceiling   ConfigKey = "Ceiling"
	Jitter    ConfigKey = "Jitter"    // any value but zero
	DelayFunc ConfigKey = "DelayFunc" // computes each wait
	Predicate ConfigKey = "Predicate" // chooses what is repeated
	Veto      ConfigKey = "Veto"      // chooses what is not repeated
	Codes     ConfigKey = "Codes"     // lists what is repeated
	Notify    ConfigKey = "Notify"    // is told of each failure

	RetryAfter ConfigKey = "RetryAfter" // not zero if the wait obeys that header
	Stock      ConfigKey = "Stock"      // not zero if the delay is the library's default function, which has jitter, so that no rule judges it
)

// Roles of arguments that are not settings themselves.
const (
	// Ignored marks an argument of no interest.
	Ignored ConfigKey = ""
	// Inherit marks an option, policy or request, whose own config are taken over.
	Inherit ConfigKey = "Inherit"
	// unrelated marks a field of one of the library's own types that holds no config, and so is not inherited.
	unrelated ConfigKey = ".unrelated"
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
const StatusCode ConfigKey = "StatusCode"

// Accumulates reports whether setting the config key again adds to it.
func (k ConfigKey) Accumulates() bool { return k == Interceptor || k == Hook || k == Predicate }
