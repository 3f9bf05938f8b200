package mesh

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
)

// A lineError is a fault at a line of a file.
type lineError struct {
	line int
	err  error
}

func (e *lineError) Error() string { return fmt.Sprintf("line %d: %v", e.line, e.err) }

func want(n *yaml.Node, what string) error {
	if n.Kind == yaml.ScalarNode {
		return &lineError{n.Line, fmt.Errorf("want %s, not %q", what, n.Value)}
	}
	return &lineError{n.Line, fmt.Errorf("want %s", what)}
}

// foldKeys spells retry_policy and retryPolicy alike, since protobuf takes both,
// and as the decoder spells the name of a field.
func foldKeys(n *yaml.Node) {
	for i, child := range n.Content {
		if n.Kind == yaml.MappingNode && i%2 == 0 {
			child.Value = foldKey(child.Value)
		} else {
			foldKeys(child)
		}
	}
}

func foldKey(key string) string { return strings.ToLower(strings.ReplaceAll(key, "_", "")) }

// field returns the value under some keys, one within the other, or an empty node.
func field(n *yaml.Node, keys ...string) *yaml.Node {
	if n.Alias != nil {
		n = n.Alias
	}
	if len(keys) == 0 {
		return n
	}
	for i := 0; n.Kind == yaml.MappingNode && i < len(n.Content); i += 2 {
		if n.Content[i].Value == keys[0] {
			return field(n.Content[i+1], keys[1:]...)
		}
	}
	return new(yaml.Node)
}

// find returns the values of all the keys, at any depth, that wanted accepts.
func find(n *yaml.Node, wanted func(key string) bool) (found []*yaml.Node) {
	for i, child := range n.Content {
		if n.Kind == yaml.MappingNode && i%2 == 1 && wanted(n.Content[i-1].Value) {
			found = append(found, child)
		} else {
			found = append(found, find(child, wanted)...)
		}
	}
	return found
}

func named(name string) func(string) bool { return func(key string) bool { return key == name } }

// A located value remembers where it is written.
type located[T any] struct {
	value        T
	line, column int
}

func (l *located[T]) UnmarshalYAML(n *yaml.Node) error {
	l.line, l.column = n.Line, n.Column
	return n.Decode(&l.value)
}

func (l *located[T]) in(resource Source) Source {
	resource.Line, resource.Column = l.line, l.column
	return resource
}

// A count is a number of retries. Protobuf's JSON may quote it.
type count int

func (c *count) UnmarshalYAML(n *yaml.Node) error {
	number, err := strconv.ParseUint(n.Value, 10, 31)
	if err != nil {
		return want(n, "a number of retries, 0 or more")
	}
	*c = count(number)
	return nil
}

// A duration is written "1.5s", or in Envoy also {seconds: 1, nanos: 500000000}.
type duration time.Duration

func (d *duration) UnmarshalYAML(n *yaml.Node) error {
	var parts struct{ Seconds, Nanos int64 }
	length, err := time.ParseDuration(n.Value)
	if n.Kind == yaml.MappingNode {
		err = n.Decode(&parts)
		length = time.Duration(parts.Seconds)*time.Second + time.Duration(parts.Nanos)
	}
	if err != nil || length < 0 {
		return want(n, "a duration such as 2s")
	}
	*d = duration(length)
	return nil
}

// or returns the duration, or a default if it is not written.
func (d *duration) or(otherwise time.Duration) time.Duration {
	if d == nil {
		return otherwise
	}
	return time.Duration(*d)
}

// A pattern is a regular expression that must match a whole string.
type pattern struct{ *regexp.Regexp }

func (p *pattern) UnmarshalYAML(n *yaml.Node) (err error) {
	if p.Regexp, err = regexp.Compile("^(?:" + n.Value + ")$"); err != nil || n.Kind != yaml.ScalarNode {
		return want(n, "a regular expression")
	}
	return nil
}

// A present is any value, of which it matters only whether it is there.
type present bool

func (p *present) UnmarshalYAML(n *yaml.Node) error {
	*p = n.Kind == yaml.ScalarNode || len(n.Content) > 0
	return nil
}
