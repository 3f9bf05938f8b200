package hosts

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/semver"
)

const retryvet = "github.com/retryvet/retryvet"

// A Source says which retryvet to link: a checkout, or else a published version.
type Source struct{ Dir, Version string }

func (s Source) String() string {
	if s.Dir != "" {
		return "retryvet from " + s.Dir
	}
	return "retryvet " + s.Version
}

// Checkout returns the source in dir.
func Checkout(dir string) (Source, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return Source{}, err
	}
	data, err := os.ReadFile(filepath.Join(dir, "go.mod"))
	if err != nil {
		return Source{}, fmt.Errorf("%s is not a checkout of retryvet: %w", dir, err)
	}
	if path := modfile.ModulePath(data); path != retryvet {
		return Source{}, fmt.Errorf("%s is not a checkout of retryvet: it holds the module %q", dir, path)
	}
	return Source{Dir: dir, Version: "v0.0.0"}, nil
}

// DefaultSource returns the current folder if it is a checkout, or else own, the version of the running program.
func DefaultSource(own string) (Source, error) {
	if source, err := Checkout("."); err == nil {
		return source, nil
	}
	if !semver.IsValid(own) || strings.HasSuffix(own, "+dirty") {
		return Source{}, errors.New("this retryvet was not built from a published version; name a checkout of retryvet with -src DIR")
	}
	return Source{Version: own}, nil
}
