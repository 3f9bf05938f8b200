package loop

import (
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/rewrite/paths"
	"github.com/retryvet/retryvet/internal/rewrite/source"
	"github.com/retryvet/retryvet/internal/rewrite/spell"
)

// stop ends the retry on a permanent failure: where the author gives up, if
// that is on the way, and otherwise just before the wait.
func (p *plan) stop() {
	futile := func(s *paths.Step) *model.Attempt {
		i := slices.IndexFunc(p.futile, func(a *model.Attempt) bool { return !s.Rounded && p.concerns(spell.IsPermanent, a)(s) })
		if i < 0 {
			return nil
		}
		return p.futile[i]
	}
	wanted := func(s *paths.Step) bool { return p.failing(s) && futile(s) != nil }
	attempts := func(place paths.Place) (attempts []*model.Attempt) {
		for _, s := range paths.Only(p.graph.At(place), wanted) {
			if a := futile(s); !slices.Contains(attempts, a) {
				attempts = append(attempts, a)
			}
		}
		return attempts
	}
	suits := func(place paths.Place) bool {
		return !slices.ContainsFunc(p.graph.At(place), func(s *paths.Step) bool { return futile(s) != nil && !s.Repeats && place.At != paths.Test }) &&
			!slices.ContainsFunc(attempts(place), func(a *model.Attempt) bool { return !p.spell.CanAsk(spell.IsPermanent, p.graph, place, a) })
	}

	p.stopWhen(wanted, suits, func(place paths.Place) []spell.Answer { return p.ask(spell.IsPermanent, place, attempts(place)) })
}

// stopWhen has each wanted step pass a place that suits, and give up there if one of the answers holds.
func (p *plan) stopWhen(wanted func(*paths.Step) bool, suits func(paths.Place) bool, answers func(paths.Place) []spell.Answer) {
	waited := p.afterWaits()
	tests := make(map[paths.Place]capTest)
	var places []paths.Place
	for _, test := range p.capTests() {
		if !waited(test.place()) && p.decides(test) {
			tests[test.place()], places = test, append(places, test.place())
		}
	}
	cover := p.graph.Cover(wanted).Offer(places, suits).Offer(slices.DeleteFunc(p.latest(), waited), suits).Offer(p.latest(), suits)
	p.require(cover.Complete() && len(cover.Places) > 0)
	for _, place := range cover.Places {
		var declare, conds []string
		for _, answer := range answers(place) {
			declare, conds = append(declare, answer.Declare), append(conds, answer.Cond())
		}
		if test, ok := tests[place]; ok {
			p.put(before(p.Stmt(test.IfStmt)), stopping, declare...)
			p.extend(test, conds)
			continue
		}
		exit, ok := p.giveUp(place, wanted, source.Failure{})
		p.require(ok)
		p.put(place, stopping, lines(declare...), when(strings.Join(conds, " || "), p.log(spell.Stop, place, ""), exit))
	}
}

// extend makes the author's test give up on further conditions.
func (p *plan) extend(test capTest, conds []string) {
	cond := strings.Join(conds, " || ")
	compound := strings.Contains(cond, " && ") || len(conds) > 1
	if compound && (len(conds) == 1 || !test.leaves) {
		cond = "(" + cond + ")"
	}
	if test.leaves {
		p.patch.Insert(test.Cond.End(), " || "+cond)
	} else if binary, ok := test.Cond.(*ast.BinaryExpr); p.require(!ok || binary.Op != token.LOR) {
		p.patch.Insert(test.Cond.End(), " && !"+cond)
	}
}
