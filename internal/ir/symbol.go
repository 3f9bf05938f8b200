package ir

// A Symbol is what is known of one function, of one type, or of what one field
// or package variable may hold.
type Symbol struct {
	Name   string
	Module string
	Reach  Reach
	Size   int // in syntax nodes
	// Refs names the other symbols that its code may need.
	Refs []string
	// Code is nil if the function is of no interest, or too large.
	Code *Func
	// Writers names the functions that set or change a field or variable; those that set it come first.
	Writers []string
	// Variable reports that it is a package variable, other than a function.
	Variable bool
	// Fixed reports that it is a variable that nothing in its package changes after its initializer.
	// Whole reports that the fields which the initializer leaves out are meant to be zero.
	Fixed, Whole bool
	// Methods names a type's exported methods that operate or set it up, and Embedded its embedded fields.
	Methods, Embedded []string
	// Declared names all the methods of a type that has embedded fields.
	Declared []string

	// OnlyWired reports that its code is of use only for running a program as it is wired.
	OnlyWired bool
	// Spare reports that its package has passed its code on only for that.
	Spare bool
	// Constructs reports that it returns a part of the program that it has built, or settings that it has read.
	Constructs bool
	// Wires reports that it puts parts together, so that it may complete a fault that none of them has.
	Wires bool
	// Generated reports that it is in a generated file, where nothing is reported.
	Generated bool
	// Omitted reports that its code was left out of a summary that had grown too large.
	Omitted bool

	// Networked reports that it is a method in a dependency that dials, so that its opaque calls may well send.
	Networked bool

	// HidesFailure reports that it returns nothing and takes no function, so that it cannot tell of a failure.
	HidesFailure bool

	// Retries, if not zero, is the count that a //retryvet:retries directive gives.
	Retries    int
	Retrier    *Retrier // nil unless it is a function of a dependency that retries
	Idempotent bool     // it has a //retryvet:idempotent directive

	lower   func() *Func
	summary *Symbol // once asked for
}

// Func returns the symbol's code, or nil.
func (s *Symbol) Func() *Func {
	if s == nil {
		return nil
	}
	if s.lower != nil {
		s.Code, s.lower = s.lower(), nil
	}
	return s.Code
}

// Reaches reports whether the function may do any of the things in r.
func (s *Symbol) Reaches(r Reach) bool { return s != nil && s.Reach&r != 0 }

// A Reach is a set of things that a function may do, itself or through static calls.
type Reach uint16

// The things that a function may do.
const (
	Sends         Reach = 1 << iota // an operation that leaves the process
	Dials                           // one that opens a connection or a stream
	CallsOpaque                     // an operation that cannot be seen into
	SeesFailure                     // of its failure, through calls that each return something
	Waits                           // on a clock or a channel
	Configures                      // a client, a policy or a context
	Limits                          // a context, with a deadline
	Repeats                         // has a loop, recursion or library call that might be a retry
	Requeues                        // hands an item to a channel or a queue, perhaps the one that it came from
	Listens                         // reads from a connection in a loop with no end; this one does not pass to callers
	Builds                          // a client, or a value whose methods operate
	Sets                            // a field of something that it is given
	ReadsSettings                   // from flags, the environment or struct tags

	Operates    = Sends | CallsOpaque
	wiringReach = Builds | Sets | ReadsSettings
)
