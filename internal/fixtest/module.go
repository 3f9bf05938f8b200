package fixtest

import (
	"embed"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/mod/modfile"

	"github.com/retryvet/retryvet/internal/rewrite/helper"
	"github.com/retryvet/retryvet/internal/settings"
)

const (
	modulePath = "cases"
	helpers    = helper.PackageName // the folder of the package that the command would write
)

var selector = regexp.MustCompile(`(\w*)\.([A-Z]\w*)`)

//go:embed testdata/faults
var testdata embed.FS

// A module is a temporary module with a folder for each program.
type module struct {
	t     *testing.T
	root  string
	goMod *modfile.File
	cases map[string]*testCase // by folder
	// members are the helpers that the programs name, and selected all that they select.
	members, selected []string
}

// newModule returns an empty module with the requirements of the one under test.
func newModule(t *testing.T) *module {
	out, err := exec.Command("go", "env", "GOMOD").Output()
	must(t, err)
	path := strings.TrimSpace(string(out))
	home := filepath.Dir(path)

	m := &module{t: t, cases: map[string]*testCase{}}
	m.root, err = filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	text, err := os.ReadFile(path)
	must(t, err)
	m.goMod, err = modfile.Parse(path, text, nil)
	must(t, err)
	must(t, m.goMod.AddModuleStmt(modulePath))
	for _, r := range m.goMod.Replace {
		if modfile.IsDirectoryPath(r.New.Path) {
			must(t, m.goMod.AddReplace(r.Old.Path, r.Old.Version, filepath.Join(home, r.New.Path), ""))
		}
	}
	sums, err := os.ReadFile(filepath.Join(home, "go.sum"))
	must(t, err)
	m.write("go.sum", string(sums))
	support, err := fs.Sub(testdata, "testdata")
	must(t, err)
	must(t, os.CopyFS(m.root, support))
	return m
}

// add writes a version of a case to the folder dir.
func (m *module) add(c *testCase, dir string, files sources) {
	m.cases[dir] = c
	path := modulePath + "/" + dir
	for name, text := range files {
		for _, match := range selector.FindAllStringSubmatch(text, -1) {
			if m.selected = append(m.selected, match[2]); strings.Contains(match[1], helpers) {
				m.members = append(m.members, match[2])
			}
		}
		if folder, ok := strings.CutSuffix(name, "/go.mod"); ok {
			m.nest(dir+"/"+folder, m.goMod.Go.Version)
		} else {
			m.write(dir+"/"+name, strings.ReplaceAll(text, `"`+modulePath+"/"+c.name+"/", `"`+path+"/"))
		}
	}
	if c.goVersion != "" {
		m.nest(dir, c.goVersion)
	}
}

// nest makes a folder a module of its own, and requires it.
func (m *module) nest(dir, goVersion string) {
	path := modulePath + "/" + dir
	m.write(dir+"/go.mod", "module "+path+"\n\ngo "+goVersion+"\n")
	must(m.t, m.goMod.AddRequire(path, "v0.0.0"))
	must(m.t, m.goMod.AddReplace(path, "", "./"+dir, ""))
}

// seal writes go.mod and the helpers, once all programs have been added.
func (m *module) seal() {
	text, err := helper.Source(nil, m.members, m.selected, settings.Default().Policy)
	must(m.t, err)
	m.write(helpers+"/"+helper.FileName, string(text))
	text, err = m.goMod.Format()
	must(m.t, err)
	m.write("go.mod", string(text))
}

func (m *module) write(name, text string) {
	path := filepath.Join(m.root, name)
	must(m.t, os.MkdirAll(filepath.Dir(path), 0o777))
	must(m.t, os.WriteFile(path, []byte(text), 0o666))
}
