package main

import (
	"fmt"
	"go/ast"
	"go/token"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/tools/go/analysis"

	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/rewrite"
	"github.com/retryvet/retryvet/internal/rewrite/change"
	"github.com/retryvet/retryvet/internal/rule"
)

// toyRule, which toyvet runs in place of unboundedretry, does as the source tells it, so that
// scripts can make fixes clash and workers die. A comment
//
//	// toy | TEXT | ACTION | ARGS...
//
// acts if the code above the file's first such comment holds TEXT:
//
//	report                 reports TEXT, with no fix
//	fix | OLD | NEW...     reports it, with a fix that replaces each OLD; \n is a new line
//	review | OLD | NEW...  likewise, but the fix needs review
//	elsewhere              reports it, with a fix in the package's last file
//	settings               reports it, with the settings in the message
//	neighbour | FILE       reports it, with the text of a file beside it in the message
//	notice                 writes TEXT to standard error
//	touch | FILE           adds a line to FILE
//	panic, kill, interrupt panics, kills the worker, or interrupts the command and hangs
func toyRule(pass *rule.Pass) {
	logWork("rules", pass.Pass)
	for _, file := range pass.Files {
		content, err := os.ReadFile(pass.Fset.File(file.FileStart).Name())
		must(err)
		code, orders, _ := strings.Cut(string(content), toyMark)
		for order := range strings.SplitSeq(orders, toyMark) {
			order, _, _ = strings.Cut(order, "\n")
			if words := strings.Split(strings.TrimSpace(order), " | "); len(words) > 1 && strings.Contains(code, words[0]) {
				toy{pass, file, code}.act(words[0], words[1], words[2:])
			}
		}
	}
}

const toyMark = "// toy | "

var toyFacts = &analysis.Analyzer{
	Name:     "toyfacts",
	Doc:      "log the packages that are only imported",
	Requires: []*analysis.Analyzer{model.Analyzer},
	Run: func(pass *analysis.Pass) (any, error) {
		logWork("facts", pass)
		return nil, nil
	},
}

// logWork adds a line to the file that $TOYLOG names, if it is set.
func logWork(kind string, pass *analysis.Pass) {
	if name := os.Getenv("TOYLOG"); name != "" {
		appendLine(name, kind+" "+pass.Pkg.Path())
	}
}

type toy struct {
	pass *rule.Pass
	file *ast.File
	code string
}

func (t toy) act(text, action string, args []string) {
	at := t.find(text)
	f := rule.Finding{
		Category: "endless",
		At:       &ast.BadExpr{From: at.Pos, To: at.End},
		Message:  "found " + text,
		Advice:   "mend it by hand",
		Related:  []rule.Related{{Node: t.file.Name, Message: "in this package"}, {}, {Node: (*ast.Ident)(nil)}},
	}
	var fix *rewrite.Fix
	f.Plan = func() (*rule.Fix, *rule.Refusal) { return fix, nil }
	switch action {
	case "report":
	case "fix":
		fix = &rewrite.Fix{Title: "Mend " + text, Edits: t.edits(args)}
	case "review":
		fix = &rewrite.Fix{Title: "Mend " + text, Review: "check the callers", Effects: change.NewFailure, Edits: t.edits(args)}
	case "elsewhere":
		end := t.pass.Files[len(t.pass.Files)-1].End()
		fix = &rewrite.Fix{Title: "Mend " + text, Edits: []analysis.TextEdit{{Pos: end, End: end, NewText: []byte("\nvar _ int")}}}
	case "settings":
		f.Message = fmt.Sprint("settings ", t.pass.Settings.Policy.MaxAttempts, t.pass.Settings.RetryableStatuses)
	case "neighbour":
		content, err := os.ReadFile(filepath.Join(filepath.Dir(t.pass.Fset.File(at.Pos).Name()), args[0]))
		must(err)
		f.Message = strings.TrimSpace(string(content))
	case "notice":
		fmt.Fprintln(os.Stderr, "notice of", text)
		return
	default:
		misbehave(action, args)
		return
	}
	t.pass.Report(f)
}

func (t toy) find(text string) analysis.TextEdit {
	pos := t.file.FileStart + token.Pos(strings.Index(t.code, text))
	return analysis.TextEdit{Pos: pos, End: pos + token.Pos(len(text))}
}

func (t toy) edits(pairs []string) (edits []analysis.TextEdit) {
	for ; len(pairs) > 0; pairs = pairs[2:] {
		edit := t.find(pairs[0])
		edit.NewText = []byte(strings.ReplaceAll(pairs[1], `\n`, "\n"))
		edits = append(edits, edit)
	}
	return edits
}

func misbehave(action string, args []string) {
	switch action {
	case "touch":
		appendLine(args[0], "// saved meanwhile")
	case "kill":
		signalAndHang(os.Getpid(), os.Kill)
	case "interrupt":
		appendLine("worker.pid", fmt.Sprint(os.Getpid()))
		signalAndHang(os.Getppid(), os.Interrupt)
	default:
		panic("toy " + action)
	}
}

func signalAndHang(pid int, sig os.Signal) {
	process, err := os.FindProcess(pid)
	must(err)
	must(process.Signal(sig))
	time.Sleep(time.Hour)
}

func appendLine(name, line string) {
	f, err := os.OpenFile(name, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o666)
	must(err)
	fmt.Fprintln(f, line)
	must(f.Close())
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}
