package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/gotooltest"
	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/tools/go/analysis"

	"github.com/retryvet/retryvet/internal/driver"
	"github.com/retryvet/retryvet/internal/rule"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"retryvet":  main,
		"cacheprog": cacheProg,
		"toyvet": func() {
			start(driver.Tool{Facts: toyFacts, Rules: []*analysis.Analyzer{rule.New("unboundedretry", toyRule)}})
		},
	})
}

func TestScripts(t *testing.T) {
	// The scripts share the types of the standard library.
	cache := t.TempDir()
	bin := t.TempDir()
	if out, err := exec.Command("go", "build", "-buildvcs=false", "-o", bin, "../missingtimeout").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	checkout, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	params := testscript.Params{
		Dir:                 "testdata",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("RETRYVET_CACHE", cache)
			env.Setenv("PATH", bin+string(os.PathListSeparator)+env.Getenv("PATH"))
			env.Setenv("CHECKOUT", checkout)
			env.Setenv("GOPROXY", "off")
			env.Setenv("GOFLAGS", "-buildvcs=false")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"status":  cmdStatus,
			"mode":    cmdMode,
			"escape":  cmdEscape,
			"replace": cmdReplace,
		},
	}
	if err := gotooltest.Setup(&params); err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, params)
}

// "status N PROGRAM ARGS" runs a program that must exit with N.
func cmdStatus(ts *testscript.TestScript, _ bool, args []string) {
	got := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
}

// "mode MODE FILE" checks the type and permissions of a file, as ls shows them.
func cmdMode(ts *testscript.TestScript, _ bool, args []string) {
	info, err := os.Lstat(ts.MkAbs(args[1]))
	ts.Check(err)
	if got := fmt.Sprint(info.Mode()); got != args[0] {
		ts.Fatalf("%s has mode %s, want %s", args[1], got, args[0])
	}
}

// "escape FILES" replaces <CR> and <BOM>, which would be invisible in a script.
func cmdEscape(ts *testscript.TestScript, _ bool, args []string) {
	replacer := strings.NewReplacer("<CR>", "\r", "<BOM>", "\uFEFF")
	for _, name := range args {
		ts.Check(os.WriteFile(ts.MkAbs(name), []byte(replacer.Replace(ts.ReadFile(name))), 0o666))
	}
}

// "replace FILE OLD NEW" edits a file, which must hold OLD.
func cmdReplace(ts *testscript.TestScript, _ bool, args []string) {
	before, after, found := strings.Cut(ts.ReadFile(args[0]), args[1])
	if !found {
		ts.Fatalf("%s lacks %q", args[0], args[1])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(before+args[2]+after), 0o666))
}
