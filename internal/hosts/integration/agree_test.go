package integration

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
)

// faults are the checks that must report on each file of the shop, sorted.
var faults = []string{
	"app/main.go layeredretry/nested",
	"billing/billing.go missingbackoff/no-jitter",
	"billing/billing.go nonidempotent/no-key",
	"billing/billing.go nontransient/status",
	"billing/billing.go spentbody/resent",
	"billing/billing.go spentbody/unclosed",
	"billing/billing.go unboundedretry/endless",
	"billing/rates.go missingbackoff/no-delay",
	"billing/rates.go retryafter/ignored",
	"legacy/legacy.go missingtimeout/none",
	"mail/mail.go missingtimeout/none",
	"orders/orders.go layeredretry/nested",
}

// faultsBut returns the faults that mention none of the words.
func faultsBut(words ...string) []string {
	return slices.DeleteFunc(slices.Clone(faults), func(fault string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(fault, word) })
	})
}

func (m *module) expect(reports []report, want []string) {
	m.Helper()
	var got []string
	for _, r := range withoutNotes(reports) {
		got = append(got, r.file()+" "+r.check())
	}
	if slices.Sort(got); !slices.Equal(got, want) {
		m.Errorf("got:%s\nwant:%s", lines(reports), lines(want))
	}
}

func withoutNotes(reports []report) []report { return slices.DeleteFunc(reports, report.isNote) }

// fault leaves out the advice that ends a message, since hosts differ in what they can fix.
func (r report) fault() string { return strings.SplitN(string(r), "; ", 2)[0] }

func sameFault(a, b report) bool { return a.fault() == b.fault() }

func lines[S ~string](items []S) (text string) {
	for _, item := range items {
		text += "\n\t" + string(item)
	}
	return text
}

// The steps share a folder, the caches and a session of gopls, so a stale result shows.
func TestHostsAgree(t *testing.T) {
	m := newModule(t)
	var opened []host
	for _, h := range hosts {
		opened = append(opened, h.open(m))
	}
	agreed := func(step string) []report {
		t.Helper()
		first := withoutNotes(opened[0].reports())
		for i, h := range opened[1:] {
			if got := withoutNotes(h.reports()); !slices.EqualFunc(got, first, sameFault) {
				t.Errorf("%s: %s reports:%s\nbut %s:%s", step, hosts[i+1].name, lines(got), hosts[0].name, lines(first))
			}
		}
		return first
	}

	m.expect(agreed("defaults"), faults)

	m.write(".retryvet.yml", "disable: [spentbody, missingbackoff/no-jitter]\nexclude: [legacy]\n")
	m.expect(agreed("settings"), faultsBut("spentbody", "no-jitter", "legacy"))

	m.write(".retryvet.yml", "include-tests: true\n")
	m.expect(agreed("other settings"), slices.Sorted(slices.Values(append(faultsBut(), "billing/billing_test.go missingtimeout/none"))))

	m.check(os.Remove(m.path(".retryvet.yml")))
	m.write("legacy/legacy.go", m.edited("legacy/legacy.go", "\treturn", "\t//retryvet:ignore missingtimeout a download may take hours\n\treturn"))
	m.write("billing/billing.go", m.edited("billing/billing.go", "func Charge", "//\n//retryvet:ignore nonidempotent/no-key the invoice has a number\nfunc Charge"))
	m.expect(agreed("suppressions"), faultsBut("legacy", "nonidempotent"))

	// Only what stock says of itself changes; what retry says comes from the caches.
	m.write("stock/stock.go", m.edited("stock/stock.go", "ctx, 5,", "ctx, 7,"))
	if got := lines(agreed("edited import")); !strings.Contains(got, "21 requests") {
		t.Errorf("no report counts 3 × 7 requests:%s", got)
	}

	m.write(".retryvet.yml", "strict: true\n")
	agreed("strict")
}

func TestNotes(t *testing.T) {
	const note = "examples/demo/demo.go:6:"
	for _, h := range hosts {
		t.Run(h.name, func(t *testing.T) {
			m := newModule(t)
			opened := h.open(m)
			shown := func() bool {
				return slices.ContainsFunc(opened.reports(), func(r report) bool { return r.isNote() && strings.HasPrefix(string(r), note) })
			}
			// JSON and an editor have a way to show that a note fails nothing.
			if got, want := shown(), h.name == "retryvet" || h.name == "gopls"; got != want {
				t.Errorf("the note is shown: %t, want %t", got, want)
			}
			if m.write(".retryvet.yml", "notes: true\n"); !shown() {
				t.Error("the note is not shown when asked for")
			}
		})
	}
}

func TestIncomplete(t *testing.T) {
	const calls = 150
	text := "package deep\n\nimport \"net\"\n\nfunc Connect(addr string) {\n\tfor f0(addr) != nil {\n\t}\n}\n"
	for i := range calls {
		text += fmt.Sprintf("\nfunc f%d(addr string) error { return f%d(addr) }\n", i, i+1)
	}
	text += fmt.Sprintf("\nfunc f%d(addr string) error {\n\t_, err := net.Dial(\"tcp\", addr)\n\treturn err\n}\n", calls)
	for _, h := range hosts {
		t.Run(h.name, func(t *testing.T) {
			m := newModule(t)
			m.write("deep/deep.go", text)
			m.sources = append(m.sources, "deep/deep.go")
			reports := withoutNotes(h.open(m).reports())
			if !slices.ContainsFunc(reports, func(r report) bool { return r.file() == "deep/deep.go" && r.check() == "retryvet/incomplete" }) {
				t.Errorf("nothing says that Connect was cut short:%s", lines(reports))
			}
		})
	}
}

func TestBulkFixesAreSafe(t *testing.T) {
	for _, h := range hosts {
		if h.name == "gopls" { // where a person chooses each fix
			continue
		}
		t.Run(h.name, func(t *testing.T) {
			m := newModule(t)
			h := h.open(m)
			h.fix()
			m.run(exits(0), "go", "vet", "./...")
			m.expect(h.reports(), faultsBut("spentbody", "missingbackoff", "retryafter"))
		})
	}
}

func TestFixesBuildAndAreClean(t *testing.T) {
	for _, h := range hosts {
		t.Run(h.name, func(t *testing.T) {
			m := newModule(t)
			m.write(".retryvet.yml", "fixes: all\ntotal-budget: 47s\nexclude: [app]\n")
			h := h.open(m)
			h.fix()
			m.run(exits(0), "go", "vet", "./...")
			m.expect(h.reports(), nil)
			m.expect(standalone{m}.reports(), nil)
			if got := m.read("legacy/legacy.go"); !strings.Contains(got, "47 * time.Second") && !strings.Contains(got, "47*time.Second") {
				t.Errorf("the fix ignores total-budget:\n%s", got)
			}
			if unformatted, _ := m.run(exits(0), "gofmt", "-d", "."); unformatted != "" {
				t.Errorf("the fixes are not formatted:\n%s", unformatted)
			}
		})
	}
}

func TestGoVet(t *testing.T) {
	m := newModule(t)
	_, out := m.run(exits(1), "go", "vet", "-vettool="+program("retryvet"), "-disable=missingtimeout", "./...")
	if got, want := strings.Count(out, ".go:"), len(faultsBut("missingtimeout")); got < want || strings.Contains(out, "legacy.go") {
		t.Errorf("want %d reports, none of missingtimeout:\n%s", want, out)
	}
}
