package loop

import (
	"cmp"
	"go/ast"
	"go/token"
	"maps"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/rewrite/paths"
	"github.com/retryvet/retryvet/internal/rewrite/source"
	"github.com/retryvet/retryvet/internal/rewrite/spell"
	"github.com/retryvet/retryvet/internal/settings"
)

// A plan is one try at mending a retry.
//
// It gathers all that goes to one place before it writes it, because drivers
// do not keep the order of insertions that several fixes share.
type plan struct {
	*retry
	patch  *source.Patch
	spell  spell.Speller
	policy settings.Policy
	parts  Parts

	caps        bool // it adds a cap of its own
	waitsFirst  bool // it adds a wait before each attempt, which must not use up the attempt's timeout
	checkpoints []*checkpoint
	complete    bool // each failure passes a checkpoint
	counter     counter
	deadline    string     // the name of the budget's end, once something uses it
	last        string     // the name of the last error, once something uses it
	logger      *spell.Log // likewise
	newLabel    string
	statusType  string // the first declaration of a variable for errors.As
	namedError  string // the name given to an error that had none

	code   map[paths.Place]*[stages][]string
	values map[ast.Expr]string // new text for expressions
	grown  map[*wait]bool      // the waits whose length has changed, until they are rewritten

	concerned map[question]func(*paths.Step) bool
	declared  map[declaration]token.Pos
}

// A stage orders the statements that go to one place.
type stage int

const (
	opening stage = iota
	stopping
	counting
	computing
	waiting
	stages
)

func (r *retry) plan(parts Parts) *plan {
	patch := r.Patch()
	return &plan{
		retry: r, patch: patch, spell: spell.New(patch, r.fixer.Model, r.fixer.Settings), policy: r.fixer.Settings.Policy, parts: parts,
		code: make(map[paths.Place]*[stages][]string), values: make(map[ast.Expr]string), grown: make(map[*wait]bool),
		concerned: make(map[question]func(*paths.Step) bool), declared: make(map[declaration]token.Pos),
	}
}

// mend returns the edits for some parts, or nil if one of them has no correct edit.
func (r *retry) mend(parts Parts) []analysis.TextEdit {
	if parts == 0 {
		return nil
	}
	p := r.plan(parts)
	p.caps = parts.Has(Cap) && !p.repairBound() || parts.Has(Fewer) && !p.lowerCap()
	p.placeCheckpoints()
	p.caps = p.caps && !p.countSkipped()
	p.chooseCounter()
	if parts.Has(Stop) {
		p.stop()
	}
	if parts.Has(Backoff) {
		p.backOff()
	}
	if parts.Has(Grow) {
		p.grow()
	}
	if parts.Has(Restrain) {
		p.restrain()
	}
	if parts.Has(Keep) {
		p.keep()
	}
	for _, c := range p.checkpoints {
		p.check(c)
	}
	if parts.Has(Log) {
		p.logRest()
	}
	for _, w := range p.waits {
		if p.grown[w] {
			p.rewriteWait(w, p.text(w.length))
		}
	}
	if parts.Has(Listen) {
		p.listen()
	}
	p.declareState()
	if parts.Has(Log) {
		p.declareLog()
	}
	for _, c := range p.checkpoints {
		p.writeCheckpoint(c)
	}
	p.write()
	return p.patch.Edits()
}

// require abandons the plan unless ok, and returns ok.
func (p *plan) require(ok bool) bool {
	if !ok {
		p.patch.Abandon()
	}
	return ok
}

func (p *plan) at(place paths.Place) source.Scope { return p.patch.At(place.Pos()) }

// put adds statements to a place.
func (p *plan) put(place paths.Place, s stage, code ...string) {
	if p.code[place] == nil {
		p.code[place] = new([stages][]string)
	}
	p.code[place][s] = append(p.code[place][s], code...)
}

// top returns the place at the start of each round.
func (p *plan) top() paths.Place { return before(p.round[0]) }

// text returns the source of e with the changes that the plan makes within it.
func (p *plan) text(e ast.Expr) string {
	if value, ok := p.values[e]; ok {
		return value
	}
	var text strings.Builder
	done := e.Pos()
	for inner := range source.All[ast.Expr](e) {
		if value, ok := p.values[inner]; ok && inner.Pos() >= done {
			text.WriteString(p.Text(source.Span(done, inner.Pos())) + value)
			done = inner.End()
		}
	}
	return text.String() + p.Text(source.Span(done, e.End()))
}

// write turns what the plan has gathered into edits.
func (p *plan) write() {
	byStart := func(a, b ast.Expr) int { return cmp.Or(cmp.Compare(a.Pos(), b.Pos()), cmp.Compare(b.End(), a.End())) }
	for _, e := range slices.SortedFunc(maps.Keys(p.values), byStart) {
		if !p.patch.Removes(e) {
			p.patch.Replace(e, source.Format(p.values[e]))
		}
	}
	for _, place := range slices.SortedFunc(maps.Keys(p.code), func(a, b paths.Place) int { return cmp.Compare(a.Pos(), b.Pos()) }) {
		code := source.Format(lines(slices.Concat(p.code[place][:]...)...))
		if body, ok := p.Parent(place.Node).(*ast.BlockStmt); ok && p.waitsFirst && place == p.top() {
			p.patch.Begin(body, code)
		} else if code != "" {
			write(p.patch, place, code)
		}
	}
	if p.newLabel != "" {
		p.patch.Label(p.loop, p.newLabel)
	}
	p.patch.DropUnused(p.fn)
}

// write puts statements at a place.
func write(patch *source.Patch, place paths.Place, code string) {
	switch place.At {
	case paths.Before:
		if source.Declares(code) && patch.JumpsOver(place.Node.(ast.Stmt)) {
			patch.Abandon()
		}
		patch.Before(place.Node, code)
	case paths.End:
		patch.Append(place.Node, code)
	case paths.Else:
		patch.Else(place.Node, code)
	}
}

// local returns a name for a variable that lives within one round.
func (r *retry) local(wanted ...string) string { return r.Fresh(r.round[0], wanted...) }

// lasting returns a name for a variable that is declared before the retry. If
// the function has several retries, the name of each one's operation tells them apart.
func (r *retry) lasting(word string) string {
	var prefixes []string
	own := 0
	for _, s := range r.fixer.Model.SitesIn(r.fn.Node) {
		if s.Form > model.Recursion || len(s.Attempts) == 0 {
			continue
		}
		if s == r.site {
			own = len(prefixes)
		}
		prefix := "retry"
		if entry := s.Attempts[0].Entry; entry != nil && source.CalleeName(entry) != nil {
			prefix = source.Unexported(source.CalleeName(entry).Name)
		}
		prefixes = append(prefixes, prefix)
	}
	title := strings.ToUpper(word[:1]) + word[1:]
	if len(prefixes) <= 1 {
		return r.local(word, "retry"+title)
	}
	name := prefixes[own] + title
	if slices.Index(prefixes, prefixes[own]) != own {
		name += strconv.Itoa(own + 1)
	}
	return r.local(name)
}

// lines joins the statements that are not empty.
func lines(code ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(code), func(s string) bool { return s == "" }), "\n")
}

// when spells an if statement, or just its body if there is no condition.
func when(cond string, body ...string) string {
	if cond == "" {
		return lines(body...)
	}
	return "if " + cond + " {\n" + source.Nest(lines(body...)) + "\n}"
}
