package driver

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/cache"
	"golang.org/x/tools/go/analysis/unitchecker"
)

// A job is what a worker reads: the go vet protocol, and a few fields more.
type job struct {
	unitchecker.Config
	// FactsOnly is like VetxOnly, which would hide why a package failed.
	FactsOnly bool
	// Settings is nil if the job comes from the go command.
	Settings json.RawMessage
	// Memo is nil unless there is a cache.
	Memo *memoPlace
}

// work gives the unit its diagnostics, if it was asked for, and returns its types and facts.
func (r *run) work(ctx context.Context, u *unit) (artifact, error) {
	vetxKey := r.key("facts", u)
	var saidKey cache.ActionID
	if u.asked() {
		saidKey = r.reportsKey(vetxKey, u)
	}

	if vetx, ok := r.recall(u, vetxKey, saidKey); ok {
		return vetx, nil
	}
	defer r.cache.lock(vetxKey)()
	if vetx, ok := r.recall(u, vetxKey, saidKey); ok {
		return vetx, nil
	}

	file, err := r.runWorker(ctx, u)
	if err != nil {
		return artifact{}, err
	}
	data, err := os.ReadFile(file)
	if err != nil {
		return artifact{}, err
	}
	r.cache.put(vetxKey, data)
	if u.asked() {
		r.cache.put(saidKey, slices.Concat(u.tree, []byte{0}, []byte(u.notices))) // JSON holds no zero byte
	}
	return artifact{file, sha256.Sum256(data)}, nil
}

// recall is like work, if all is in the cache.
func (r *run) recall(u *unit, vetxKey, saidKey cache.ActionID) (artifact, bool) {
	_, vetx, cached := r.cache.get(vetxKey)
	if cached && u.asked() {
		var said []byte
		said, _, cached = r.cache.get(saidKey)
		tree, notices, _ := bytes.Cut(said, []byte{0})
		u.tree, u.notices = tree, string(notices)
	}
	return vetx, cached
}

// runWorker analyses the unit in a process of its own, which gives its memory back
// when it ends and cannot take the run down with it.
func (r *run) runWorker(ctx context.Context, u *unit) (vetxFile string, err error) {
	dir, err := os.MkdirTemp(r.scratch, "unit-")
	if err != nil {
		return "", err
	}
	j, err := r.newJob(ctx, u)
	if err != nil {
		return "", err
	}
	j.VetxOutput = filepath.Join(dir, "vetx")
	jobFile := filepath.Join(dir, "job"+jobSuffix)
	if err := writeJSON(jobFile, j); err != nil {
		return "", err
	}

	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, r.executable, "-json", jobFile)
	// The cores are already shared out among the workers. On one core, collecting
	// garbage beside the analysis only costs time and keeps more of it alive.
	cmd.Env = append(os.Environ(), "GOARCH="+r.env.GOARCH, "GOMAXPROCS=1", "GODEBUG=gcstoptheworld=1,"+os.Getenv("GODEBUG"))
	cmd.Stderr = &stderr
	if u.tree, err = cmd.Output(); err != nil {
		return "", workerError(err, stderr.String())
	}
	// Otherwise the result would be cached under the hash of other contents.
	if now, err := r.digestSources(u); err != nil || !maps.Equal(now, u.digests) {
		return "", errors.New("its files changed while it was analysed")
	}
	if u.asked() {
		u.notices = stderr.String()
	}
	return j.VetxOutput, nil
}

func (r *run) newJob(ctx context.Context, u *unit) (*job, error) {
	files, err := r.cgoOutput(ctx, u)
	if err != nil {
		return nil, err
	}
	for _, name := range u.files(u.GoFiles) {
		files = append(files, r.source(name))
	}
	j := &job{FactsOnly: !u.asked(), Settings: r.Settings, Memo: r.memoOf(u), Config: unitchecker.Config{
		IgnoredFiles: r.neighbours(u),
		ID:           u.ImportPath,
		ImportPath:   u.path(),
		GoVersion:    u.goVersion(),
		GoFiles:      files,
		Module:       u.Module,
		ImportMap:    u.importPaths(),
		PackageVetx:  make(map[string]string),
	}}
	for _, dep := range u.deps {
		j.PackageVetx[dep.path()] = dep.vetx.file
	}
	return j, nil
}

// workerError tells a worker's verdict on a package, such as a type error, from its death.
func workerError(err error, stderr string) error {
	const maxLines = 30 // of a stack trace
	lines := strings.Split(strings.TrimSpace(stderr), "\n")
	said := strings.Join(lines[:min(len(lines), maxLines)], "\n")

	exit, exited := errors.AsType[*exec.ExitError](err)
	if said != "" && exited && exit.ExitCode() == 1 {
		return errors.New(said)
	}
	return errors.New(strings.TrimSpace(fmt.Sprintf("its worker died: %v\n%s", err, said)))
}
