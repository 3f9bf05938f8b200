package loop

import (
	"strconv"

	"golang.org/x/tools/go/analysis"

	"github.com/retryvet/retryvet/internal/rewrite/source"
	"github.com/retryvet/retryvet/internal/settings"
)

const (
	avast    = "github.com/avast/retry-go/v4"
	cenkalti = "github.com/cenkalti/backoff/v4"
)

// Libraries returns the retry libraries that a package imports and that one call can give the policy.
func Libraries(pass *analysis.Pass) (targets []settings.Target) {
	operation := []settings.Arg{{Kind: settings.OperationArg}}
	for _, pkg := range pass.Pkg.Imports() {
		switch {
		case pkg.Path() == avast:
			targets = append(targets, settings.Target{Func: avast + ".Do", Args: operation, Permanent: avast + ".Unrecoverable"})
		case pkg.Path() == cenkalti && pkg.Scope().Lookup("WithInitialInterval") != nil:
			targets = append(targets, settings.Target{Func: cenkalti + ".Retry", Args: operation, Permanent: cenkalti + ".Permanent"})
		}
	}
	return targets
}

// options holds, for the function of each library, what follows the operation. The context may be "".
var options = map[string]func(w *wrapper, at source.Scope, ctx, delay string) []string{
	avast + ".Do": func(w *wrapper, at source.Scope, ctx, delay string) []string {
		args := []string{
			at.Call(avast+".Attempts", strconv.Itoa(w.settings.Policy.MaxAttempts)), at.Call(avast+".Delay", delay), at.Call(avast+".LastErrorOnly", "true"),
		}
		if ctx != "" {
			args = append(args, at.Call(avast+".Context", ctx))
		}
		return args
	},
	cenkalti + ".Retry": func(w *wrapper, at source.Scope, ctx, _ string) []string {
		// Its jitter takes up to half from a wait.
		first := 2 * max(w.Site.Delay.First, w.settings.Policy.BaseDelay)
		if w.Site.Delay.First == 0 && len(w.waits) > 0 {
			w.Refuse(tangled(w.loop, "the library would shorten its wait"))
		}
		policy := at.Call(cenkalti+".NewExponentialBackOff", at.Call(cenkalti+".WithInitialInterval", at.Duration(first)))
		policy = at.Call(cenkalti+".WithMaxRetries", policy, strconv.Itoa(w.settings.Policy.MaxAttempts-1))
		if ctx != "" {
			policy = at.Call(cenkalti+".WithContext", policy, ctx)
		}
		return []string{policy}
	},
}
