package integration

import (
	"strings"
	"testing"
)

// set adds a line to the settings of retryvet in .golangci.yml.
func (h golangciLint) set(line string) {
	const settings = "\n        settings:\n"
	h.write(".golangci.yml", h.edited(".golangci.yml", settings, settings+"          "+line+"\n"))
}

func TestGolangciExampleWorksAsCopied(t *testing.T) {
	m := newModule(t)
	m.run(exits(0), program("golangci-lint"), "config", "verify")
	out, _ := m.run(exits(1), program("golangci-lint"), "run", "--allow-parallel-runners")
	if got := strings.Count(out, " (retryvet)\n"); got != len(faults) {
		t.Errorf("%d issues, want %d:\n%s", got, len(faults), out)
	}
}

func TestGolangciSettingsOverrideTheFile(t *testing.T) {
	h := golangciLint{newModule(t)}
	h.write(".retryvet.yml", "disable: [spentbody, layeredretry]\n")
	h.set("enable: [layeredretry]")
	h.set("exclude: [mail/mail.go]")
	h.expect(h.reports(), faultsBut("spentbody", "mail"))

	h.set("max-atempts: 3")
	if _, got := h.lint(exits(3)); !strings.Contains(got, "max-atempts") || !strings.Contains(got, "max-attempts") {
		t.Errorf("the error does not name the setting and its right spelling: %s", got)
	}
}

func TestGolangciNolint(t *testing.T) {
	h := golangciLint{newModule(t)}
	h.write("orders/orders.go", h.edited("orders/orders.go", "func Place", "//nolint:retryvet // stock is being rewritten\nfunc Place"))
	h.write("legacy/legacy.go", h.edited("legacy/legacy.go", "Get(url)", "Get(url) //nolint:retryvet // a download may take hours"))
	h.expect(h.reports(), faultsBut("orders", "legacy"))

	// Both comments are in use.
	h.lint(exits(0), "--enable-only=nolintlint", "./orders", "./legacy")
}
