package driver

import (
	"errors"
	"fmt"
	"go/version"
	"runtime"
	"strings"
)

// checkAge returns one error in place of the many that a type checker has for code that is newer than itself.
func (r *run) checkAge(units []*unit) error {
	for _, u := range units {
		if u.err == nil || u.Error != nil || errors.Is(u.err, errImport) {
			continue
		}
		needed := u.goVersion()
		if u.Standard {
			needed = r.env.GOVERSION
		}
		if err := tooOldFor(needed); err != nil {
			return err
		}
	}
	return nil
}

// tooOldFor returns an error if the running program was built with an earlier Go than needed.
func tooOldFor(needed string) error {
	own, _, _ := strings.Cut(runtime.Version(), " ") // experiments may follow
	needed, _, _ = strings.Cut(needed, " ")
	if !version.IsValid(own) || version.Compare(version.Lang(needed), version.Lang(own)) <= 0 {
		return nil
	}
	return fmt.Errorf("this program was built with %s, and cannot read code for %s; install it again with that Go or a later one", own, version.Lang(needed))
}
