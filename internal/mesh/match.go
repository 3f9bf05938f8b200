package mesh

import (
	"regexp"
	"strings"
)

// Hole stands for a part of a path that is not known.
const Hole = "\x00"

// A Request is as much of one as the code shows.
type Request struct {
	Method string // "" if it is not known
	Path   string
}

// An answer says whether a request meets a condition.
type answer uint8

const (
	no answer = iota
	maybe
	yes
)

func sure(holds bool) answer {
	if holds {
		return yes
	}
	return no
}

// A match is the conditions of a route. The zero match takes every request.
type match struct {
	path, method text
	// other reports a condition on what the code does not show, such as a header.
	other bool
}

func (m match) test(r Request) answer {
	fit := min(m.path.test(r.Path), m.testMethod(r))
	if m.other {
		return min(fit, maybe)
	}
	return fit
}

func (m match) testMethod(r Request) answer {
	if r.Method == "" {
		return m.method.test(Hole)
	}
	return m.method.test(r.Method)
}

// A text is a condition on a string. The zero text takes any.
type text struct {
	exact, prefix string
	segments      bool // the prefix must end where a segment of the path does
	regex         *regexp.Regexp
	anyCase       bool
}

func (t text) test(s string) answer {
	exact, prefix := t.exact, t.prefix
	if t.anyCase && t.regex == nil {
		s, exact, prefix = strings.ToLower(s), strings.ToLower(exact), strings.ToLower(prefix)
	}
	known, _, partial := strings.Cut(s, Hole)
	switch {
	case t.regex != nil && !partial:
		return sure(t.regex.MatchString(s))
	case t.regex != nil:
		start, _ := t.regex.LiteralPrefix()
		return min(maybe, sure(strings.HasPrefix(start, known) || strings.HasPrefix(known, start)))
	case exact != "" && partial:
		return min(maybe, sure(MayEqual(s, exact)))
	case exact != "":
		return sure(s == exact)
	case prefix == "", prefix == "/":
		return yes
	}
	if t.segments {
		if prefix = strings.TrimSuffix(prefix, "/") + "/"; !partial {
			known += "/"
		}
	}
	if strings.HasPrefix(known, prefix) {
		return yes
	}
	return min(maybe, sure(partial && strings.HasPrefix(prefix, known)))
}

// MayEqual reports whether some text in place of the holes of s makes it whole.
func MayEqual(s, whole string) bool {
	parts := strings.Split(s, Hole)
	if len(parts) == 1 {
		return s == whole
	}
	rest, ok := strings.CutPrefix(whole, parts[0])
	for _, part := range parts[1 : len(parts)-1] {
		_, after, found := strings.Cut(rest, part)
		rest, ok = after, ok && found
	}
	return ok && strings.HasSuffix(rest, parts[len(parts)-1])
}

// replacing returns the rewrite that puts with in place of what a condition on the path has matched.
func (t text) replacing(with string) func(string) string {
	return func(path string) string {
		if t.exact != "" || t.regex != nil {
			return with
		}
		prefix, start := t.prefix, with
		if t.segments {
			prefix, start = strings.TrimSuffix(prefix, "/"), strings.TrimSuffix(with, "/")
		}
		if rest, ok := strings.CutPrefix(path, prefix); ok {
			return start + rest
		}
		return start + Hole
	}
}

// unknownPath is a rewrite that is not followed.
func unknownPath(string) string { return "/" + Hole }
