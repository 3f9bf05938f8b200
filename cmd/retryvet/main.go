// Retryvet finds retry and timeout faults in Go code, and fixes them.
//
// Usage:
//
//	retryvet [flags] [packages]
//	retryvet map [flags] [packages]
//	retryvet why [flags] FILE:LINE [packages]
//	retryvet explain [CHECK]
//	retryvet build [flags] golangci-lint|gopls
//
// It exits with 0 if the code is clean, 1 if there are reports, and 2 if it
// could not analyse the code or was used wrongly. "retryvet -h" lists the flags.
//
// The same binary serves as a tool for the go command:
//
//	go vet -vettool=$(which retryvet) ./...
//	go fix -fixtool=$(which retryvet) ./...
package main

import (
	"context"
	"encoding/json"
	"flag"
	"log"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/retryvet/retryvet/analyzers"
	"github.com/retryvet/retryvet/internal/driver"
	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/retrymap"
	"github.com/retryvet/retryvet/internal/rule"
	"github.com/retryvet/retryvet/internal/why"
)

func main() {
	start(driver.Tool{Facts: model.Analyzer, Rules: analyzers.All(), Data: append(fixData, retrymap.NewAnalyzer(&rule.Settings), why.NewAnalyzer(&rule.Settings))})
}

// start acts as a worker or as the command, as the arguments ask, and exits.
func start(tool driver.Tool) {
	if driver.IsWorker(os.Args[1:]) {
		tool.Configure, tool.Remember = configure, func(memo *driver.Memo) { model.Cache = memo }
		driver.Serve(tool)
	}
	// A signal ends the workers, and lets a fix that is being written finish.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	status := run(ctx, os.Args[1:])
	stop()
	os.Exit(int(status))
}

// configure gives a worker the command's settings or, under the go command, those of the file and the flags.
func configure(sent []byte) (digest string) {
	if sent == nil {
		rule.LoadSettings()
		rule.Settings.Register(flag.CommandLine)
		// A run that only fixes shows no report, and can mend each place in its own file.
		rule.Settings.Host.ReadsDetails = slices.Contains(os.Args, "-fix")
	} else if err := json.Unmarshal(sent, &rule.Settings); err != nil {
		log.Fatal(err)
	}
	return rule.Settings.Digest()
}
