package model

import (
	"go/ast"
	"go/constant"
	"go/types"
	"slices"
	"time"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/flow"
)

// unitless reports whether all the waits of a schedule are bare numbers, which count nanoseconds.
// It also returns the number, if that is written where a wait is set.
func unitless(s *classification, schedule flow.Schedule) (bare ast.Expr, ok bool) {
	var longest float64
	var setters []ast.Node
	for _, w := range schedule.Waits[:min(len(schedule.Waits), fewAttempts)] {
		if takesSecondsForNanoseconds(w) {
			return nil, true
		} else if w.Perhaps || !w.Constant() {
			return nil, false
		}
		longest = max(longest, w.High)
		for _, place := range w.Places {
			setters = append(setters, place.Node)
		}
	}
	if use := s.cycle.Use; use != nil && !use.OwnDelay {
		wait, known := use.Policy.LongestWait(1)
		if !known || use.Policy.Base.State != catalog.Constant {
			return nil, false
		}
		longest, setters = longest+wait, append(setters, use.Options[catalog.Base].Node)
	}
	if longest <= 0 || longest >= float64(time.Millisecond) {
		return nil, false
	}
	for _, setter := range slices.DeleteFunc(setters, func(n ast.Node) bool { return n == nil }) {
		if bare = bareNumber(s.info, setter); bare != nil {
			return bare, true
		}
	}
	// Microseconds may be meant, but nobody means to sleep for less than one.
	return nil, longest < float64(time.Microsecond)
}

// takesSecondsForNanoseconds reports whether a wait is the number in Retry-After as it stands.
func takesSecondsForNanoseconds(w flow.Wait) bool {
	return w.Asked() && !w.Perhaps && 0 < w.High && w.High < float64(time.Microsecond)
}

// bareNumber returns a constant duration in code that is written with no unit and is under a millisecond, or nil.
func bareNumber(info *types.Info, code ast.Node) (bare ast.Expr) {
	ast.Inspect(code, func(n ast.Node) bool {
		e, _ := n.(ast.Expr)
		tv := info.Types[e]
		if tv.Type == nil || tv.IsType() || tv.Type.String() != "time.Duration" {
			return bare == nil
		}
		hasUnit := slices.ContainsFunc(slices.Collect(ast.Preorder(e)), func(n ast.Node) bool {
			name, _ := n.(*ast.Ident)
			_, isType := info.Uses[name].(*types.TypeName)
			return info.Uses[name] != nil && !isType && info.Uses[name].Type().String() == "time.Duration"
		})
		if tv.Value != nil && !hasUnit && bare == nil {
			if length, _ := constant.Int64Val(constant.ToInt(tv.Value)); 0 < length && length < int64(time.Millisecond) {
				bare = e
			}
		}
		return false // the 2 of 2 * time.Second is a duration too
	})
	return bare
}
