package loop

import (
	"fmt"
	"go/ast"
	"math"
	"strings"

	"github.com/retryvet/retryvet/internal/rewrite/paths"
	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// backoff spells a random wait whose limit doubles from a first step as the counter
// rises from least, and any statements that must come before it.
func (p *plan) backoff(at source.Scope, first step, least int64) (setup, length string) {
	retries := p.count(least)
	base := first.code
	if base == "" {
		base = at.Duration(first.length)
	}
	doublings := 0
	for first.length > 0 && first.length<<doublings < first.ceiling {
		doublings++
	}
	if first.length == 0 {
		doublings = unknownDoublings
	}

	limit := p.local("backoff", "limit", "longest")
	switch most := p.mostRetries(); {
	case !at.HasBuiltin("min"):
		ceiling := fmt.Sprintf("%s << %d", base, doublings)
		if first.length > 0 {
			ceiling = at.Duration(first.ceiling)
		}
		shift := parenthesized(retries)
		if !at.AtLeast("go1.13") {
			shift = "uint(" + retries + ")"
		}
		setup = lines(limit+" := "+ceiling, when(fmt.Sprintf("%s < %d", p.count(0), least+int64(doublings)), limit+" = "+base+" << "+shift))
	case first.length == 0:
		setup = fmt.Sprintf("%s := %s << min(%s, %d)", limit, base, retries, doublings)
	case most > 0 && float64(first.length)*math.Exp2(float64(most)) < math.MaxInt64:
		limit = fmt.Sprintf("min(%s<<%s, %s)", base, parenthesized(retries), at.Duration(first.ceiling))
	default:
		limit = fmt.Sprintf("min(%s<<min(%s, %d), %s)", base, retries, max(doublings, maxDoublings/2), at.Duration(first.ceiling))
	}
	seed, length := p.jitter(at, limit, first.length > 0)
	return lines(setup, seed), length
}

func parenthesized(sum string) string {
	if strings.ContainsAny(sum, "+-") {
		return "(" + sum + ")"
	}
	return sum
}

// jitter spells a duration from least to twice that. A shorter one could use up the attempts too soon.
func (p *plan) jitter(at source.Scope, least string, positive bool) (setup, length string) {
	setup, extra := p.random(at, least, positive)
	return setup, least + " + " + extra
}

// random spells a random duration up to limit. The shorter spellings panic unless it is positive.
func (p *plan) random(at source.Scope, limit string, positive bool) (setup, length string) {
	path := "math/rand"
	if at.AtLeast("go1.22") && !p.Imports(path) {
		path += "/v2"
	}
	random := func(name string) string { return at.Ref(path + "." + name) }
	if !at.AtLeast("go1.20") { // every process would draw the same numbers
		name := p.local("random", "rng")
		setup = fmt.Sprintf("%s := %s(%s(%s.UnixNano()))", name, random("New"), random("NewSource"), at.Call("time.Now"))
		random = func(method string) string { return name + "." + method }
	}
	switch {
	case !positive:
		return setup, at.Call("time.Duration", random("Float64")+"() * float64("+limit+")")
	case path == "math/rand":
		return setup, at.Call("time.Duration", random("Int63n")+"(int64("+limit+"))")
	}
	return setup, random("N") + "(" + limit + ")"
}

// rewriteWait gives the author's wait a length, and makes it end with the context.
func (p *plan) rewriteWait(w *wait, length string) {
	delete(p.grown, w)
	if length != p.text(w.length) {
		p.values[w.length] = length
	}
	if stmt, ok := w.stmt.(*ast.ExprStmt); ok && p.Callee(stmt.X) == "time.Sleep" && len(p.Comments(stmt)) == 0 {
		if code := p.cancellableSleep(w.place(), p.text(w.length)); code != "" {
			p.patch.Replace(stmt, source.Format(code))
		}
	}
}

// sleep spells a new wait.
func (p *plan) sleep(place paths.Place, length string) string {
	if code := p.cancellableSleep(place, length); code != "" {
		return code
	}
	return p.at(place).Call("time.Sleep", length)
}

// cancellableSleep spells a wait that ends with the context or a stop channel, or returns "" if it cannot.
func (p *plan) cancellableSleep(place paths.Place, length string) string {
	return p.cancellable(place, "<-"+p.at(place).Call("time.After", length))
}

// cancellable is the same for any receive.
func (p *plan) cancellable(place paths.Place, receive string) string {
	signal, exit := p.stopSignal(place)
	if ctx := p.context(place); ctx != "" {
		if cancelled, ok := p.whenCancelled(place, ctx); ok {
			signal, exit = "<-"+ctx+".Done()", cancelled
		}
	}
	if signal == "" {
		return ""
	}
	if exit != "" {
		exit = source.Nest(exit)
	}
	return lines("select {", "case "+receive+":", "case "+signal+":", exit, "}")
}
