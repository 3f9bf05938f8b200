package mesh

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Stdin is the path that stands for standard input.
const Stdin = "-"

// A reader collects resources. They become routes only at the end, since one may refer to another.
type reader struct {
	Config
	services   []virtualService
	meshRetry  *istioRetry // in place of Istio's default
	httpRoutes []httpRoute
}

// Read reads files, and the YAML and JSON files in folders and below them.
func Read(paths []string, stdin io.Reader) (*Config, error) {
	r := new(reader)
	for _, path := range paths {
		if err := r.readPath(path, stdin); err != nil {
			return nil, err
		}
	}
	r.addVirtualServices()
	r.addHTTPRoutes()
	return &r.Config, nil
}

func (r *reader) readPath(path string, stdin io.Reader) error {
	if path == Stdin {
		content, err := io.ReadAll(stdin)
		return cmp.Or(err, r.readFile("stdin", content))
	}
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	root := path
	if info.IsDir() {
		root += string(filepath.Separator) // which follows a link
	}
	return filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
		found := name != root
		switch {
		case err != nil:
			return err
		case found && entry.IsDir() && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules"):
			return fs.SkipDir
		case entry.IsDir(), found && !slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(name)):
			return nil
		}
		content, err := os.ReadFile(name)
		if err != nil {
			return err
		}
		// The other templates of a chart are no YAML yet, and no concern of ours.
		if found && template.Match(content) && !mentionsRoutes.Match(content) {
			return nil
		}
		return r.readFile(name, content)
	})
}

var (
	template       = regexp.MustCompile(`(?m)^[^#"'\n]*\{\{|["']\{\{-? *\.(Values|Release)`)
	mentionsRoutes = regexp.MustCompile(`VirtualService|DestinationRule|HTTPRoute|virtual_hosts|virtualHosts|defaultHttpRetryPolicy`)
	yamlLine       = regexp.MustCompile(`^(?:yaml: )?(?:unmarshal errors:\s+)?line (\d+): (.*)`)
	goType         = regexp.MustCompile(`cannot unmarshal !!(\w+) (.*?)into .*`)
)

func (r *reader) readFile(name string, content []byte) error {
	err := r.readDocuments(content, Source{File: name})
	if err == nil {
		return nil
	}
	text := name + ": " + strings.TrimPrefix(err.Error(), "yaml: ")
	if m := yamlLine.FindStringSubmatch(err.Error()); m != nil {
		text = name + ":" + m[1] + ": " + goType.ReplaceAllString(m[2], "a $1 ${2}does not belong here")
	}
	if template.Match(content) {
		text += `; it seems to be a template, so give the output of "helm template" in its place`
	}
	return errors.New(text)
}

// readDocuments reads YAML that begins after line in.Line of its file.
func (r *reader) readDocuments(content []byte, in Source) error {
	for decoder := yaml.NewDecoder(bytes.NewReader(content)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); err == io.EOF {
			return nil
		} else if err != nil {
			return err
		}
		foldKeys(&document)
		moveDown(&document, in.Line)
		if err := r.readResource(document.Content[0], in); err != nil {
			return err
		}
	}
}

func moveDown(n *yaml.Node, lines int) {
	n.Line += lines
	for _, child := range n.Content {
		moveDown(child, lines)
	}
}

// metadata names a resource.
type metadata struct{ Name, Namespace string }

func (r *reader) readResource(n *yaml.Node, in Source) error {
	kind, group := field(n, "kind").Value, field(n, "apiversion").Value
	in.Line, in.Column = n.Line, n.Column
	if kind != "" {
		in.Resource = strings.TrimSpace(kind + " " + field(n, "metadata", "name").Value)
	}
	// Other products have kinds of the same names.
	of := func(wanted string) bool { return group == "" || strings.HasPrefix(group, wanted) }
	switch {
	case kind == "VirtualService" && of(istioGroup):
		return r.readVirtualService(n, in)
	case kind == "DestinationRule" && of(istioGroup):
		return r.readDestinationRule(n, in)
	case kind == "HTTPRoute" && of(gatewayGroup):
		return r.readHTTPRoute(n, in)
	case kind == "ConfigMap":
		return r.readConfigMap(n, in)
	case strings.HasSuffix(kind, "List"):
		return r.readAll(field(n, "items"), in)
	case n.Kind == yaml.SequenceNode:
		return r.readAll(n, in)
	case kind == "CustomResourceDefinition": // it names every field, and sets none
		return nil
	case slices.Contains(otherRouteKinds, kind) && len(find(n, isRetryKey)) > 0:
		r.Unread = append(r.Unread, in)
		return nil
	}
	return cmp.Or(r.readMeshConfig(n), r.readEnvoy(n, in))
}

// otherRouteKinds can make a proxy retry, and are not read.
var otherRouteKinds = strings.Fields("EnvoyFilter BackendTrafficPolicy ServiceProfile HTTPProxy Mapping MeshRetry VirtualService HTTPRoute GRPCRoute Service Ingress")

func isRetryKey(key string) bool {
	return strings.Contains(key, "retry") || strings.Contains(key, "retries")
}

func (r *reader) readAll(items *yaml.Node, in Source) error {
	for _, item := range items.Content {
		if err := r.readResource(item, in); err != nil {
			return err
		}
	}
	return nil
}

// readConfigMap reads the files in it that hold Envoy's routes or Istio's defaults.
func (r *reader) readConfigMap(n *yaml.Node, in Source) error {
	for _, file := range field(n, "data").Content {
		if !mentionsRoutes.MatchString(file.Value) || !embeddedConfig.MatchString(file.Value) {
			continue
		}
		in.Line = file.Line
		if err := r.readDocuments([]byte(file.Value), in); err != nil {
			if _, placed := errors.AsType[*lineError](err); placed {
				return err
			}
			return &lineError{file.Line, fmt.Errorf("in this value: %w", err)}
		}
	}
	return nil
}

var embeddedConfig = regexp.MustCompile(`(virtual_hosts|virtualHosts|defaultHttpRetryPolicy)"?:`)
