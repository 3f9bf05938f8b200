// Package paths follows each outcome of an attempt through the statements of
// one function, so that a fix can find the places that only failures reach and
// the variables that hold the error and the response there.
//
// The model says what is wrong with a retry; this says where an edit can go.
package paths

import (
	"go/ast"
	"go/types"
	"maps"
)

// An Outcome is one way in which an attempt ends.
type Outcome struct {
	Status int  // of its response; 0 if it has none
	Err    bool // it returns an error
}

func (o Outcome) failure() bool { return o.Err || o.Status >= 400 }

// A Kind says what is known about a value.
type Kind uint8

// The kinds.
const (
	Unknown  Kind = iota
	Nil           // nil
	Number        // the integer Value.N
	AtLeast       // a counter that has reached Value.N
	Bool          // true if Value.N is 1
	Verdict       // an error, or nil, that an unseen function made of a failed response
	Response      // the attempt's response
	Cause         // the attempt's error, or one that wraps it
	Other         // any other value that is not nil
)

// A Value is what is known about a variable or an expression.
type Value struct {
	Kind Kind
	N    int64
	made ast.Expr // the expression that made an error, if it was seen
}

// NonNil reports whether the value is known not to be nil.
func (v Value) NonNil() bool { return v.Kind >= Response }

// A State is what holds on one path.
type State struct {
	Entry   *ast.CallExpr // the last attempt; nil before the first
	Outcome Outcome       // how it ended
	Closed  bool          // its response is closed, or will be by a defer
	Rounded bool          // the loop has begun again

	ending int  // which of the endings of Entry it is
	erred  bool // a test has found some other error
	doubt  bool // a function that cannot be seen judged the outcome, so perhaps no run takes this path
	vars   map[*types.Var]Value
}

// Of returns the value of v.
func (s State) Of(v *types.Var) Value { return s.vars[v] }

func (s State) with(v *types.Var, value Value) State {
	if v == nil || s.vars[v] == value {
		return s
	}
	vars := make(map[*types.Var]Value, len(s.vars)+1)
	maps.Copy(vars, s.vars)
	if vars[v] = value; value.Kind == Unknown {
		delete(vars, v)
	}
	s.vars = vars
	return s
}

// anyRound returns the state as it stands for all rounds: counters may be higher.
func (s State) anyRound(counters map[*types.Var]Value) State {
	for v := range counters {
		if value := s.Of(v); value.Kind == Number {
			s = s.with(v, Value{Kind: AtLeast, N: value.N})
		}
	}
	return s
}

func (s State) equal(t State) bool {
	return s.Entry == t.Entry && s.ending == t.ending && s.Closed == t.Closed && s.Rounded == t.Rounded &&
		s.erred == t.erred && s.doubt == t.doubt && maps.Equal(s.vars, t.vars)
}

// HoldsStatus reports whether v holds the status of the attempt's response.
func (s State) HoldsStatus(v *types.Var) bool {
	return s.Outcome.Status != 0 && s.Of(v) == Value{Kind: Number, N: int64(s.Outcome.Status)}
}
