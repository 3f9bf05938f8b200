package settings

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/retryvet/retryvet/internal/spelling"
)

// formatVersion is the value of the optional key "version".
const formatVersion = "1"

// An Error is a fault at a line of YAML.
type Error struct {
	Line int
	Err  error
}

func (e *Error) Error() string { return fmt.Sprintf("line %d: %v", e.Line, e.Err) }

// Decode lays the settings in YAML, or JSON, over s. Its paths are relative to dir.
func (s *Settings) Decode(content []byte, dir string) error {
	var flags flag.FlagSet
	s.register(&flags, dir)
	flags.Func("version", "", func(text string) error {
		if text != formatVersion {
			return fmt.Errorf("this retryvet reads version %s, not %q", formatVersion, text)
		}
		return nil
	})
	for decoder := yaml.NewDecoder(bytes.NewReader(content)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); err == io.EOF {
			return s.Validate()
		} else if err != nil {
			return syntaxError(content, err)
		}
		mapping := document.Content[0]
		if mapping.Kind != yaml.MappingNode && !isEmpty(mapping) {
			return syntaxError(content, &Error{mapping.Line, errors.New(`want lines such as "strict: true"`)})
		}
		if err := decodeMapping(mapping, &flags); err != nil {
			return err
		}
	}
}

func decodeMapping(mapping *yaml.Node, flags *flag.FlagSet) error {
	var names []string
	flags.VisitAll(func(f *flag.Flag) { names = append(names, f.Name) })

	lines := make(map[string]int)
	for i := 0; i < len(mapping.Content); i += 2 {
		key := mapping.Content[i]
		if err := spelling.Check("setting", key.Value, names...); err != nil {
			return &Error{key.Line, err}
		}
		if first, ok := lines[key.Value]; ok {
			return &Error{key.Line, fmt.Errorf("%s is already set at line %d", key.Value, first)}
		}
		lines[key.Value] = key.Line
		if err := decodeValue(resolve(mapping.Content[i+1]), flags.Lookup(key.Value)); err != nil {
			return err
		}
	}
	return nil
}

// decodeValue gives the flag a scalar, or each item of a sequence or mapping.
func decodeValue(node *yaml.Node, f *flag.Flag) error {
	items := []*yaml.Node{node}
	if _, many := f.Value.(list); many && node.Kind == yaml.SequenceNode {
		items = node.Content
	} else if many && node.Kind == yaml.MappingNode {
		items = nil
		for i := 0; i < len(node.Content); i += 2 {
			key, value := node.Content[i], resolve(node.Content[i+1])
			if isEmpty(value) {
				return &Error{key.Line, fmt.Errorf("%s: %q lacks a value", f.Name, key.Value)}
			}
			items = append(items, &yaml.Node{Kind: value.Kind, Line: key.Line, Value: key.Value + "=" + value.Value})
		}
	}
	for _, item := range items {
		if err := decodeScalar(resolve(item), f.Value); err != nil {
			return &Error{item.Line, fmt.Errorf("%s: %w", f.Name, err)}
		}
	}
	return nil
}

func decodeScalar(node *yaml.Node, value flag.Value) error {
	if isEmpty(node) {
		return nil
	}
	switch {
	case node.Kind != yaml.ScalarNode:
		return errors.New("want a single value")
	case strings.ContainsAny(node.Value, "“”‘’"): // they would become part of a pattern, which then matches nothing
		return fmt.Errorf("%s has curly quotes; type straight ones", node.Value)
	}
	text := node.Value
	if _, isBool := value.(interface{ IsBoolFlag() bool }); isBool {
		var on bool
		if node.Decode(&on) == nil { // YAML has many words for these
			text = strconv.FormatBool(on)
		}
		if err := spelling.Check("value", text, "true", "false"); err != nil {
			return err
		}
	}
	return value.Set(text)
}

func resolve(node *yaml.Node) *yaml.Node {
	if node.Alias != nil {
		return node.Alias
	}
	return node
}

// isEmpty reports whether nothing is written, as when all of a list is commented out.
func isEmpty(node *yaml.Node) bool { return node.ShortTag() == "!!null" }
