// Package settings holds the one type that configures retryvet in every host.
//
// Each setting is declared once, in flags.go. Its flag and its key in
// .retryvet.yml have the same name and take the same values.
package settings

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"time"

	"github.com/retryvet/retryvet/internal/checks"
)

// The values of [Settings.Fixes].
const (
	AllFixes  = "all"
	SafeFixes = "safe" // only the fixes that need no review
)

// Settings are what a user can choose. Copies share no state that a change to one would reach.
type Settings struct {
	// Switches turn checks on or off, and Strict turns on those that they leave alone.
	Switches ByCheck[bool]
	Strict   bool
	Levels   ByCheck[checks.Level]
	// FailOn is the least level at which a report fails the command.
	FailOn checks.Level
	// Exclude holds absolute patterns of the files and folders that are not reported on.
	Exclude []string
	// IncludeTests also reports on test files, and gives the helpers of tests more than notes.
	IncludeTests bool
	// Fixes says which fixes the rules attach. A host that applies them in bulk cannot
	// tell them apart, so only one that offers them singly asks for all.
	Fixes  string
	Policy Policy
	// IdempotencyHeaders name further headers that make a POST safe to repeat.
	IdempotencyHeaders []string
	// RetryableStatuses name further HTTP statuses that are worth repeating.
	RetryableStatuses []int
	// InboundRetries and OutboundRetries hold, by name, how often the layers outside the code
	// retry: those in front of its handlers, and those behind its clients.
	InboundRetries, OutboundRetries map[string]int
	// RetryHelper names the team's own retry function, as "import/path.Func".
	RetryHelper string
	// RetryOwner names the layer that keeps its retry where several are nested: a package, or a function in one.
	RetryOwner string
	// Notes prints the notes, which are otherwise only counted or left out.
	Notes bool
	// Baseline is the absolute path of the file whose reports are left out.
	Baseline string
	// MaxRequests is the most that one path of the map may send, or 0 for no limit.
	MaxRequests int
	// Mesh holds the absolute paths of the files and folders that configure a mesh.
	Mesh []string
	// Values holds the production values of flags and variables, by name.
	Values map[string]string
	Map

	Host Host
}

// A Policy holds the figures that fixes write.
type Policy struct {
	MaxAttempts    int
	BaseDelay      time.Duration
	MaxDelay       time.Duration
	AttemptTimeout time.Duration
	TotalBudget    time.Duration
	StartupBudget  time.Duration
	MaxFanOut      int
	MaxInFlight    int
}

// A Host holds what the program that runs the rules chooses, not the user.
type Host struct {
	// AppliesNolint leaves //nolint comments to the host, which would otherwise call them unused.
	AppliesNolint bool
	// ReadsDetails asks for every finding by itself, also notes and silenced ones. The host
	// tells them apart by the rules' results, and merges those of one cause.
	ReadsDetails bool
	// OffersAll asks for notes, and for fixes that need review, since a person chooses among them.
	OffersAll bool
	// EditsAcrossFiles lets a fix edit any file of its package. Some hosts would drop such an edit and keep the rest.
	EditsAcrossFiles bool
	// WantsMap asks for the paths through retries, in place of any check.
	WantsMap bool
	// Asked is the line that is to be explained, if any.
	Asked Line
	Env   Env
}

// A Line is one of a file, which has an absolute name.
type Line struct {
	File string
	Line int
}

// Default returns the settings that hold when the user chooses nothing.
func Default() Settings {
	return Settings{
		FailOn: checks.Warning,
		Fixes:  SafeFixes,
		Policy: Policy{
			MaxAttempts:    4,
			BaseDelay:      250 * time.Millisecond,
			MaxDelay:       8 * time.Second,
			AttemptTimeout: 10 * time.Second,
			TotalBudget:    30 * time.Second,
			StartupBudget:  5 * time.Minute,
			MaxFanOut:      8,
			MaxInFlight:    256,
		},
	}
}

// OfferingAll returns the settings for a host in which a person chooses each fix.
func (s Settings) OfferingAll() Settings {
	s.Fixes, s.Host.OffersAll = AllFixes, true
	return s
}

// WantsAllFixes reports whether the host gets the fixes that need review, and those of notes.
func (s Settings) WantsAllFixes() bool { return s.Fixes == AllFixes || s.Host.OffersAll }

// Enabled reports whether the check called "analyzer/category" is on.
func (s Settings) Enabled(check string) bool {
	return !s.Host.WantsMap && s.Switches.get(check, s.Strict || !checks.Named(check).OffByDefault)
}

// Level returns the level of the check called "analyzer/category".
func (s Settings) Level(check string) checks.Level {
	return s.Levels.get(check, checks.Named(check).Level)
}

// HarmlessLevel returns the level of a report of the check where nothing shows that it does harm.
func (s Settings) HarmlessLevel(check string) checks.Level { return s.Levels.get(check, checks.Note) }

// Fails reports whether a report of this level fails the command.
func (s Settings) Fails(level checks.Level) bool { return level.Compare(s.FailOn) >= 0 }

// Validate refuses figures that contradict each other.
func (s Settings) Validate() error {
	switch p := s.Policy; {
	case p.BaseDelay > p.MaxDelay:
		return fmt.Errorf("base-delay (%v) is longer than max-delay (%v)", p.BaseDelay, p.MaxDelay)
	case p.AttemptTimeout >= p.TotalBudget:
		return fmt.Errorf("attempt-timeout (%v) leaves no time for a retry within total-budget (%v)", p.AttemptTimeout, p.TotalBudget)
	}
	return nil
}

// JSON returns all of s, in the form in which it travels to another process.
func (s Settings) JSON() []byte {
	data, _ := json.Marshal(s) // it is plain data
	return data
}

// Digest returns hexadecimal digits that change with any setting, for the keys of caches.
func (s Settings) Digest() string {
	sum := sha256.Sum256(s.JSON())
	return fmt.Sprintf("%x", sum[:12])
}
