// Package library writes fixes in the terms of the library that the code already uses.
// Each library has one file, which registers its dialect.
package library

import (
	"cmp"
	"go/ast"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/rewrite/source"
	"github.com/retryvet/retryvet/internal/settings"
)

// A Fix is one correct edit. A nil *Fix means that there is none.
type Fix struct {
	Title string
	// Review says what to check before merging; it is empty for a safe fix.
	Review string
	Edits  []analysis.TextEdit
}

// A dialect holds the edits that one library has terms for. Any may be nil.
type dialect struct {
	// client reports that the settings are a client's. They are mended where it is made, for all its calls.
	client bool

	// makers names the functions and literals that begin a policy or client, as against those that refine one.
	makers []string

	schedule func(editor, plan)
	off      func(editor)
	// hasBudget and takesContext report that schedule can limit the time, and end the waits with a context.
	hasBudget, takesContext bool
	// notify spells the argument that installs a hook.
	notify func(editor, listener) string
	// notifiesEarly reports that the hook hears of a failure before the library decides on a retry and its delay.
	notifiesEarly bool
	// stop ends the retry on permanent failures, in its settings.
	stop func(editor, *model.Site, *model.Attempt)
	// permanent names the function with which a retried closure gives up.
	permanent string

	timeout func(editor, *model.Call)
	key     func(editor, *model.Site, *model.Attempt)
	body    func(editor, *model.Attempt)
}

var dialects = make(map[*catalog.Library]dialect)

// speak registers the dialect of some libraries.
func speak(d dialect, libraries ...*catalog.Library) {
	for _, lib := range libraries {
		dialects[lib] = d
	}
}

// A Fixer writes the fixes of one package.
type Fixer struct {
	pass     *analysis.Pass
	model    *model.Model
	settings settings.Settings
}

// New returns a Fixer for the package of pass.
func New(pass *analysis.Pass, m *model.Model, s settings.Settings) *Fixer {
	return &Fixer{pass, m, s}
}

// write returns the fix that an edit makes to the use of a library at node, or nil.
func (f *Fixer) write(use *model.LibraryUse, node ast.Node, title, review string, edit func(editor)) *Fix {
	file := source.Open(f.pass, node)
	if file == nil {
		return nil
	}
	call, _ := node.(*ast.CallExpr)
	if makers := dialects[use.Library].makers; makers != nil {
		core := *use
		core.Made, use = nil, &core
		for _, symbol := range makers {
			core.Made = cmp.Or(core.Made, core.Makers[symbol])
		}
		if lit, ok := core.Made.(*ast.CompositeLit); ok && file.Holds(lit) {
			if address, ok := file.Parent(lit).(*ast.UnaryExpr); ok {
				core.Made = address
			}
		}
	}
	e := editor{f, file.Patch().At(node.Pos()), use, call, node, node.Pos()}
	edit(e)
	if edits := e.Edits(); len(edits) > 0 {
		return &Fix{title, review, edits}
	}
	return nil
}

// Schedule mends the cap, budget and waits of a library's retry.
func (f *Fixer) Schedule(s *model.Site) *Fix {
	p := f.plan(s)
	if p.faults == (faults{}) {
		return nil
	}
	title, review := p.title()
	return f.write(s.Library, s.Node, title, review, func(e editor) {
		if e.schedule(p); p.log {
			e.log(p, f.settings.Policy.MaxAttempts)
		}
	})
}

// StopOnPermanent ends a library's retry on the statuses that will not change, and has it obey Retry-After.
func (f *Fixer) StopOnPermanent(s *model.Site, a *model.Attempt) *Fix {
	const review = "check that no caller counts on such a failure being repeated"
	return f.write(s.Library, s.Node, "Stop on permanent failures", review, func(e editor) {
		switch d := dialects[s.Library.Library]; {
		case d.stop == nil:
			e.mendClosure(f.plan(s), a)
		case f.plan(s).retryAfter:
			e.schedule(f.plan(s))
			fallthrough
		default:
			d.stop(e, s, a)
		}
	})
}

// ObeyRetryAfter makes a library's retry wait as long as the server asks.
func (f *Fixer) ObeyRetryAfter(s *model.Site, a *model.Attempt) *Fix {
	if a.Closure == nil {
		return f.Schedule(s)
	}
	return f.write(s.Library, s.Node, "Obey Retry-After", "", func(e editor) { e.mendClosure(f.plan(s), a) })
}

// SwitchOff makes the library that is used at node try just once.
func (f *Fixer) SwitchOff(use *model.LibraryUse, node ast.Node) *Fix {
	off := dialects[use.Library].off
	if off == nil {
		return nil
	}
	const review = "check that the retry that is left makes enough attempts"
	return cmp.Or(
		f.write(use, node, "Remove the outer retry", review, editor.unwrap),
		f.write(use, node, "Switch off the retries of "+use.Name, review, off),
	)
}

// Handles reports whether a call may be made with a client that has terms of its own.
func Handles(c *model.Call) bool { return c.Protocol == catalog.HTTP }

// Timeout limits each attempt of a call.
func (f *Fixer) Timeout(c *model.Call) *Fix {
	lib := f.sender(c)
	if dialects[lib].timeout == nil {
		return nil
	}
	const review = "check that the slowest good call, with the reading of its result, fits in it"
	return f.write(&model.LibraryUse{Library: lib}, c.At, "Add a timeout", review, func(e editor) { dialects[lib].timeout(e, c) })
}

// AddKey sends one idempotency key with all attempts.
func (f *Fixer) AddKey(s *model.Site, a *model.Attempt) *Fix {
	key := dialects[a.Library].key
	if key == nil || !a.Direct {
		return nil
	}
	return f.write(&model.LibraryUse{Library: a.Library}, a.Innermost(), "Send one Idempotency-Key with all attempts",
		"check that the server honours it", func(e editor) { key(e, s, a) })
}

// RebuildBody gives each attempt the whole body.
func (f *Fixer) RebuildBody(_ *model.Site, a *model.Attempt) *Fix {
	body := dialects[a.Library].body
	if body == nil || !a.Direct {
		return nil
	}
	return f.write(&model.LibraryUse{Library: a.Library}, a.Innermost(), "Give each attempt the whole body", "", func(e editor) { body(e, a) })
}

// sender returns the library of the client that makes a call, which may be dressed as an *http.Client.
func (f *Fixer) sender(c *model.Call) *catalog.Library {
	if c.Client != nil {
		if name := typeName(f.pass.TypesInfo.TypeOf(c.Client)); name != nil && name.Pkg() != nil {
			return catalog.Find(name.Pkg().Path())
		}
	}
	return c.Library
}

// attemptsIn returns the attempts of a site that one closure makes.
func attemptsIn(s *model.Site, closure ast.Node) []*model.Attempt {
	return slices.DeleteFunc(slices.Clone(s.Attempts), func(a *model.Attempt) bool { return a.Closure != closure || a.Entry == nil })
}
