package catalog

import "github.com/retryvet/retryvet/internal/outcome"

// Retry describes how a library repeats a call.
type Retry struct {
	// Defaults holds the config that apply when nothing sets them.
	Defaults Values
	// Unset, Zero and Negative say what such a count of attempts or retries means. By default it is [Once].
	Unset, Zero, Negative Meaning

	// Trigger says which results of an Operation are repeated.
	Trigger Trigger
	// Repeats holds what a client repeats when it has no predicate.
	Repeats outcome.Set

	// PredicateArgs and DelayArgs give what the library passes to those functions.
	PredicateArgs, DelayArgs []Operand

	// PredicateRules reports that a Predicate overrides the Permanent mark.
	PredicateRules bool

	// Selective reports that an SDK leaves some transient failures to its caller, which its plain error hides.
	Selective bool

	// ShortensWaits reports that its jitter takes from a wait as much as it adds, and
	// Percent that it is given in percent.
	ShortensWaits, Percent bool

	// Reroutes reports that the same count lets a call follow its data to another server, which an outer retry cannot stand in for.
	Reroutes bool

	AddsKey    bool // it sends an idempotency key of its own, one for each call
	SpendsBody bool // it does not rewind a reader between attempts
	Flattens   bool // it gives up with an error, where another client returns the last response

	// Adjust corrects the policy where the library departs from the common reading.
	Adjust func(Options, *Policy)
}

// A Meaning is what a library takes a count of attempts or retries to be.
type Meaning uint8

// The meanings.
const (
	Once       Meaning = iota // one attempt
	Unlimited                 // no cap
	TheDefault                // as in Retry.Defaults
)

// A Trigger says which results of an operation a helper repeats.
type Trigger uint8

// The triggers.
const (
	AnyError    Trigger = iota // unless it is Permanent, or the Predicate refuses it
	MarkedError                // only one that is Retryable
	NotDone                    // only false, nil
)

// An Operand is something that a library passes to a function of the user's.
type Operand uint8

// The operands.
const (
	OtherOperand Operand = iota
	AttemptOperand
	ErrorOperand
	ResponseOperand
	BaseOperand
	CeilingOperand
)

// A Setting is the value of a config key, as far as the code shows it.
type Setting struct {
	State  State
	Number float64 // if Constant; 1 for true
	Text   string  // if Constant; the symbol of a function or variable, such as "DefaultBackoff"
}

// A State says how much is known of a setting.
type State uint8

// The states.
const (
	Absent   State = iota
	Constant       // known here
	Variable       // set, to something that is only known at run time
	Hidden         // perhaps set, by code that cannot be seen
)

// Is reports whether the setting is the given constant.
func (s Setting) Is(n float64) bool { return s.State == Constant && s.Number == n }

// On reports whether the setting is known to be there, and is not a constant zero or less.
func (s Setting) On() bool { return s.State == Variable || s.State == Constant && s.Number > 0 }

// Off reports whether the setting is absent, or a constant zero or less.
func (s Setting) Off() bool { return s.State != Hidden && !s.On() }

// Number returns a constant setting.
func Number(n float64) Setting { return Setting{State: Constant, Number: n} }

// Options returns the setting of a config key.
type Options func(ConfigKey) Setting

// A Policy is a library's retry in common terms.
type Policy struct {
	// Attempts is Absent if there is no cap.
	Attempts Setting

	Budget, Base, Factor, Ceiling, Jitter Setting
	RetryAfter, Stock                     Setting
	// Spread is what jitter can add to a wait: a factor, a percentage or a duration.
	Spread Setting
	// Fibonacci reports that Factor is only the ratio that the waits approach.
	Fibonacci bool

	Repeats outcome.Set // by a client, apart from its predicates
	// KeepsRepeats reports that predicates add to Repeats, instead of replacing it.
	KeepsRepeats bool
	SkipsWrites  bool // POST and PATCH are sent once
}

// Off reports whether the policy makes just one attempt.
func (p Policy) Off() bool { return p.Attempts.Is(1) }

// Policy reads a library's config.
func (r *Retry) Policy(given Options) Policy {
	config := func(k ConfigKey) Setting {
		s := given(k)
		if n, ok := r.Defaults[k]; ok && s.State == Absent {
			return Number(n)
		}
		return s
	}
	p := Policy{
		Attempts: r.attempts(config),
		Budget:   config(Budget), Base: config(Base), Factor: config(Factor), Ceiling: config(Ceiling), Jitter: config(Jitter),
		RetryAfter: config(RetryAfter), Stock: config(Stock), Spread: config(Jitter),
		Repeats: r.Repeats,
	}
	if r.Adjust != nil {
		r.Adjust(config, &p)
	}
	if config(Disabled).Is(1) {
		p.Attempts = Number(1)
	}
	// So many attempts are a way of writing "for ever".
	if p.Attempts.State == Constant && p.Attempts.Number >= 1e6 {
		p.Attempts = Setting{}
	}
	return p
}

func (r *Retry) attempts(config Options) Setting {
	count, extra := config(Attempts), 0.0
	if retries := config(Retries); count.State == Absent || count.State == Hidden && retries.State != Absent {
		count, extra = retries, 1
	}
	meaning := r.Negative
	switch {
	case count.State == Absent:
		meaning = r.Unset
	case count.State != Constant:
		return count
	case count.Number > 0:
		return Number(count.Number + extra)
	case count.Number == 0:
		meaning = r.Zero
	}
	switch meaning {
	case Unlimited:
		return Setting{}
	case TheDefault:
		return Number(max(r.Defaults[Attempts], r.Defaults[Retries]+1))
	}
	return Number(1)
}
