package catalog

import (
	"slices"
	"strings"
)

// A SettingRole is what a function does for a program's settings.
type SettingRole uint8

// The roles.
const (
	NoSetting      SettingRole = iota
	ReadsEnv                   // returns the environment variable that its argument names
	DeclaresFlag               // returns a pointer to a flag: name, perhaps a letter, default, usage
	BindsFlag                  // the same, but takes the pointer first
	SetsDefault                // gives a named setting its default
	ReadsSetting               // returns the flag or setting that its argument names
	ParsesNumber               // turns a text into a number or a flag
	ParsesDuration             // turns a text into a duration
	FirstNonZero               // cmp.Or
)

// Reads reports whether the function brings a setting into the program.
func (r SettingRole) Reads() bool { return ReadsEnv <= r && r <= ReadsSetting }

var settingFuncs = map[string]SettingRole{
	"os.Getenv": ReadsEnv, "os.LookupEnv": ReadsEnv, "syscall.Getenv": ReadsEnv,
	"strconv.Atoi": ParsesNumber, "strconv.ParseInt": ParsesNumber, "strconv.ParseUint": ParsesNumber,
	"strconv.ParseFloat": ParsesNumber, "strconv.ParseBool": ParsesNumber,
	"time.ParseDuration": ParsesDuration, "cmp.Or": FirstNonZero,
}

var flagTypes = strings.Fields("Bool Duration Float32 Float64 Int Int8 Int16 Int32 Int64 String Uint Uint8 Uint16 Uint32 Uint64")

// SettingRoleOf returns the role of a function, such as "FlagSet.IntVar" in package flag.
func SettingRoleOf(pkg, name string) SettingRole {
	if pkg != "flag" && pkg != "github.com/spf13/pflag" && pkg != "github.com/spf13/viper" {
		return settingFuncs[pkg+"."+name]
	}
	name = strings.TrimPrefix(strings.TrimPrefix(name, "FlagSet."), "Viper.")
	if name == "SetDefault" {
		return SetsDefault
	}
	if typ, ok := strings.CutPrefix(name, "Get"); ok && slices.Contains(flagTypes, typ) {
		return ReadsSetting
	}
	switch typ, binds := strings.CutSuffix(strings.TrimSuffix(name, "P"), "Var"); {
	case !slices.Contains(flagTypes, typ):
		return NoSetting
	case binds:
		return BindsFlag
	}
	return DeclaresFlag
}

// FillsConfig reports whether a function is named like one that fills a struct from a file or the environment.
func FillsConfig(name string) bool {
	return beginsWith(name, []string{"unmarshal", "decode", "parse", "process", "load", "read", "bind", "must", "set"})
}

// TunesRetries reports whether a function or a field is named like one that sets how often something is tried.
func TunesRetries(name string) bool {
	name = strings.ToLower(name)
	tries := strings.Contains(name, "tries") && !strings.Contains(name, "entries") && !strings.Contains(name, "countries") && !strings.Contains(name, "registries")
	return tries || strings.Contains(name, "retry") || strings.Contains(name, "attempt") || strings.Contains(name, "backoff")
}

// NamesLimit reports whether a setting is named like the most of something.
func NamesLimit(name string) bool {
	name = strings.ToLower(lastName(name))
	return strings.Contains(name, "max") || strings.Contains(name, "limit") || strings.Contains(name, "times")
}

// The struct tags by which decoders of settings name a variable, and give a default.
var (
	VariableTags = []string{"env", "envconfig"}
	DefaultTags  = []string{"default", "envDefault", "env-default"}
	// DefaultOptions gives the prefix of a default among the comma-separated options of a tag.
	DefaultOptions = [][2]string{{"env", "default="}, {"envconfig", "default="}, {"conf", "default:"}, {"kong", "default="}}
)

// A ContainerRole is what a function of a dependency-injection container does.
type ContainerRole uint8

// The roles.
const (
	NoContainer ContainerRole = iota
	Registers                 // returns the functions in its last argument as an option
	Annotates                 // returns its first argument
	Starts                    // calls all that its arguments register
)

const fxPath = "go.uber.org/fx"

var containerFuncs = map[string]ContainerRole{
	"Provide": Registers, "Invoke": Registers, "Decorate": Registers, "Options": Registers, "Module": Registers,
	"Annotate": Annotates, "New": Starts,
}

// ContainerRoleOf returns the role of a function.
func ContainerRoleOf(pkg, name string) ContainerRole {
	if pkg != fxPath {
		return NoContainer
	}
	return containerFuncs[name]
}

// IsSlotMarker reports whether embedding a type makes a struct stand for several parameters or results.
func IsSlotMarker(pkg, name string) bool {
	return (pkg == fxPath || pkg == "go.uber.org/dig") && (name == "In" || name == "Out")
}
