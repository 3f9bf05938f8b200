package checks

import (
	"reflect"
	"testing"
)

func TestPagesAreComplete(t *testing.T) {
	// No short code shows these, or none under the default settings.
	noExample := map[string]bool{"retryvet/incomplete": true, "missingbudget/bypass": true}
	for _, c := range All() {
		for field, value := range reflect.ValueOf(c).Fields() {
			if value.Kind() == reflect.String && value.IsZero() && (field.Name != "Example" || !noExample[c.Name]) {
				t.Errorf("%s has no %s", c.Name, field.Name)
			}
		}
		if c.Level != Error && c.Level != Warning {
			t.Errorf("%s has the level %q", c.Name, c.Level)
		}
	}
}

func TestOffByDefault(t *testing.T) {
	page := parsePage("# a\r\n\r\nReports.\r\n\r\n## on\r\n\r\nOne.\r\n\r\nLevel: error\r\n\r\n## off\r\n\r\nTwo.\r\n\r\nLevel: warning, off by default\r\n")
	on, off := page.Checks[0], page.Checks[1]
	if on.Name != "a/on" || on.Level != Error || on.OffByDefault || off.Name != "a/off" || off.Level != Warning || !off.OffByDefault {
		t.Errorf("got %+v", page.Checks)
	}
}
