package driver

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"reflect"
	"slices"
	"strings"
	"time"
)

// A goEnv holds the go command's settings that bear on a run.
type goEnv struct {
	GOARCH, GOVERSION                         string
	CC, CGO_CFLAGS, CGO_CPPFLAGS, CGO_ENABLED string
	GOMOD, GOMODCACHE, GOWORK                 string
}

func readGoEnv(ctx context.Context) (env goEnv, err error) {
	out, _, err := goCommand(ctx, root{}, nil, append([]string{"env", "-json"}, fieldNames[goEnv]()...))
	if err != nil {
		return env, err
	}
	return env, json.Unmarshal(out, &env)
}

func fieldNames[T any]() (names []string) {
	for field := range reflect.TypeFor[T]().Fields() {
		names = append(names, field.Name)
	}
	return names
}

func goCommand(ctx context.Context, at root, env, args []string) (stdout []byte, stderr string, err error) {
	var messages strings.Builder
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Dir, cmd.Stderr, cmd.WaitDelay = at.dir, &messages, time.Second
	if cmd.Env = append(cmd.Environ(), env...); at.alone {
		cmd.Env = append(cmd.Env, "GOWORK=off")
	}
	stdout, err = cmd.Output()
	if err != nil && messages.Len() > 0 {
		err = errors.New(strings.TrimSpace(messages.String()))
	}
	return stdout, messages.String(), err
}

// goList runs "go list" for the fields of T alone, which spares it much work.
func goList[T any](ctx context.Context, r *run, q *query, env []string, flags ...string) (packages []T, stderr string, err error) {
	args := []string{"list", "-e", "-pgo=off", "-json=" + strings.Join(fieldNames[T](), ",")}
	if r.Tags != "" {
		args = append(args, "-tags="+r.Tags)
	}
	if len(r.standIns) > 0 {
		args = append(args, "-overlay="+r.overlayFile())
	}
	out, stderr, err := goCommand(ctx, q.root, env, slices.Concat(args, flags, []string{"--"}, q.patterns))
	if err != nil {
		return nil, "", err
	}
	for decoder := json.NewDecoder(bytes.NewReader(out)); decoder.More(); {
		var p T
		if err := decoder.Decode(&p); err != nil {
			return nil, "", fmt.Errorf("reading the output of go list: %w", err)
		}
		packages = append(packages, p)
	}
	return packages, stderr, nil
}
