package driver

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"runtime"
	"strings"

	"github.com/rogpeppe/go-internal/cache"
	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/unitchecker"
)

const jobSuffix = ".cfg"

// IsWorker reports whether a [Driver], go vet or go fix started a process with these arguments.
func IsWorker(args []string) bool {
	if len(args) == 0 {
		return false
	}
	last := args[len(args)-1]
	if last == "-flags" || last == "-V=full" {
		return true
	}
	info, err := os.Stat(last)
	return strings.HasSuffix(last, jobSuffix) && err == nil && !info.IsDir()
}

// A Tool is what workers run.
type Tool struct {
	// Facts alone runs on a package that is only imported, so no other analyzer may have any.
	Facts *analysis.Analyzer
	// Rules report. The result of each, if it has one, is a detail.Detail for each of its diagnostics.
	Rules []*analysis.Analyzer
	// Data run only for a [Driver], which gets their results as [Result.Data].
	Data []*analysis.Analyzer
	// Configure gets [Driver.Settings], or nil under the go command, before any rule
	// runs. It returns a digest of what bears on reports but is in no flag.
	Configure func(settings []byte) (digest string)
	// Remember, if set, gets the memo of a package that was asked for, before any analyzer runs.
	Remember func(*Memo)
}

// Serve does a worker's job and exits.
func Serve(tool Tool) {
	// Most of what a worker allocates stays live, so collecting early is a waste. Memory that
	// is never touched costs nothing but puts that off, and leaves large packages their usual pace.
	ballast := make([]byte, 32<<20)
	defer runtime.KeepAlive(ballast)
	log.SetFlags(0)

	var j job
	last := os.Args[len(os.Args)-1]
	if strings.HasSuffix(last, jobSuffix) {
		var err error
		if j, err = readJob(last); err != nil {
			log.Fatal(err)
		}
	}
	if j.VetxOnly || j.FactsOnly {
		unitchecker.Run(last, []*analysis.Analyzer{tool.Facts})
	}
	if digest := tool.Configure(j.Settings); last == "-V=full" {
		printVersion(digest)
		os.Exit(0)
	}
	if j.Memo != nil && tool.Remember != nil {
		tool.Remember(j.Memo.open())
	}
	if j.Settings != nil {
		tool.Rules = append(tool.Rules, tool.courier())
	}
	unitchecker.Main(tool.Rules...)
}

// printVersion gives the go command the key under which it caches reports.
func printVersion(digest string) {
	executable, err := os.Executable()
	if err != nil {
		log.Fatal(err)
	}
	sum, err := cache.FileHash(executable)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("retryvet version devel buildID=%x%s\n", sum, digest)
}

func readJob(name string) (j job, err error) {
	data, err := os.ReadFile(name)
	if err != nil {
		return j, err
	}
	return j, json.Unmarshal(data, &j)
}
