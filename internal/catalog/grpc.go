package catalog

import (
	"encoding/json"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/retryvet/retryvet/internal/outcome"
)

// The gRPC codes that libraries repeat by default.
const (
	deadlineExceeded  = 4
	resourceExhausted = 8
	unavailable       = 14
)

// GRPCLibrary is grpc-go. It is a retry layer only if a service config has a retryPolicy.
var GRPCLibrary = register(&Library{
	Name:     "gRPC",
	Paths:    []string{"google.golang.org/grpc"},
	Version:  "v1.85.0",
	Protocol: GRPC,
	Rows: rows(map[string]Row{
		"NewClient Dial":           option(BaseURL, Inherit),
		"DialContext":              {Role: Make, Protocol: Connect, Args: []ConfigKey{Ignored, BaseURL, Inherit}},
		"WithDefaultServiceConfig": option(Config),
		"WithMaxCallAttempts":      option(mostAttempts),
		"WithDisableRetry":         preset(Values{Disabled: 1}),
		"*":                        option(Ignored),

		"WithUnaryInterceptor WithChainUnaryInterceptor": option(Interceptor),

		"ClientConn.Invoke ClientConnInterface.Invoke":       {Role: Send, Args: []ConfigKey{Context}},
		"ClientConn.NewStream ClientConnInterface.NewStream": {Role: Send, Args: []ConfigKey{Context}, Protocol: Connect, Set: Values{Stream: 1}},
		"ClientStream.SendMsg":                               {Role: Send, Protocol: Remote, Args: []ConfigKey{}},
		"ClientStream.RecvMsg ServerStream.RecvMsg":          {Role: Receive},
	}),
	Timeout: serviceTimeout,
	Retry: &Retry{
		Defaults: Values{Base: 100 * millisecond, Factor: 2, Ceiling: second, Jitter: 0.2, Stock: 1, RetryAfter: 1},
		Adjust:   readServiceConfig,
	},
})

var _ = plain("google.golang.org/grpc/status google.golang.org/grpc/internal/status", map[string]Role{
	"Code Status.Code": StatusOf, "FromError Convert": Status, "Error Errorf ErrorProto": NewError,
})

// mostAttempts is the count to which the library clamps that of a retryPolicy.
const mostAttempts ConfigKey = "MostAttempts"

type methodConfig struct {
	Name        []struct{ Service, Method string }
	Timeout     string
	RetryPolicy struct {
		MaxAttempts          json.Number
		RetryableStatusCodes []json.RawMessage
	}
}

// methodConfigs returns those of the service config. One that does not parse has none, since the dial fails.
func methodConfigs(config Options) []methodConfig {
	var service struct{ MethodConfig []methodConfig }
	if json.Unmarshal([]byte(config(Config).Text), &service) != nil {
		return nil
	}
	return service.MethodConfig
}

func readServiceConfig(config Options, p *Policy) {
	most := 5.0
	if lifted := config(mostAttempts); lifted.State == Variable {
		most = math.Inf(1)
	} else if lifted.Number >= 2 {
		most = lifted.Number
	}
	p.Attempts = Number(1)
	for _, method := range methodConfigs(config) {
		attempts, _ := method.RetryPolicy.MaxAttempts.Float64()
		p.Attempts.Number = max(p.Attempts.Number, min(attempts, most))
		for _, code := range method.RetryPolicy.RetryableStatusCodes {
			p.Repeats = p.Repeats.Union(CodeNamed(string(code)))
		}
	}
}

// serviceTimeout reads the timeout of a service config. Which method a call is for is not followed,
// so a timeout for some may be that of any.
func serviceTimeout(config Options) Setting {
	if text := config(Config); text.State == Variable || text.State == Constant && text.Text != "" && !json.Valid([]byte(text.Text)) {
		return Setting{State: Hidden}
	}
	methods := methodConfigs(config)
	for _, method := range methods {
		timeout, err := time.ParseDuration(method.Timeout)
		if forAll := len(methods) == 1 && len(method.Name) == 1 && method.Name[0].Service == ""; err == nil && forAll {
			return Number(float64(timeout))
		} else if err == nil {
			return Setting{State: Variable}
		}
	}
	return Setting{}
}

// CodeNamed returns the gRPC code that a service config writes as "NOT_FOUND" or as 5.
func CodeNamed(text string) outcome.Set {
	return outcome.Codes.Filter(func(n int) bool {
		return text == strconv.Itoa(n) || strings.EqualFold(outcome.Name(n), fold(strings.Trim(text, `"`)))
	})
}
