package settings

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
)

// slips are the lines that people often leave in a settings file, and for which
// the YAML parser names neither the cause nor, always, the line.
var slips = []struct {
	line  *regexp.Regexp
	cause string
}{
	{regexp.MustCompile(`^(<{7}|={7}|>{7}|\|{7})(\s|$)`), "this is a marker of a merge conflict; resolve the conflict"},
	{regexp.MustCompile("^```"), "this is a fence from Markdown; remove it"},
	{regexp.MustCompile(`^ *\t\s*[^\s#]`), "this line is indented with a tab; YAML needs spaces"},
	{regexp.MustCompile(`^[ -]*\x{A0}|^[^#'"]*:\x{A0}`), "this line has a no-break space; type an ordinary one"},
	{regexp.MustCompile(`^([^#]*([-:]\s|[\[,])|)\s*\*([\w-]*[*./?]|\s*($|[,\]]))`), `YAML takes a leading * for an alias; put the pattern in quotes, as in "*_mock.go"`},
	{regexp.MustCompile(`^[\w-]+(:[^\s]|\s*=)`), `want a colon and a space after the key, as in "strict: true"`},
}

var parserError = regexp.MustCompile(`^yaml: (?:line (\d+): )?(.*)`)

// syntaxError explains why content is not the YAML that it should be: by a slip if it has one, or else by err.
func syntaxError(content []byte, err error) error {
	lines := strings.Split(strings.TrimPrefix(string(content), "\uFEFF"), "\n")
	for _, slip := range slips {
		for i, line := range lines {
			if slip.line.MatchString(line) {
				return &Error{i + 1, errors.New(slip.cause)}
			}
		}
	}
	m := parserError.FindStringSubmatch(err.Error())
	switch {
	case m == nil:
		return err
	case strings.Contains(m[2], "UTF-8"):
		return errors.New("the file is not UTF-8; save it with that encoding")
	case m[1] == "":
		return errors.New("not valid YAML: " + m[2])
	}
	line, _ := strconv.Atoi(m[1]) // it is all digits
	return &Error{line, errors.New("not valid YAML: " + m[2])}
}
