package spell

import (
	"cmp"
	"go/ast"
	"slices"
	"strings"
	"unicode"

	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// A helper is a declaration that fixes add at the end of a file.
type helper struct {
	slot  int // for [source.Patch.AtEnd]
	names []string
	doc   string // what follows the name; it also marks the helper as ours
	code  func(at source.Scope, name string) string
	// needs reports whether a fix to an attempt may add it. If nil, the fixes to statuses do.
	needs func(*model.Attempt) bool
}

// declare returns the name of a helper, and adds it unless an earlier fix did.
func (s Speller) declare(h helper) string {
	if name := s.existing(h); name != "" {
		return name
	}
	names := h.names
	if home := s.home(h); home != nil {
		s.Patch = home
	} else if suffix := s.suffix(h); suffix != "" {
		names = []string{names[0] + suffix}
	}
	name := s.FreshInPackage(names...)
	s.AtEnd(h.slot, "// "+name+" "+h.doc+"\n"+h.code(s.At(s.Syntax.Name.End()), name))
	return name
}

// existing returns the name under which this file can use a helper that is there already, or "".
func (s Speller) existing(h helper) string {
	for _, file := range s.Pass.Files {
		for _, comment := range file.Comments {
			name, doc, _ := strings.Cut(strings.TrimPrefix(comment.List[0].Text, "// "), " ")
			if strings.TrimSpace(doc) == h.doc && s.unshadowed(name) && (file == s.Syntax || s.AlwaysBuilt(file)) {
				return name
			}
		}
	}
	return ""
}

// unshadowed reports whether the package declares a name, and it means that throughout the file.
func (s Speller) unshadowed(name string) bool {
	for n := range ast.Preorder(s.Syntax) {
		if id, ok := n.(*ast.Ident); ok && id.Name == name {
			if obj := s.Info.Defs[id]; obj != nil && obj.Parent() != nil && obj.Parent() != s.Pass.Pkg.Scope() {
				return false
			}
		}
	}
	return s.Pass.Pkg.Scope().Lookup(name) != nil
}

// home returns the one file to which all fixes of the package add a helper, or nil if the host has each keep to its own.
func (s Speller) home(h helper) (home *source.Patch) {
	if !s.settings.Host.EditsAcrossFiles || !s.AlwaysBuilt(s.Syntax) {
		return nil
	}
	for _, site := range s.model.Sites() {
		written := cmp.Or(site.Written, site.Node)
		// Every fix asks, so judging each site of the chosen file again would be quadratic.
		if home != nil && source.Within(written, home.Syntax) || !s.needs(site, h) {
			continue
		}
		part := cmp.Or(s.In(written, s.settings), s.In(site.Node, s.settings))
		if part != nil && (home == nil || s.BaseName(part.Syntax) < s.BaseName(home.Syntax)) {
			home = part
		}
	}
	return home
}

// needs reports whether a fix to a site may add a helper.
func (s Speller) needs(site *model.Site, h helper) bool {
	return slices.ContainsFunc(site.Attempts, func(a *model.Attempt) bool {
		if h.needs != nil {
			return h.needs(a)
		}
		return site.IgnoresRetryAfter(a) || !site.RetriedPermanent(a, s.settings.RetryableStatuses).Empty()
	})
}

// suffix returns what tells the helpers of this file from those that fixes may
// be adding to other files. It is "" for the first file that may need any.
func (s Speller) suffix(h helper) string {
	own := s.BaseName(s.Syntax)
	first := s.AlwaysBuilt(s.Syntax)
	for _, file := range s.Pass.Files {
		holds := func(site *model.Site) bool { return source.Within(site.Node, file) && s.needs(site, h) }
		if s.BaseName(file) < own && s.AlwaysBuilt(file) && slices.ContainsFunc(s.model.Sites(), holds) {
			first = false
		}
	}
	if first {
		return ""
	}
	suffix := "For"
	for _, word := range strings.FieldsFunc(strings.TrimSuffix(own, ".go"), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		letters := []rune(word)
		suffix += string(unicode.ToUpper(letters[0])) + string(letters[1:])
	}
	return suffix
}

// called reports whether an earlier fix has put a call of one of the helpers in n.
func (s Speller) called(n ast.Node, helpers ...helper) bool {
	return slices.ContainsFunc(helpers, func(h helper) bool {
		return len(s.Uses(n, s.Pass.Pkg.Scope().Lookup(s.existing(h)))) > 0
	})
}
