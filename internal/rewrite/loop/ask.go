package loop

import (
	"cmp"
	"go/ast"
	"slices"

	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/rewrite/paths"
	"github.com/retryvet/retryvet/internal/rewrite/spell"
)

// asking returns the attempt whose Retry-After matters on a step, or nil.
func (p *plan) asking(s *paths.Step) *model.Attempt {
	for _, a := range p.deaf {
		if p.parts.Has(RetryAfter) && s.Repeats && p.concerns(spell.HowLong, a)(s) {
			return a
		}
	}
	return nil
}

func (p *plan) concerns(q spell.Question, a *model.Attempt) func(*paths.Step) bool {
	key := question{q, a}
	if p.concerned[key] == nil {
		p.concerned[key] = p.spell.Concerns(q, p.graph, a)
	}
	return p.concerned[key]
}

// A declaration is one that an answer has put in a block.
type declaration struct {
	block ast.Node
	code  string
}

type question struct {
	spell.Question
	*model.Attempt
}

// askers returns the attempts whose Retry-After matters at a place.
func (p *plan) askers(place paths.Place) (attempts []*model.Attempt) {
	for _, s := range p.graph.At(place) {
		if a := p.asking(s); a != nil && !slices.Contains(attempts, a) {
			attempts = append(attempts, a)
		}
	}
	return attempts
}

func (p *plan) canAsk(place paths.Place) bool {
	return !slices.ContainsFunc(p.askers(place), func(a *model.Attempt) bool { return !p.spell.CanAsk(spell.HowLong, p.graph, place, a) })
}

// ask returns the distinct answers to a question about some attempts.
func (p *plan) ask(q spell.Question, place paths.Place, attempts []*model.Attempt) (answers []spell.Answer) {
	name := p.local("statusErr", "respErr")
	p.require(!p.spell.Asked(q, p.site.Node))
	for _, a := range attempts {
		answer, ok := p.spell.Ask(q, p.graph, place, a, name)
		if p.statusType = cmp.Or(p.statusType, answer.Declare); answer.Declare != "" && answer.Declare != p.statusType {
			answer, ok = p.spell.Ask(q, p.graph, place, a, p.local("throttled", "throttledErr"))
		}
		if p.require(ok) && !slices.Contains(answers, answer) {
			answers = append(answers, answer)
		}
	}
	p.require(len(answers) <= 1 || !slices.ContainsFunc(answers, func(a spell.Answer) bool { return a.Declare != "" }))
	block := place.Node
	if place.At != paths.End && place.At != paths.Else {
		block = p.Parent(p.Stmt(block))
	}
	for i, answer := range answers {
		key := declaration{block, answer.Declare}
		if earlier, ok := p.declared[key]; ok && p.require(earlier <= place.Pos()) {
			answers[i].Declare = ""
		} else if answer.Declare != "" {
			p.declared[key] = place.Pos()
		}
	}
	return answers
}
