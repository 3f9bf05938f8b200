package settings

import (
	"flag"
	"os"
	"strings"
	"testing"
)

func TestManualListsEverySetting(t *testing.T) {
	manual, err := os.ReadFile("../../docs/settings.md")
	if err != nil {
		t.Fatal(err)
	}
	var flags flag.FlagSet
	new(Settings).Register(&flags)
	flags.VisitAll(func(f *flag.Flag) {
		if !strings.Contains(string(manual), "`"+f.Name+"`") {
			t.Errorf("docs/settings.md lacks %s", f.Name)
		}
	})
}
