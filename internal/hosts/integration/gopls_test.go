package integration

import (
	"strings"
	"testing"
)

// awaitCount waits until gopls, unasked, shows n reports in a file. That must
// be its last word: it publishes an empty list while it is still analysing.
func (e *editor) awaitCount(name string, n int, what string) {
	e.Helper()
	e.await(what, func() bool { return len(e.diagnostics(name)) == n })
	if e.settle(); len(e.diagnostics(name)) != n {
		e.Fatalf("waited in vain for %s: %+v", what, e.diagnostics(name))
	}
}

func TestGoplsLinksAndFixesEveryReport(t *testing.T) {
	e := newEditor(newModule(t))
	e.expect(e.reports(), faults)
	for _, name := range e.sources {
		for _, d := range e.diagnostics(name) {
			if page := "/docs/checks/" + d.Source + ".md#" + d.Code; !strings.HasSuffix(d.CodeDescription.Href, page) {
				t.Errorf("%s links to %q, want %s", d.Source, d.CodeDescription.Href, page)
			}
			const warning, hint = 2, 4
			if isNote := strings.HasPrefix(d.Message, notePrefix); isNote && d.Severity != hint || !isNote && d.Severity != warning {
				t.Errorf("%q has severity %d", d.Message, d.Severity)
			}
			if name == "app/main.go" { // its fix would be in another package
				continue
			}
			if action := e.quickFix(name, d); len(action.Edit.DocumentChanges) == 0 {
				t.Errorf("%q edits nothing", action.Title)
			}
		}
	}
}

func TestGoplsFollowsUnsavedEdits(t *testing.T) {
	e := newEditor(newModule(t))
	e.awaitCount("mail/mail.go", 1, "the first report")

	e.change("web/web.go", e.edited("web/web.go", "Client{}", "Client{Timeout: 5e9}"))
	e.awaitCount("mail/mail.go", 0, "a timeout in web to end the report in mail")

	e.change("web/web.go", e.read("web/web.go"))
	e.awaitCount("mail/mail.go", 1, "its removal to bring the report back")

	e.change("legacy/legacy.go", e.read("legacy/legacy.go")+"\nfunc Head(url string) { (&http.Client{}).Head(url) }\n")
	e.awaitCount("legacy/legacy.go", 2, "a report on what was typed")
}

func TestGoplsFollowsSettings(t *testing.T) {
	e := newEditor(newModule(t))
	save := func(text string) {
		const changed = 2
		e.write(".retryvet.yml", text)
		e.notify("workspace/didChangeWatchedFiles", object{"changes": []object{{"uri": e.uri(".retryvet.yml"), "type": changed}}})
	}
	e.await("a watch on the settings", func() bool {
		e.mu.Lock()
		defer e.mu.Unlock()
		return strings.Contains(e.watched, ".retryvet.")
	})
	e.awaitCount("mail/mail.go", 1, "the first report")

	save("disable: [missingtimeout]\n")
	e.awaitCount("mail/mail.go", 0, "the check to be off")

	save("strict: true\nmax-atempts: 3\n")
	e.awaitCount("web/web.go", 1, "a complaint")
	if got := e.diagnostics("web/web.go")[0].Message; !strings.Contains(got, ".retryvet.yml:2") || !strings.Contains(got, "max-atempts") {
		t.Errorf("the complaint does not name the line and the key: %s", got)
	}

	save("")
	e.expect(e.reports(), faults)
}
