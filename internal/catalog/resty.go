package catalog

import (
	"maps"

	"github.com/retryvet/retryvet/internal/outcome"
)

// Options that only resty has.
const (
	AnyErrorStatus    ConfigKey = "AnyErrorStatus"
	allowsWrites      ConfigKey = "AllowsWrites"
	defaultConditions ConfigKey = "DefaultConditions"
)

const (
	restyOrigins = "New NewWithClient NewWithTransportSettings"
	restyWrites  = "Client.SetRetryCount Client.SetRetryWaitTime Client.SetRetryMaxWaitTime Client.SetRetryAfter"
)

var restyDelay = Values{Base: 100 * millisecond, Factor: 2, Ceiling: 2 * second, Jitter: 1, Stock: 1}

// RestyV2 repeats transport errors, unless conditions replace that rule.
var RestyV2 = register(&Library{
	Name:     "resty",
	Paths:    []string{"github.com/go-resty/resty/v2"},
	Version:  "v2.17.2",
	Protocol: HTTP,
	Origins:  restyOrigins,
	Writes:   restyWrites,
	Rows:     restyRows,
	Fields:   restyFields,
	Retry: &Retry{
		Defaults:      restyDelay,
		Repeats:       outcome.Transport,
		PredicateArgs: []Operand{ResponseOperand, ErrorOperand},
		SpendsBody:    true,
		Adjust: func(config Options, p *Policy) {
			if p.Spread = (Setting{}); config(AnyErrorStatus).On() { // its jitter only shortens
				p.Repeats, p.KeepsRepeats = outcome.Statuses, true
			}
		},
	},
})

// RestyV3 repeats timeouts, and conditions add to that rule.
var RestyV3 = register(&Library{
	Name:     "resty",
	Paths:    []string{"resty.dev/v3"},
	Version:  "v3.0.0-rc.4",
	Protocol: HTTP,
	Origins:  restyOrigins,
	Writes:   restyWrites,
	Rows:     restyRows,
	Fields:   restyFields,
	Retry: &Retry{
		Defaults:      with(restyDelay, Values{RetryAfter: 1}),
		Repeats:       outcome.Error,
		PredicateArgs: []Operand{ResponseOperand, ErrorOperand},
		Adjust: func(config Options, p *Policy) {
			p.KeepsRepeats, p.SkipsWrites = true, !config(allowsWrites).On()
			if conditions := config(defaultConditions); conditions.State == Variable || conditions.Is(0) {
				p.Repeats = outcome.Set{}
			}
		},
	},
})

var restyFields = map[string]ConfigKey{
	"Client.RetryCount": Retries, "Client.RetryWaitTime": Base, "Client.RetryMaxWaitTime": Ceiling,
	"Client.RetryAfter": RetryAfter, "Client.RetryConditions": Predicate, "Client.BaseURL": BaseURL, "Client.HostURL": BaseURL,
	"TransportSettings.ResponseHeaderTimeout": Timeout, "Client.Header": Header, "Request.Header": Header,
	"Request.Method": Method, "Request.Body": Body, "Response.Request": Request,
}

var restyRows = rows(map[string]Row{
	"New":                        {Role: Make},
	"TransportSettings":          {Role: Make},
	"NewWithTransportSettings":   option(Inherit),
	"NewWithClient":              option(Transport),
	"Client.R Client.NewRequest": {Role: Make},
	"Client.Clone":               {Role: Make},
	"Client.GetClient":           {Role: Get, Receiver: Transport},
	"Client.* Request.*":         setter(Ignored),

	"Client.SetTimeout Request.SetTimeout":                       setter(Timeout),
	"Client.SetCircuitBreaker":                                   {Role: Set, Args: []ConfigKey{}, Set: Values{Breaker: 1}},
	"Client.SetTransport":                                        setter(Transport),
	"Client.SetBaseURL Client.SetHostURL":                        setter(BaseURL),
	"Client.SetRetryCount Request.SetRetryCount":                 setter(Retries),
	"Client.SetRetryWaitTime Request.SetRetryWaitTime":           setter(Base),
	"Client.SetRetryMaxWaitTime Request.SetRetryMaxWaitTime":     setter(Ceiling),
	"Client.SetRetryDelayStrategy Request.SetRetryDelayStrategy": setter(DelayFunc),
	"Client.SetRetryAfter":                                       setter(RetryAfter),
	"Client.AddRetryHook Client.AddRetryHooks":                   setter(Notify),
	"Client.OnAfterResponse Client.AddResponseMiddleware":        setter(Hook),
	"Client.AddRetryAfterErrorCondition":                         {Role: Set, Set: Values{AnyErrorStatus: 1}},
	"Client.SetHeader Request.SetHeader":                         setter(HeaderName, HeaderValue),
	"Client.SetHeaders Request.SetHeaders":                       setter(Header),
	"Request.SetContext Client.SetContext":                       setter(Context),
	"Request.SetBody Request.SetFormData":                        setter(Body),

	"Client.AddRetryCondition Request.AddRetryCondition Client.AddRetryConditions Request.AddRetryConditions Request.SetRetryConditions": setter(Predicate),
	"Client.SetRetryDefaultConditions Request.SetRetryDefaultConditions":                                                                 setter(defaultConditions),
	"Client.SetRetryAllowNonIdempotent Request.SetRetryAllowNonIdempotent":                                                               setter(allowsWrites),

	"Request.Get":     {Role: Send, Method: "GET", Args: []ConfigKey{URL}},
	"Request.Head":    {Role: Send, Method: "HEAD", Args: []ConfigKey{URL}},
	"Request.Options": {Role: Send, Method: "OPTIONS", Args: []ConfigKey{URL}},
	"Request.Post":    {Role: Send, Method: "POST", Args: []ConfigKey{URL}},
	"Request.Put":     {Role: Send, Method: "PUT", Args: []ConfigKey{URL}},
	"Request.Patch":   {Role: Send, Method: "PATCH", Args: []ConfigKey{URL}},
	"Request.Delete":  {Role: Send, Method: "DELETE", Args: []ConfigKey{URL}},
	"Request.Execute": {Role: Send, Args: []ConfigKey{Method, URL}},
	"Request.Send":    {Role: Send},

	"RetryConditionStatusTooManyRequests": {Role: Decide, Repeats: outcome.Of(429)},
	"RetryConditionStatus5XX":             {Role: Decide, Repeats: outcome.Range(500, 599).Without(outcome.Of(501))},
	"RetryConditionStatusZero":            {Role: Decide, Repeats: outcome.Transport},
	"RetryConstantDelayStrategy":          {Role: Make, Args: []ConfigKey{Base}, Set: Values{Factor: 1, Jitter: 0, Stock: 0}},

	"Response.StatusCode":                         {Role: StatusOf},
	"Response.Header":                             {Role: Get, Receiver: Header},
	"Response.IsError Response.IsStatusFailure":   {Role: Between, Set: Values{Base: 400, Ceiling: 599}},
	"Response.IsSuccess Response.IsStatusSuccess": {Role: Between, Set: Values{Base: 200, Ceiling: 299}},
})

// with returns the values of a and b together.
func with(a, b Values) Values {
	both := maps.Clone(a)
	maps.Copy(both, b)
	return both
}
