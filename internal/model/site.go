package model

import (
	"go/ast"
	"time"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/outcome"
)

// An Answer is what the code shows about a property. Rules are silent on Unknown.
type Answer uint8

// The answers.
const (
	Unknown Answer = iota
	No
	Yes
)

func answer(yes, no bool) Answer {
	switch {
	case yes:
		return Yes
	case no:
		return No
	}
	return Unknown
}

// A Form is the construct that repeats an operation.
type Form uint8

// The forms, and what each has as [Site.Node].
const (
	Loop      Form = iota // *ast.ForStmt or *ast.RangeStmt
	Goto                  // the *ast.LabeledStmt that is jumped back to
	Recursion             // the *ast.FuncDecl or *ast.FuncLit that calls itself
	Helper                // the *ast.CallExpr that leads to a retry written elsewhere
	Library               // the *ast.CallExpr of a catalogued retry function
	Client                // the call or literal that makes a catalogued client, or a call through it
	Requeue               // the send or call that hands a failed item back, or the loop or function whose failure does
)

// A Site is a retry or a supervisor, as seen from one function of this package.
// All its nodes are in this package, though not always in one file.
type Site struct {
	Form Form
	Node ast.Node
	Name string // the function or library that holds the retry, such as "store.Get"

	// Written is the loop, label, function or library call that a Helper leads
	// to, if that is in this package.
	Written ast.Node
	// Reentries are the goto statements or recursive calls that begin another attempt.
	Reentries []ast.Node

	Supervisor bool // endless by design
	Worker     bool // the Supervisor is a read or work loop, of which only a missing wait is judged
	Transport  bool // written in a RoundTrip method or called from one, or at fault for any request that other modules give it

	// Each fault is judged once, so a Site may answer only for a part of itself.
	OwnsSchedule bool // its bound and delay are judged here
	OwnsAttempts bool // what it repeats is judged here

	Bound    Bound
	Delay    Delay
	Attempts []*Attempt // the operations that it repeats; only a Client may have none

	// Library describes a Library or Client, or the one that a Helper leads to.
	Library *LibraryUse
	// Requeue describes a site of that form.
	Requeue *Handback

	connects bool // it repeats the making of a connection
	creeps   bool // it holds a connection, in a loop whose waits grow
	rotates  bool // it takes its servers in turn

	cycle       cycleKey
	holder      string // see [Site.Holder]
	serverPaced bool
	expiring    []*ast.CallExpr // see [flow.Cycle.Expiring]

	// The cache keeps none of these.
	model    *Model            `plain:"-"`
	seenFrom *function         `plain:"-"` // nil if only the wiring shows it
	index    int               `plain:"-"` // among the findings of that function
	runs     []*classification `plain:"-"` // nil until [Site.classifications] is asked, if it comes from the cache
	observed *conduct          `plain:"-"` // once asked for
}

// A Handback is the way by which a failed item returns to its own consumer.
type Handback struct {
	Via      string            // "its channel", "go", "time.AfterFunc", or the name of a Consumer
	Consumer *catalog.Consumer // nil unless a queue or broker takes the item
	Scope    ast.Node          // the loop or function that handles one item, if in this package
	// Throttled reports that the queue's own rate limiter delays the item.
	Throttled bool
	// Retries are those in the handler of a Consumer whose failure it delivers again. They are in no [Attempt.Inner].
	Retries []Redelivered
}

// A Redelivered is a retry whose every attempt is made again with each delivery.
type Redelivered struct {
	Layer
	At ast.Node // the loop or call in the handler that is the retry or leads to it
}

// A LibraryUse is a catalogued library as one piece of code configures it.
type LibraryUse struct {
	*catalog.Library
	// Options holds the expression that gave each config key its value, if that is in
	// this package: the 0 of Attempts(0), the right side of rc.RetryMax = 5.
	Options map[catalog.ConfigKey]ast.Expr
	// Makers holds the calls and literals of the library, in this package, that went into the client or policy, by their names.
	Makers map[string]ast.Expr
	// Policy is what the config amount to.
	Policy catalog.Policy
	// Made is the call or literal that made the client or policy, if in this package.
	Made ast.Expr
}

// A Limit is the strongest thing that ends a retry whose operation keeps failing.
type Limit uint8

// The limits, weakest first.
const (
	Endless      Limit = iota // nothing does, and every exit was understood
	CancelOnly                // only a caller's context or a stop channel
	UnknownLimit              // an exit that could not be understood
	Budgeted                  // a deadline or a timer, but no cap
	Capped                    // a count of attempts
)

// A Bound says when a retry gives up.
type Bound struct {
	Limit    Limit
	Attempts int           // the cap, if it is a constant; 0 otherwise
	Many     bool          // it is a constant, but too large to count
	Optional bool          // it is a setting, for which zero means none
	Budget   bool          // a deadline or timer covers all attempts
	Total    time.Duration // its length, if that is a constant
	// Skips holds the failures that go round without counting, when others do count.
	Skips outcome.Set
	// Cancellable reports that a context or stop channel ends the retry.
	Cancellable bool
}

// A Delay describes the waits between attempts.
type Delay struct {
	// Waits are the calls in this package that set a wait: time.Sleep, time.After,
	// time.NewTimer, Timer.Reset, time.NewTicker, or a call that leads to one.
	Waits []*ast.CallExpr
	First time.Duration // of the first wait, or its upper bound if it is random; the least of all paths, and 0 if unknown

	// Immediate holds the failures after which the next attempt starts at once.
	Immediate outcome.Set
	Jitter    Answer // Unknown for a delay from the server or from a call that cannot be seen
	Grows     Answer
	Ceiling   Answer // No if it grows without one
	Overflows bool   // it wraps around before its ceiling applies

	// Unitless reports that a wait counts as none, because a bare number gives it in nanoseconds.
	Unitless bool
	Bare     ast.Expr // that number, if it is in this package
	// Undecoded is the call that fails to decode a reply, if no wait follows that failure.
	Undecoded *ast.CallExpr
}

// An Attempt is one operation of a retry.
type Attempt struct {
	*Call
	// Entry is the call, in the loop or retried function itself, that is or
	// leads to the operation. It is nil if that code is in another package.
	Entry *ast.CallExpr
	// Closure is the function in this package that a Helper or Library runs for
	// each attempt: an *ast.FuncLit or *ast.FuncDecl.
	Closure ast.Node

	Repeats   outcome.Set // failures that are seen to lead to another attempt
	MayRepeat outcome.Set // those, and the ones that depend on a test that cannot be decided
	Named     outcome.Set // statuses that the code singles out to repeat

	RetryAfter Answer // whether the wait after a 429 comes from the response
	// Unheeded reports that the code reads the header, though its wait does not come from it.
	Unheeded bool
	// Unclosed holds the repeated statuses whose response nothing closes.
	Unclosed outcome.Set
	// Drained holds those whose response is read to its end.
	Drained outcome.Set
	// Resent reports that the next attempt sends the body that this one consumed.
	Resent      bool
	resentIfAny bool        // it would, should the request have a body
	writesIfAny outcome.Set // what Writes would hold, should a caller send a write
	// AnyMethod reports that the method is the caller's, and that nothing checks it.
	AnyMethod bool
	// OwnsMethod and OwnsBody report that the method's constant, or the body,
	// is written in the function that this Site is seen from.
	OwnsMethod, OwnsBody bool
	// OwnsTimeout reports that this is the innermost retry of the call, and answers for it.
	OwnsTimeout bool
	// Writes holds the repeated failures after which the method may be POST or PATCH.
	Writes outcome.Set
	// AnyError reports that an error is repeated whatever its sort.
	AnyError bool
	// Keys are the headers and body fields that could make the request idempotent.
	Keys []Key

	Inner []Layer // retries beneath this one that repeat the same failures, outermost first

	// Limit is the time that this attempt has by itself, or 0 if it has none that is a constant.
	Limit         time.Duration
	SharesContext bool // with all attempts
}

// A Key is a header, or a body field that is named like an idempotency key.
type Key struct {
	Name  string
	Fresh bool     // each attempt has a new value
	Value ast.Expr // the call that makes the value, if in this package
	Field string   // the struct field that the value is first stored in, if any
	// InTransit reports that a transport or an interceptor makes it, beneath the retry.
	InTransit bool
}

// A Layer is a retry beneath another.
type Layer struct {
	Name     string
	Attempts int      // 0 if not a constant
	Node     ast.Node // the retry, or the nearest thing to it in this package
	Repeats  outcome.Set
	Library  *LibraryUse // nil unless it is a catalogued library
}
