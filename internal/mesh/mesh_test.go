package mesh_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/retryvet/retryvet/internal/mesh"
	"github.com/retryvet/retryvet/internal/outcome"
)

// Each archive holds files, and above them lines "QUESTION => ANSWER". A question is a call
// ("GET host /path", with * for what is unknown), one from outside ("edge GET service /path"),
// "guards HOST", "unread", or "read PATH" for the error of reading just that.
func TestRead(t *testing.T) {
	names, _ := filepath.Glob("testdata/*.txtar")
	for _, name := range names {
		t.Run(filepath.Base(name), func(t *testing.T) {
			archive, err := txtar.ParseFile(name)
			if err != nil {
				t.Fatal(err)
			}
			files, _ := txtar.FS(archive)
			if t.Chdir(t.TempDir()); os.CopyFS(".", files) != nil {
				t.Fatal("cannot unpack it")
			}
			for line := range strings.Lines(string(archive.Comment)) {
				if question, want, ok := strings.Cut(strings.TrimSpace(line), " => "); ok {
					if got := ask(t, strings.Fields(question)); got != want {
						t.Errorf("%s\n got %s\nwant %s", question, got, want)
					}
				}
			}
		})
	}
}

func ask(t *testing.T, words []string) string {
	if words[0] == "read" {
		_, err := mesh.Read(words[1:], nil)
		return fmt.Sprint(err)
	}
	config, err := mesh.Read([]string{"."}, nil)
	if err != nil {
		t.Fatal(err)
	}
	var answers []string
	switch words[0] {
	case "unread":
		for _, source := range config.Unread {
			answers = append(answers, fmt.Sprintf("%s:%d %s", source.File, source.Line, source.Resource))
		}
	case "guards":
		for _, guard := range config.Guards(mesh.ParseHost(words[1])) {
			answers = append(answers, guard.Setting)
		}
	default:
		last := len(words) - 1
		host := mesh.ParseHost(words[last-1])
		request := mesh.Request{Method: strings.Trim(words[last-2], "*"), Path: strings.ReplaceAll(words[last], "*", mesh.Hole)}
		routes := config.Outbound(host, request)
		if words[0] == "edge" {
			routes = config.Inbound(host.SameService, request)
		}
		for _, route := range routes {
			answer := describe(route)
			if path := route.Rewrite(request.Path); path != request.Path && words[0] != "edge" {
				answer += fmt.Sprint(", to ", route.Backends[0], path)
			}
			answers = append(answers, answer)
		}
	}
	if answers == nil {
		return "none"
	}
	return strings.Join(answers, " | ")
}

func describe(r *mesh.Route) string {
	text := fmt.Sprint("x", r.Attempts)
	if r.Attempts != 1 {
		samples := []outcome.Set{outcome.Dial, outcome.Error, outcome.Of(409), outcome.Of(429), outcome.Of(500), outcome.Of(503), outcome.Of(14)}
		for i, name := range strings.Fields("dial reset 409 429 500 503 unavailable") {
			if r.On.Meets(samples[i]) {
				text += " " + name
			}
		}
	}
	for _, figure := range [][2]string{{"waits", r.Waits.String()}, {"try", r.PerTry.String()}, {"all", r.Timeout.String()}, {"by", r.Default}} {
		if !slices.Contains([]string{"0s", ""}, figure[1]) {
			text += ", " + figure[0] + " " + figure[1]
		}
	}
	return strings.NewReplacer("-1ns", "?", "x-1", "x?").Replace(text)
}
