package catalog

import "github.com/retryvet/retryvet/internal/outcome"

// RetryableHTTP is hashicorp/go-retryablehttp, which repeats every method.
var RetryableHTTP = register(&Library{
	Name:     "retryablehttp",
	Paths:    []string{"github.com/hashicorp/go-retryablehttp"},
	Version:  "v0.7.8",
	Protocol: HTTP,
	Origins:  "NewClient Client",
	Rows: rows(map[string]Row{
		"Client Request":        {Role: Make},
		"NewClient":             preset(retryableDefaults),
		"RoundTripper":          {Role: Make, Makes: NetHTTP},
		"Client.StandardClient": {Role: Make, Receiver: Transport, Makes: NetHTTP},

		"NewRequest":            option(Method, URL, Body),
		"NewRequestWithContext": option(Context, Method, URL, Body),
		"FromRequest":           option(Inherit),
		"Request.WithContext":   option(Context),
		"Request.SetBody":       setter(Body),

		"Client.Do":              {Role: Send, Args: []ConfigKey{Request}},
		"RoundTripper.RoundTrip": {Role: Send, Args: []ConfigKey{Request}, Receiver: Transport, Makes: NetHTTP},
		"Client.Get":             {Role: Send, Method: "GET", Args: []ConfigKey{URL}},
		"Client.Head":            {Role: Send, Method: "HEAD", Args: []ConfigKey{URL}},
		"Client.Post":            {Role: Send, Method: "POST", Args: []ConfigKey{URL, Ignored, Body}},
		"Client.PostForm":        {Role: Send, Method: "POST", Args: []ConfigKey{URL, Body}},
		"Get":                    {Role: Send, Method: "GET", Args: []ConfigKey{URL}, Set: retryableDefaults},
		"Head":                   {Role: Send, Method: "HEAD", Args: []ConfigKey{URL}, Set: retryableDefaults},
		"Post":                   {Role: Send, Method: "POST", Args: []ConfigKey{URL, Ignored, Body}, Set: retryableDefaults},
		"PostForm":               {Role: Send, Method: "POST", Args: []ConfigKey{URL, Body}, Set: retryableDefaults},

		"DefaultBackoff":                                {Role: Delay, Set: Values{Factor: 2, Jitter: 0, RetryAfter: 1, Stock: 1}},
		"LinearJitterBackoff":                           {Role: Delay, Set: Values{Factor: 1, Jitter: 1, RetryAfter: 0, Stock: 0}},
		"RateLimitLinearJitterBackoff":                  {Role: Delay, Set: Values{Factor: 1, Jitter: 1, RetryAfter: 1, Stock: 0}},
		"DefaultRetryPolicy ErrorPropagatedRetryPolicy": {Role: Decide, Repeats: serverTrouble},
	}),
	Fields: map[string]ConfigKey{
		"Client.HTTPClient":     Transport,
		"Client.RetryMax":       Retries,
		"Client.RetryWaitMin":   Base,
		"Client.RetryWaitMax":   Ceiling,
		"Client.Backoff":        DelayFunc,
		"Client.CheckRetry":     Predicate,
		"Client.RequestLogHook": Notify,
		"Client.Logger":         Notify,
		"RoundTripper.Client":   Transport,
	},
	Retry: &Retry{
		Defaults:      Values{Factor: 2, RetryAfter: 1, Stock: 1},
		Repeats:       serverTrouble,
		PredicateArgs: []Operand{OtherOperand, ResponseOperand, ErrorOperand},
		DelayArgs:     []Operand{BaseOperand, CeilingOperand, AttemptOperand, ResponseOperand},
		Flattens:      true,
	},
})

// serverTrouble is what the default policies of retryablehttp and failsafehttp repeat.
var serverTrouble = outcome.Transport.Union(outcome.Of(429)).Union(outcome.Range(500, 599)).Without(outcome.Of(501))

var retryableDefaults = Values{Retries: 4, Base: second, Ceiling: 30 * second, Notify: 1}
