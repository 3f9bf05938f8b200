// Editor measures the time from a keystroke to diagnostics in our gopls, beside plain gopls.
//
//	go run ./internal/bench/editor OURS PLAIN FILE.go
//
// It types into an unsaved copy of the file, in both servers by turns. The delay that
// gopls puts before diagnosing an edit is left out, since it would hide the difference.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/sourcegraph/jsonrpc2"

	"github.com/retryvet/retryvet/internal/folder"
)

const keystrokes = 15

func main() {
	log.SetFlags(0)
	if len(os.Args) != 4 {
		log.Fatal("usage: editor OURS PLAIN FILE.go")
	}
	if err := compare([2]string(os.Args[1:3]), os.Args[3]); err != nil {
		log.Fatal(err)
	}
}

func compare(programs [2]string, file string) error {
	file, err := filepath.Abs(file)
	if err != nil {
		return err
	}
	text, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	caches, err := os.MkdirTemp("", "retryvet-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(caches)

	var servers [2]*server
	var opening [2]time.Duration
	for i, program := range programs {
		if servers[i], err = start(program, filepath.Join(caches, fmt.Sprint(i)), file); err != nil {
			return err
		}
		defer servers[i].stop()
		if opening[i], err = servers[i].open(string(text)); err != nil {
			return err
		}
	}
	var typing [2][]time.Duration
	for n := range keystrokes {
		// Each text is new and compiles, so that no cache has its answer and every analyzer runs.
		typed := fmt.Sprintf("%s\nfunc _() int { return %s }\n", text, strings.Repeat("1", n+1))
		for i, s := range servers {
			took, err := s.change(n+1, typed)
			if err != nil {
				return err
			}
			typing[i] = append(typing[i], took)
		}
	}
	fmt.Println("| Situation | our gopls ms | plain gopls ms | ratio |")
	fmt.Println("| --- | --- | --- | --- |")
	row("opening the file, empty cache", opening[0], opening[1])
	row(fmt.Sprint("a keystroke, median of ", keystrokes), median(typing[0]), median(typing[1]))
	return nil
}

func row(situation string, ours, plain time.Duration) {
	fmt.Printf("| %s | %d | %d | %.2f |\n", situation, ours.Milliseconds(), plain.Milliseconds(), ours.Seconds()/plain.Seconds())
}

func median(times []time.Duration) time.Duration {
	slices.Sort(times)
	return times[len(times)/2]
}

type object = map[string]any

// A server is a gopls that has one file to work on.
type server struct {
	cmd  *exec.Cmd
	conn *jsonrpc2.Conn
	file string
}

func start(program, cache, file string) (*server, error) {
	cmd := exec.Command(program)
	cmd.Env = append(cmd.Environ(), "GOPLSCACHE="+cache)
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
		return nil, err
	}
	pipe := struct {
		io.Reader
		io.WriteCloser
	}{out, in}
	ignore := jsonrpc2.HandlerWithError(func(context.Context, *jsonrpc2.Conn, *jsonrpc2.Request) (any, error) { return nil, nil })
	return &server{cmd, jsonrpc2.NewConn(context.Background(), jsonrpc2.NewBufferedStream(pipe, jsonrpc2.VSCodeObjectCodec{}), ignore), file}, nil
}

func (s *server) stop() {
	s.conn.Close()
	s.cmd.Wait() // it ends when its input does
}

func uri(name string) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(name), "/")}).String()
}

func (s *server) open(text string) (time.Duration, error) {
	ctx := context.Background()
	err := s.conn.Call(ctx, "initialize", object{
		"workspaceFolders": []object{{"uri": uri(folder.Module(filepath.Dir(s.file))), "name": "module"}},
		"capabilities":     object{},
		// Otherwise one server would still be at work during the other's turn.
		"initializationOptions": object{"diagnosticsTrigger": "Save"},
	}, nil)
	if err = errors.Join(err, s.conn.Notify(ctx, "initialized", object{})); err != nil {
		return 0, err
	}
	return s.diagnose("textDocument/didOpen", object{"textDocument": object{"uri": uri(s.file), "languageId": "go", "version": 0, "text": text}})
}

func (s *server) change(version int, text string) (time.Duration, error) {
	return s.diagnose("textDocument/didChange", object{"textDocument": object{"uri": uri(s.file), "version": version}, "contentChanges": []object{{"text": text}}})
}

// diagnose sends a notification, and returns the time until all diagnostics are published.
func (s *server) diagnose(method string, params object) (time.Duration, error) {
	ctx, begun := context.Background(), time.Now()
	if err := s.conn.Notify(ctx, method, params); err != nil {
		return 0, err
	}
	err := s.conn.Call(ctx, "workspace/executeCommand", object{"command": "gopls.diagnose_files", "arguments": []object{{"Files": []string{uri(s.file)}}}}, nil)
	return time.Since(begun), err
}
