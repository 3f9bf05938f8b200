package rewrite

import (
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/rewrite/change"
	"github.com/retryvet/retryvet/internal/rewrite/loop"
)

// Cap limits the attempts and the time of a retry.
func (f *Fixer) Cap(s *model.Site) *Fix {
	return f.mend(s, loop.Cap, change.Cap)
}

// Schedule makes the waits of a retry grow, with jitter, up to a ceiling.
func (f *Fixer) Schedule(s *model.Site) *Fix {
	return f.mend(s, loop.Backoff, change.Backoff|change.Ceiling)
}

// StopOnPermanent ends a retry on the statuses that will not change.
func (f *Fixer) StopOnPermanent(s *model.Site, a *model.Attempt) *Fix {
	return f.mend(s, loop.Stop, change.Stop)
}

// ObeyRetryAfter makes a retry wait as long as the server asks.
func (f *Fixer) ObeyRetryAfter(s *model.Site, a *model.Attempt) *Fix {
	return f.mend(s, loop.RetryAfter, change.RetryAfter)
}

// mend returns the fix for one part of a retry, unless the fix for its layers does away with that code.
func (f *Fixer) mend(s *model.Site, part loop.Parts, inLibrary change.Parts) *Fix {
	var fix *Fix
	if s.Library != nil {
		fix = f.configure(s, inLibrary)
	}
	if fix == nil && (s.Library == nil || part.Has(loop.Stop|loop.RetryAfter)) {
		if parts, edits := f.loops().Mend(s); parts.Has(part) {
			title, review := parts.Describe()
			fix = offer(title, review, edits)
		}
	}
	if i := slices.IndexFunc(s.Attempts, layered); i >= 0 && f.loops().Wants(s, "layeredretry/nested") {
		layers, effect := f.oneLayer(s, s.Attempts[i])
		// A retry that yields all its attempts' failures sees no status any more.
		moot := effect == yields && fix == nil && part.Has(loop.Stop|loop.RetryAfter) && !slices.ContainsFunc(s.Attempts, needsOuter)
		if effect == removes || moot || layers != nil && fix != nil && overlap(layers.Edits, fix.Edits) {
			return layers
		}
	}
	return fix
}

// OneLayer leaves one retry where there were several.
func (f *Fixer) OneLayer(s *model.Site, a *model.Attempt) *Fix {
	fix, _ := f.oneLayer(s, a)
	return fix
}

// An effect is what the fix for layers does to the outer one.
type effect uint8

const (
	keeps effect = iota
	yields
	removes
)

// oneLayer also says what becomes of s itself. To remove it is the first
// choice, since it changes nothing for other users of the layer beneath, but
// only if that layer repeats all that is worth repeating.
func (f *Fixer) oneLayer(s *model.Site, a *model.Attempt) (*Fix, effect) {
	optional := !slices.ContainsFunc(a.Inner, func(layer model.Layer) bool {
		return !f.loops().Optional(layer) && (layer.Library == nil || !layer.Library.Retry.Selective)
	})
	if !optional && !slices.ContainsFunc(s.Attempts, needsOuter) {
		if fix := f.RemoveRetry(s); fix != nil {
			return fix, removes
		}
	}
	if len(a.Inner) == 1 && a.Inner[0].Library != nil {
		if fix := fromLibrary(f.libraries().SwitchOff(a.Inner[0].Library, a.Inner[0].Node)); fix != nil {
			return fix, keeps
		}
	}
	if optional {
		return nil, keeps
	}
	return offer("Give up on what the inner retry has repeated", enoughAttempts, f.loops().Yield(s)), yields
}

const enoughAttempts = "check that the retry that is left makes enough attempts"

// RemoveRetry leaves one attempt of a retry.
func (f *Fixer) RemoveRetry(s *model.Site) *Fix {
	if s.Library != nil {
		return fromLibrary(f.libraries().SwitchOff(s.Library, s.Node))
	}
	return offer("Remove the outer retry", enoughAttempts, f.loops().Remove(s))
}

func layered(a *model.Attempt) bool { return len(a.Inner) > 0 }

// needsOuter reports whether only the outer layer repeats some transient failure of an attempt.
func needsOuter(a *model.Attempt) bool { return !loop.Unrepeated(a).Empty() }

func overlap(a, b []analysis.TextEdit) bool {
	return slices.ContainsFunc(a, func(x analysis.TextEdit) bool {
		return slices.ContainsFunc(b, func(y analysis.TextEdit) bool {
			return x.Pos < y.End && y.Pos < x.End && (x.Pos != y.Pos || x.End != y.End || string(x.NewText) != string(y.NewText))
		})
	})
}

func (f *Fixer) loops() loop.Fixer {
	return loop.Fixer{Pass: f.pass, Model: f.model, Settings: f.settings}
}
