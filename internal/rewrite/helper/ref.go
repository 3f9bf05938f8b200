package helper

import (
	"go/ast"
	"go/types"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/rewrite/source"
	"github.com/retryvet/retryvet/internal/settings"
)

// Call spells a call of a helper.
func Call(at source.Scope, s settings.Settings, name string, args ...string) string {
	return Ref(at, s, name) + "(" + strings.Join(args, ", ") + ")"
}

// Ref spells the name of a helper, and sees to it that the fix declares the helper if nothing else does.
func Ref(at source.Scope, s settings.Settings, name string) string {
	d := find(name)
	if home := s.Host.Env.ModuleOf(at.Pass).Helpers; home != "" && !d.foreign {
		return at.Ref(home + "." + name) // the command writes it
	}
	for _, imported := range at.Pass.Pkg.Imports() {
		if obj := imported.Scope().Lookup(name); inSharedFile(at.File, obj) && hasMethods(obj, d) {
			return at.Ref(imported.Path() + "." + name)
		}
	}
	return local(at, s, d)
}

// Is reports whether obj is the helper called name, or a copy of it.
func Is(file *source.File, obj types.Object, name string) bool {
	return obj != nil && (inSharedFile(file, obj) && obj.Name() == name || slices.Contains(copies(file, find(name)), obj))
}

func inSharedFile(file *source.File, obj types.Object) bool {
	return obj != nil && filepath.Base(file.Pass.Fset.Position(obj.Pos()).Filename) == FileName
}

// hasMethods reports whether obj is complete. The shared package holds only the methods that were used so far.
func hasMethods(obj types.Object, d *decl) bool {
	return !slices.ContainsFunc(d.methods(), func(m *decl) bool {
		return ast.IsExported(m.name) && source.Member(obj.Type(), m.name) == nil
	})
}

// local returns the name of a copy of a helper in the package.
func local(at source.Scope, s settings.Settings, d *decl) string {
	for _, obj := range copies(at.File, d) {
		if at.Sees(obj) {
			return obj.Name()
		}
	}
	suffix := suffix(at.File, s)
	name := at.FreshInPackage(source.Unexported(d.name)+suffix, "retry"+title(d.name)+suffix)
	at.Provide(name, d.order, func(top source.Scope) string {
		replace := func(r ref) string {
			switch {
			case r.figure != nil:
				return top.Duration(r.figure(s.Policy))
			case r.path != "":
				return top.Ref(r.path + "." + r.name)
			case r.name == d.name:
				return name
			case d.foreign && ast.IsExported(r.name):
				return Ref(top, s, r.name)
			}
			return local(top, s, find(r.name))
		}
		code := d.spell(name, replace)
		for _, method := range d.methods() {
			code += "\n\n" + method.spell(method.name, replace)
		}
		return source.Format(code)
	})
	return name
}

// copies returns what earlier fixes have appended for a helper, as far as the file may use it. A copy is known by its comment.
func copies(file *source.File, d *decl) (found []types.Object) {
	type byComment map[string][]types.Object // less the name that begins it
	pass := file.Pass
	documented := source.Shared(pass, func() byComment {
		objects := make(byComment)
		for _, syntax := range pass.Files {
			for _, node := range syntax.Decls {
				if name, receiver, doc := declared(node); doc != nil && receiver == "" {
					comment := strings.TrimPrefix(doc.List[0].Text, "// "+name)
					objects[comment] = append(objects[comment], pass.Pkg.Scope().Lookup(name))
				}
			}
		}
		return objects
	})
	firstLine, _, _ := strings.Cut(d.doc, "\n")
	return slices.DeleteFunc(slices.Clone(documented[firstLine]), func(obj types.Object) bool {
		return obj == nil || !file.SharesBuilds(obj.Pos())
	})
}

// suffix tells the copies in this file from those that other fixes may be appending to other files at the same
// time. The first file with a fault needs none. Nor does any under the command, which applies such fixes in turn.
func suffix(file *source.File, s settings.Settings) string {
	type firstFile string
	own := file.BaseName(file.Syntax)
	first := source.Shared(file.Pass, func() (first firstFile) {
		for _, syntax := range file.Pass.Files {
			if name := firstFile(file.BaseName(syntax)); (first == "" || name < first) && hasFault(file, syntax) && source.AlwaysBuilt(file.Pass.Fset, syntax) {
				first = name
			}
		}
		return first
	})
	inTurn := s.Host.Env.ModuleOf(file.Pass).Path != "" && source.AlwaysBuilt(file.Pass.Fset, file.Syntax)
	if string(first) == own || inTurn || len(file.Pass.Files)+len(file.Pass.IgnoredFiles) == 1 {
		return ""
	}
	suffix := "For"
	for _, word := range strings.FieldsFunc(strings.TrimSuffix(own, ".go"), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		suffix += title(word)
	}
	return suffix
}

// hasFault guesses whether a file will get a fix. A wrong guess costs only a longer name.
func hasFault(file *source.File, syntax *ast.File) bool {
	m := file.Pass.ResultOf[model.Analyzer].(*model.Model)
	return len(m.SitesIn(syntax)) > 0 ||
		slices.ContainsFunc(m.Calls(), func(c *model.Call) bool { return c.Hangs() && source.Within(c.At, syntax) })
}

func title(word string) string {
	letters := []rune(word)
	letters[0] = unicode.ToUpper(letters[0])
	return string(letters)
}

// ReadsOnlyHeaders reports whether obj is a helper. None reads the body of a response that it is given.
func ReadsOnlyHeaders(file *source.File, obj types.Object) bool {
	return slices.ContainsFunc(all(), func(d *decl) bool { return d.receiver == "" && Is(file, obj, d.name) })
}
