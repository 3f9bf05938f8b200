package driver

import (
	"encoding/json"
	"log"
	"os"
	"runtime/debug"
	"strings"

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

// Serve does a worker's job and exits. On a package that is only imported it
// runs facts alone, which must therefore be the one analyzer that has any.
func Serve(facts *analysis.Analyzer, rules ...*analysis.Analyzer) {
	// A worker is short-lived, and most of what it allocates stays live.
	debug.SetGCPercent(400)

	if last := os.Args[len(os.Args)-1]; strings.HasSuffix(last, jobSuffix) {
		j, err := readJob(last)
		if err != nil {
			log.Fatal(err)
		}
		if j.VetxOnly || j.FactsOnly {
			log.SetFlags(0)
			unitchecker.Run(last, []*analysis.Analyzer{facts})
		}
	}
	unitchecker.Main(rules...)
}

func readJob(name string) (j job, err error) {
	data, err := os.ReadFile(name)
	if err != nil {
		return j, err
	}
	return j, json.Unmarshal(data, &j)
}
