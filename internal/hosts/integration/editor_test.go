package integration

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf16"

	"github.com/sourcegraph/jsonrpc2"

	"github.com/retryvet/retryvet/analyzers"
)

// The parts of the Language Server Protocol that the tests use.
type (
	object   = map[string]any
	position struct {
		Line      int `json:"line"`
		Character int `json:"character"`
	}
	span struct {
		Start position `json:"start"`
		End   position `json:"end"`
	}
	diagnostic struct {
		Range              span                       `json:"range"`
		Severity           int                        `json:"severity"`
		Source             string                     `json:"source"`
		Code               string                     `json:"code"`
		Message            string                     `json:"message"`
		CodeDescription    struct{ Href string }      `json:"codeDescription,omitzero"`
		RelatedInformation []struct{ Message string } `json:"relatedInformation,omitempty"`
	}
	textEdit struct {
		Range   span
		NewText string
	}
	codeAction struct {
		Title string
		Edit  struct {
			DocumentChanges []struct {
				TextDocument struct{ URI string }
				Edits        []textEdit
			}
		}
	}
)

// An editor has all the module's Go files open in one session of gopls.
type editor struct {
	*module
	conn    *jsonrpc2.Conn
	buffers map[string]string
	version int

	mu        sync.Mutex
	published map[string][]diagnostic // by URI
	watched   string                  // the registrations of file watchers
	news      chan struct{}
}

func newEditor(m *module) *editor {
	e := &editor{module: m, buffers: make(map[string]string), published: make(map[string][]diagnostic), news: make(chan struct{}, 1)}
	cmd := m.command(program("gopls"))
	cmd.Dir = scratch // editors start a server wherever they were started
	in, err := cmd.StdinPipe()
	m.check(err)
	out, err := cmd.StdoutPipe()
	m.check(err)
	m.check(cmd.Start())
	pipe := struct {
		io.Reader
		io.WriteCloser
	}{out, in}
	e.conn = jsonrpc2.NewConn(context.Background(), jsonrpc2.NewBufferedStream(pipe, jsonrpc2.VSCodeObjectCodec{}), jsonrpc2.HandlerWithError(e.handle))
	m.Cleanup(func() {
		e.conn.Close()
		cmd.Wait() // it was killed when the test ended
	})

	e.call("initialize", object{
		"workspaceFolders": []object{{"uri": e.uri("."), "name": "shop"}},
		"capabilities": object{
			"workspace":    object{"didChangeWatchedFiles": object{"dynamicRegistration": true}},
			"textDocument": object{"publishDiagnostics": object{"relatedInformation": true}},
		},
	}, nil)
	e.notify("initialized", object{})
	for _, name := range m.sources {
		e.buffers[name] = m.read(name)
		e.notify("textDocument/didOpen", object{"textDocument": object{"uri": e.uri(name), "languageId": "go", "version": e.version, "text": e.buffers[name]}})
	}
	return e
}

func (e *editor) uri(name string) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(e.path(name)), "/")}).String()
}

func (e *editor) call(method string, params object, result any) {
	e.Helper()
	e.check(e.conn.Call(e.Context(), method, params, result))
}

func (e *editor) notify(method string, params object) {
	e.Helper()
	e.check(e.conn.Notify(e.Context(), method, params))
}

func (e *editor) handle(_ context.Context, _ *jsonrpc2.Conn, req *jsonrpc2.Request) (any, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	switch req.Method {
	case "client/registerCapability":
		e.watched += string(*req.Params)
	case "textDocument/publishDiagnostics":
		var params struct {
			URI         string
			Diagnostics []diagnostic
		}
		if err := json.Unmarshal(*req.Params, &params); err != nil {
			return nil, err
		}
		e.published[params.URI] = params.Diagnostics
	}
	select {
	case e.news <- struct{}{}:
	default:
	}
	return nil, nil
}

// change replaces the text of a buffer, and does not save it.
func (e *editor) change(name, text string) {
	e.version++
	e.buffers[name] = text
	e.notify("textDocument/didChange", object{"textDocument": object{"uri": e.uri(name), "version": e.version}, "contentChanges": []object{{"text": text}}})
}

// diagnostics returns what retryvet last said of a file, and any errors in it.
func (e *editor) diagnostics(name string) (found []diagnostic) {
	const severityError = 1
	ours := map[string]bool{"retryvet": true}
	for _, a := range analyzers.All() {
		ours[a.Name] = true
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, d := range e.published[e.uri(name)] {
		if ours[d.Source] || d.Severity == severityError {
			found = append(found, d)
		}
	}
	return found
}

// await waits for gopls to bring something about unasked.
func (e *editor) await(what string, done func() bool) {
	e.Helper()
	for patience := time.After(5 * time.Minute); !done(); {
		select {
		case <-e.news:
		case <-e.conn.DisconnectNotify():
			e.Fatalf("gopls ended before %s", what)
		case <-patience:
			e.Fatalf("gave up waiting for %s", what)
		}
	}
}

// settle returns once gopls has published all that it has to say.
func (e *editor) settle() {
	e.call("workspace/executeCommand", object{"command": "gopls.diagnose_files", "arguments": []object{{"Files": []string{e.uri(e.sources[0])}}}}, nil)
}

func (e *editor) reports() (reports []report) {
	for _, name := range e.sources {
		if text := e.read(name); text != e.buffers[name] {
			e.change(name, text)
		}
	}
	e.settle()
	for _, name := range e.sources {
		for _, d := range e.diagnostics(name) {
			at := d.Range.Start
			reports = append(reports, report(fmt.Sprintf("%s:%d:%d: %s/%s: %s", name, at.Line+1, at.Character+1, d.Source, d.Code, d.Message)))
		}
	}
	slices.Sort(reports)
	return reports
}

// quickFix returns the one action that gopls offers for a diagnostic.
func (e *editor) quickFix(name string, d diagnostic) codeAction {
	e.Helper()
	var actions []codeAction
	e.call("textDocument/codeAction", object{
		"textDocument": object{"uri": e.uri(name)},
		"range":        d.Range,
		"context":      object{"diagnostics": []diagnostic{d}, "only": []string{"quickfix"}},
	}, &actions)
	if len(actions) != 1 {
		e.Fatalf("%s: %d quick fixes for %+v, want one\n%s", name, len(actions), d, e.buffers[name])
	}
	return actions[0]
}

// fix accepts one quick fix at a time. Each must leave code that compiles.
func (e *editor) fix() {
	for _, name := range e.sources {
		e.settle()
		for left := len(e.diagnostics(name)); left > 0; {
			action := e.quickFix(name, e.diagnostics(name)[0])
			for _, change := range action.Edit.DocumentChanges {
				if change.TextDocument.URI != e.uri(name) {
					e.Fatalf("%q in %s edits %s", action.Title, name, change.TextDocument.URI)
				}
				e.change(name, applyEdits(e.buffers[name], change.Edits))
			}
			e.write(name, e.buffers[name])
			e.run(exits(0), "go", "build", "./...")
			e.settle()
			before := left
			if left = len(e.diagnostics(name)); left >= before {
				e.Fatalf("%q leaves %+v\n%s", action.Title, e.diagnostics(name), e.buffers[name])
			}
		}
	}
}

func applyEdits(text string, edits []textEdit) string {
	lines := strings.SplitAfter(text, "\n")
	offset := func(p position) int {
		units := utf16.Encode([]rune(lines[p.Line]))[:p.Character]
		return len(strings.Join(lines[:p.Line], "")) + len(string(utf16.Decode(units)))
	}
	slices.SortStableFunc(edits, func(a, b textEdit) int {
		return cmp.Or(offset(a.Range.Start)-offset(b.Range.Start), offset(a.Range.End)-offset(b.Range.End))
	})
	for _, edit := range slices.Backward(edits) {
		text = text[:offset(edit.Range.Start)] + edit.NewText + text[offset(edit.Range.End):]
	}
	return text
}
