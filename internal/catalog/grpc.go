package catalog

import (
	"encoding/json"
	"strconv"
	"strings"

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
		"WithDisableRetry":         preset(Values{Disabled: 1}),
		"*":                        option(Ignored),

		"WithUnaryInterceptor WithChainUnaryInterceptor": option(Interceptor),

		"ClientConn.Invoke ClientConnInterface.Invoke":       {Role: Send, Args: []ConfigKey{Context}},
		"ClientConn.NewStream ClientConnInterface.NewStream": {Role: Send, Args: []ConfigKey{Context}, Protocol: Connect, Set: Values{Stream: 1}},
		"ClientStream.SendMsg":                               {Role: Send, Protocol: Remote, Args: []ConfigKey{}},
		"ClientStream.RecvMsg ServerStream.RecvMsg":          {Role: Receive},
	}),
	Retry: &Retry{
		Defaults: Values{Base: 100 * millisecond, Factor: 2, Ceiling: second, Jitter: 0.2, Stock: 1, RetryAfter: 1},
		Adjust:   readServiceConfig,
	},
})

var _ = plain("google.golang.org/grpc/status google.golang.org/grpc/internal/status", map[string]Role{
	"Code Status.Code": StatusOf, "FromError Convert": Status, "Error Errorf ErrorProto": NewError,
})

func readServiceConfig(config Options, p *Policy) {
	p.Attempts = Number(1)
	var service struct {
		MethodConfig []struct {
			RetryPolicy struct {
				MaxAttempts          json.Number
				RetryableStatusCodes []json.RawMessage
			}
		}
	}
	if json.Unmarshal([]byte(config(Config).Text), &service) != nil {
		return
	}
	for _, method := range service.MethodConfig {
		const mostAttempts = 5 // the library clamps the count
		attempts, _ := method.RetryPolicy.MaxAttempts.Float64()
		p.Attempts.Number = max(p.Attempts.Number, min(attempts, mostAttempts))
		for _, code := range method.RetryPolicy.RetryableStatusCodes {
			p.Repeats = p.Repeats.Union(CodeNamed(string(code)))
		}
	}
}

// CodeNamed returns the gRPC code that a service config writes as "NOT_FOUND" or as 5.
func CodeNamed(text string) outcome.Set {
	return outcome.Codes.Filter(func(n int) bool {
		return text == strconv.Itoa(n) || strings.EqualFold(outcome.Name(n), fold(strings.Trim(text, `"`)))
	})
}
