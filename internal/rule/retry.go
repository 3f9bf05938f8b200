package rule

import (
	"cmp"
	"go/ast"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/retryvet/retryvet/internal/model"
)

// A Retry is a site that a rule judges. It places and words the findings alike for all rules.
type Retry struct {
	*model.Site
	// Attempts are those to judge.
	Attempts []*model.Attempt
	// Wired is nil unless only the wiring shows the fault.
	Wired *model.Wired

	pass *Pass
}

// Retries returns the package's retries, then those whose faults of these kinds only the wiring shows.
func (p *Pass) Retries(kinds ...model.WiredKind) (retries []Retry) {
	for _, s := range p.Model.Sites() {
		retries = append(retries, p.Retry(s))
	}
	for _, kind := range kinds {
		for _, w := range p.Model.Wired(kind) {
			if w.Site != nil {
				retries = append(retries, Retry{w.Site, []*model.Attempt{w.Attempt}, w, p})
			}
		}
	}
	return retries
}

// Retry returns the retry at a site of the package.
func (p *Pass) Retry(s *model.Site) Retry { return Retry{Site: s, Attempts: s.Attempts, pass: p} }

// A Fault is what a rule finds wrong with a retry.
type Fault struct {
	Category string
	// Attempt is nil for a fault of the whole retry, such as its cap or its waits.
	Attempt *model.Attempt
	// Evidence holds the code that shows the fault, the best first. Nodes may be nil.
	Evidence []ast.Node
	// How follows "F retries c.Do", and Harm follows "so".
	How, Harm string

	Advice, Note string
	Plan         func() (*Fix, *Refusal)
}

// Report reports a fault of the retry.
func (r Retry) Report(f Fault) { r.pass.Report(r.Finding(f)) }

// Finding returns the finding for a fault, for a rule that has more to add.
func (r Retry) Finding(f Fault) Finding {
	a := f.Attempt
	if a == nil && len(r.Attempts) > 0 {
		a = r.Attempts[0]
	}
	predicate := " " + f.How + ", so " + f.Harm
	found := Finding{
		Category: f.Category, At: r.evidence(f.Evidence), Operation: r.Name, Message: r.subject(a) + predicate,
		Advice: f.Advice, Note: f.Note, Plan: f.Plan, Related: r.Related(),
	}
	if a != nil {
		found.Operation = a.Name
	}
	switch {
	case r.Wired != nil:
		// One retry may be wired alike in several places.
		key, _ := r.pass.Locate(r.Holder())
		key = f.Category + " " + key + " " + r.subject(a) + " " + f.How
		if r.Wired.Kind == model.Layered { // it names the layers
			key += f.Harm
		}
		r.pass.Wire(&found, r.Wired)
		found.Cause = &Cause{Key: key, Fault: found.Message}
	case r.Form != model.Helper && r.Form != model.Client && (f.Attempt == nil || len(r.Attempts) == 1 && !r.Transport):
		// A function that retries one call in several branches reads as one retry.
		found.Cause = &Cause{Key: r.pass.Pkg.Path() + " " + found.Message, Fault: found.Message}
	case f.Attempt != nil:
		found.Cause = r.cause(f.Category)
		found.Cause.Fault, found.Cause.Place = r.Repeater()+" retries"+predicate, r.pass.Place(r.Call(a), found.At)
	}
	return found
}

// Wire moves a finding to the argument that completes its fault.
func (p *Pass) Wire(f *Finding, w *model.Wired) {
	lead := "as wired here, "
	if w.Default != "" {
		lead = "as wired here and with the " + w.Default + ", "
	}
	f.At, f.Message, f.Related, f.Cause, f.sender = Head(w.At), lead+f.Message, nil, nil, w.Sender
	for _, layer := range w.Layers {
		f.Related = append(f.Related, Related{At(layer.Pos), "the retry in " + p.Local(layer.Name)})
	}
	for _, arg := range w.Also {
		f.Related = append(f.Related, Related{arg, "also wired here"})
	}
	f.Plan = func() (*Fix, *Refusal) { return p.Fixer.Wired(w) }
}

// evidence returns the first of nodes that is in the file of the retry, where the fix will be, or else the retry itself.
func (r Retry) evidence(nodes []ast.Node) analysis.Range {
	for _, n := range nodes {
		if !isNil(n) && r.pass.Fset.File(n.Pos()) == r.pass.Fset.File(r.Node.Pos()) {
			return Head(n)
		}
	}
	return Head(r.Node)
}

// Related points at the retry, and at the code of a helper that repeats for it.
func (r Retry) Related() []Related {
	related := []Related{{r.Node, "the retry"}}
	if r.Form != model.Helper {
		return related
	}
	written := r.Written
	if written == nil {
		_, pos := r.pass.Locate(r.Holder())
		written = At(pos)
	}
	return append(related, Related{written, "repeated by " + r.Repeater()})
}

// cause returns the code that repeats. A helper is one cause for all its callers, unless each of them configures it.
func (r Retry) cause(category string) *Cause {
	c := &Cause{Key: r.pass.Key(r.Node), At: r.Node}
	switch {
	case r.Form == model.Helper && !r.OwnsSchedule:
		c.Key, _ = r.pass.Locate(r.Holder())
		c.At = r.Written
	case r.Transport && r.Form != model.Client && r.Form != model.Helper: // as the requests that pass through it know it
		c.Key, _ = r.pass.Locate(r.Holder())
	case r.Form == model.Client && r.Library.Made != nil:
		c.Key, c.At = r.pass.Key(r.Library.Made), r.Library.Made
	case r.Form == model.Client && r.Holder() != "":
		c.Key, _ = r.pass.Locate(r.Holder())
		c.At = nil
	}
	c.Key = category + " " + c.Key
	return c
}

// Repeater names the function or client that does the repeating.
func (r Retry) Repeater() string {
	switch {
	case r.Form == model.Client:
		return "the " + strings.TrimPrefix(r.Name, "the ") + " client"
	case r.Form == model.Helper || r.Wired != nil:
		return r.pass.Local(cmp.Or(r.Holder(), r.Name))
	}
	return r.pass.Function(r.Node)
}

// Call names the operation of an attempt.
func (r Retry) Call(a *model.Attempt) string {
	if r.Form == model.Client {
		return r.pass.CallName(a.Call, a.At)
	}
	return r.pass.CallName(a.Call, a.Entry)
}

// Place names a call and the function in which it is reported, for a list of places.
func (p *Pass) Place(call string, at ast.Node) string { return call + " in " + p.Function(at) }

// subject begins a message, as in "Client.Fetch retries c.http.Do". The attempt may be nil.
func (r Retry) subject(a *model.Attempt) string {
	function := r.pass.Function(r.Node)
	switch {
	case a == nil && r.Repeater() == function:
		return function + " retries"
	case a == nil || r.Form == model.Client && a.At == nil:
		return r.Repeater() + " in " + function + " retries"
	case r.Wired != nil:
		return r.Repeater() + " retries " + r.Call(a)
	case r.Requeue != nil:
		return function + " retries " + r.Call(a) + ", by " + Handback(r.Requeue) + ","
	case r.Form == model.Client:
		return r.Repeater() + " retries " + r.Call(a) + " in " + function
	case r.Form == model.Helper && a.Closure == nil:
		return r.Repeater() + " retries " + r.request(a) + " of " + function
	case r.Form == model.Helper:
		return function + " retries " + r.Call(a) + ", through " + r.helper() + ","
	}
	return function + " retries " + r.Call(a)
}

// helper names the function to which the site hands a closure. The loop may lie further down, where the reader has never looked.
func (r Retry) helper() string {
	if call, ok := r.Node.(*ast.CallExpr); ok {
		return r.pass.CallName(&model.Call{Name: r.Repeater()}, call)
	}
	return r.Repeater()
}

// request names what a caller hands to a helper that sends it.
func (r Retry) request(a *model.Attempt) string {
	if a.Method == "" {
		return "the call"
	}
	return "the " + a.Method
}

// StartNote is the note of the checks that have less to say about a wait for something to start.
func (r Retry) StartNote() string {
	if r.AwaitsStart() {
		return "it waits for something to start"
	}
	return ""
}

// FailoverNote is the note of the checks that presume that one server gets every try.
func (r Retry) FailoverNote() string {
	if r.Failover() {
		return "each try goes to another server or connection"
	}
	return ""
}

// Operation names what a retry repeats, as stored baselines know it.
func Operation(s *model.Site) string {
	if len(s.Attempts) == 0 {
		return s.Name
	}
	return s.Attempts[0].Name
}
