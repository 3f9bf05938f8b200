package output

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"honnef.co/go/tools/sarif"

	"github.com/retryvet/retryvet/internal/baseline"
	"github.com/retryvet/retryvet/internal/checks"
	"github.com/retryvet/retryvet/internal/driver"
	"github.com/retryvet/retryvet/internal/folder"
)

// These types add the properties that package sarif lacks.
type (
	sarifLog struct {
		sarif.Log
		Runs []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver sarifDriver `json:"driver"`
		} `json:"tool"`
		Invocations []sarifInvocation `json:"invocations"`
		ColumnKind  string            `json:"columnKind"`
		Results     []sarifResult     `json:"results"`
	}
	sarifDriver struct {
		sarif.ToolComponent
		Rules []sarifRule `json:"rules"`
	}
	sarifRule struct {
		sarif.ReportingDescriptor
		FullDescription sarif.Message `json:"fullDescription"`
	}
	sarifInvocation struct {
		sarif.Invocation
		Notifications []sarifNotification `json:"toolExecutionNotifications,omitempty"`
	}
	sarifNotification struct {
		Level   string        `json:"level"`
		Message sarif.Message `json:"message"`
	}
	sarifResult struct {
		sarif.Result
		PartialFingerprints map[string]string `json:"partialFingerprints"`
	}
)

// SARIF prints a log of version 2.1.0, with paths relative to the checkout.
func (p *Printer) SARIF(result *driver.Result, toolVersion string) error {
	run := sarifRun{ColumnKind: "utf16CodeUnits", Results: []sarifResult{}}
	run.Tool.Driver.ToolComponent = sarif.ToolComponent{Name: "retryvet", Version: toolVersion, InformationURI: checks.Home}
	for _, c := range checks.All() {
		run.Tool.Driver.Rules = append(run.Tool.Driver.Rules, p.sarifRule(c))
	}

	invocation := sarifInvocation{Invocation: sarif.Invocation{ExecutionSuccessful: len(result.Failures) == 0}}
	for _, f := range result.Failures {
		invocation.Notifications = append(invocation.Notifications, sarifNotification{sarif.Error, sarifText(p.describe(f))})
	}
	run.Invocations = []sarifInvocation{invocation}

	places := sarifPlaces{root: folder.Checkout(p.Dir)}
	twins := make(map[baseline.Entry]int)
	for _, r := range result.Reports {
		found := sarif.Result{
			RuleID:       r.Check(),
			Kind:         sarif.Fail,
			Level:        string(r.Level),
			Message:      sarifText(r.Message),
			Locations:    []sarif.Location{{PhysicalLocation: places.location(r.Posn, r.End)}},
			Suppressions: []sarif.Suppression{},
		}
		if result.Fixable(r) {
			found.Fixes = []sarif.Fix{places.fix(r.Fixes[0])}
		}
		for i, related := range r.Related {
			found.RelatedLocations = append(found.RelatedLocations,
				sarif.Location{ID: i + 1, Message: new(sarifText(related.Message)), PhysicalLocation: places.location(related.Posn, related.End)})
		}
		entry := baseline.EntryOf(r)
		twins[entry]++
		fingerprints := map[string]string{"retryvet/v1": fmt.Sprintf("%.16x:%d", sha256.Sum256([]byte(entry.String())), twins[entry])}
		if hash := places.source.lineHash(r.Posn); hash != "" {
			fingerprints["primaryLocationLineHash"] = hash
		}
		run.Results = append(run.Results, sarifResult{found, fingerprints})
	}
	return p.encode(sarifLog{sarif.Log{Version: sarif.Version, Schema: "https://json.schemastore.org/sarif-2.1.0.json"}, []sarifRun{run}})
}

func (p *Printer) sarifRule(c checks.Check) sarifRule {
	return sarifRule{
		sarif.ReportingDescriptor{
			ID:                   c.Name,
			ShortDescription:     sarif.Message{Text: c.Summary},
			Help:                 sarif.Message{Text: explanation(c), Markdown: c.Markdown},
			HelpURI:              c.URL,
			DefaultConfiguration: sarif.ReportingConfiguration{Enabled: p.Settings.Enabled(c.Name), Level: string(p.Settings.Level(c.Name))},
		},
		sarif.Message{Text: c.Finds},
	}
}

// A viewer takes braces for placeholders, and brackets for links.
var sarifEscapes = strings.NewReplacer("{", "{{", "}", "}}", "[", `\[`, "]", `\]`)

func sarifText(text string) sarif.Message { return sarif.Message{Text: sarifEscapes.Replace(text)} }

// sarifPlaces turns Go's positions, which count bytes, into SARIF's.
type sarifPlaces struct {
	root   string
	source sourceFile
}

func (s *sarifPlaces) artifact(file string) sarif.ArtifactLocation {
	name, inside := folder.Below(s.root, file)
	uri := url.URL{Path: filepath.ToSlash(name)}
	if inside {
		return sarif.ArtifactLocation{URI: uri.String(), URIBaseID: "%SRCROOT%"}
	}
	uri.Scheme, uri.Path = "file", "/"+strings.TrimPrefix(uri.Path, "/")
	return sarif.ArtifactLocation{URI: uri.String()}
}

func (s *sarifPlaces) region(start, end driver.Position) sarif.Region {
	region := sarif.Region{StartLine: max(start.Line, 1), StartColumn: s.source.utf16Column(start)}
	if end.File == start.File && end.Column > 0 {
		region.EndLine, region.EndColumn = end.Line, s.source.utf16Column(end)
	}
	return region
}

func (s *sarifPlaces) location(start, end driver.Position) sarif.PhysicalLocation {
	return sarif.PhysicalLocation{ArtifactLocation: s.artifact(start.File), Region: s.region(start, end)}
}

func (s *sarifPlaces) fix(fix driver.Fix) sarif.Fix {
	result, edits := sarif.Fix{Description: sarifText(fix.Title)}, fix.ByFile()
	for _, file := range slices.Sorted(maps.Keys(edits)) {
		change := sarif.ArtifactChange{ArtifactLocation: s.artifact(file)}
		for _, e := range edits[file] {
			change.Replacements = append(change.Replacements, sarif.Replacement{
				DeletedRegion:   s.region(s.source.position(file, e.Start), s.source.position(file, e.End)),
				InsertedContent: sarif.ArtifactContent{Text: e.New},
			})
		}
		result.ArtifactChanges = append(result.ArtifactChanges, change)
	}
	return result
}
