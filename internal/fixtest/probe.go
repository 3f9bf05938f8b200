package fixtest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os/exec"
	"strings"
)

const probeMain = `package cases

import (
	"testing"

%s)

func run(t *testing.T, name string, probe func(*testing.T)) {
	t.Run(name, func(t *testing.T) {
		t.Chdir(name)
		probe(t)
	})
}

func Test(t *testing.T) {
%s}
`

// probe runs the probes of cases in one binary, and returns the output of each that fails.
func (m *module) probe(cases []*testCase) map[string]string {
	if len(cases) == 0 {
		return nil
	}
	var imports, runs strings.Builder
	for i, c := range cases {
		// As an ordinary package, a probe can be linked with the others.
		m.write("probes/"+c.name+"/probe.go", c.probe)
		fmt.Fprintf(&imports, "\tp%d \"%s/probes/%s\"\n", i, modulePath, c.name)
		fmt.Fprintf(&runs, "\trun(t, %q, p%d.TestProbe)\n", c.name, i)
	}
	m.write("probes_test.go", fmt.Sprintf(probeMain, &imports, &runs))

	cmd := exec.Command("go", "test", "-json", "-vet=off", "-count=1", "-timeout=2m", ".")
	cmd.Dir = m.root
	out, _ := cmd.CombinedOutput() // the events tell a failed probe from a failed run

	outputs, failures, ended := map[string]string{}, map[string]string{}, 0
	var log strings.Builder
	for line := range bytes.Lines(out) {
		var event struct{ Action, Test, Output string }
		if json.Unmarshal(line, &event) != nil {
			event.Output = string(line)
		}
		name, subtest, _ := strings.Cut(strings.TrimPrefix(event.Test, "Test/"), "/")
		if !strings.HasPrefix(event.Output, "=== ") && !strings.HasPrefix(event.Output, "--- PASS") {
			outputs[name] += event.Output
			log.WriteString(event.Output)
		}
		if !strings.HasPrefix(event.Test, "Test/") || subtest != "" {
			continue
		}
		switch event.Action {
		case "fail":
			failures[name] = outputs[name]
			ended++
		case "pass":
			ended++
		}
	}
	if ended != len(cases) {
		m.t.Fatalf("%d of %d probes ran to their end:\n%s", ended, len(cases), &log)
	}
	return failures
}
