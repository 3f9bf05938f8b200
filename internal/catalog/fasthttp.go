package catalog

import (
	"slices"

	"github.com/retryvet/retryvet/internal/outcome"
)

// FastHTTP is the client of valyala/fasthttp. It repeats a read or a PUT at once
// when the connection breaks, and by default waits for an answer for ever.
var FastHTTP = register(&Library{
	Name:     "fasthttp",
	Paths:    []string{"github.com/valyala/fasthttp"},
	Version:  "v1.80.0",
	Protocol: Remote, // a status is not among its results
	Origins:  "Client HostClient",
	Rows: rows(map[string]Row{
		"Client HostClient Request AcquireRequest":          {Role: Make},
		"RequestHeader.SetMethod":                           setter(Method),
		"Request.SetRequestURI RequestHeader.SetRequestURI": setter(URL),
		"Request.SetTimeout":                                setter(Timeout),

		"Request.SetBody Request.SetBodyString Request.SetBodyRaw RequestHeader.SetContentType RequestHeader.Set RequestHeader.Add": {Role: Peek},
		"ReleaseRequest ReleaseResponse": {Role: Peek},

		"Do Client.Do HostClient.Do DoRedirects Client.DoRedirects":                         {Role: Send, Args: []ConfigKey{Inherit}},
		"DoTimeout Client.DoTimeout HostClient.DoTimeout":                                   {Role: Send, Args: []ConfigKey{Inherit, Ignored, Timeout}},
		"DoDeadline Client.DoDeadline HostClient.DoDeadline":                                {Role: Send, Args: []ConfigKey{Inherit, Ignored, Timeout}},
		"Get Client.Get HostClient.Get":                                                     {Role: Send, Args: []ConfigKey{Ignored, URL}},
		"GetTimeout Client.GetTimeout HostClient.GetTimeout GetDeadline Client.GetDeadline": {Role: Send, Args: []ConfigKey{Ignored, URL, Timeout}},
		"Post Client.Post HostClient.Post":                                                  withoutRetries(Row{Role: Send, Args: []ConfigKey{Ignored, URL}}),
	}),
	Fields: map[string]ConfigKey{
		"Client.ReadTimeout": Timeout, "Client.MaxIdemponentCallAttempts": Attempts, "Client.Dial": Dialer,
		"HostClient.ReadTimeout": Timeout, "HostClient.MaxIdemponentCallAttempts": Attempts, "HostClient.Dial": Dialer,
		"Client.RetryIf": Veto, "Client.RetryIfErr": Veto, "HostClient.RetryIf": Veto, "HostClient.RetryIfErr": Veto,
	},
	Timeout: func(config Options) Setting { return config(Timeout) },
	Retry: &Retry{
		Defaults: Values{Attempts: 5, Stock: 1},
		Zero:     TheDefault, Negative: TheDefault,
		Repeats: outcome.Error,
		Adjust: func(config Options, p *Policy) {
			switch method := config(Method); {
			case method.State > Constant || config(Veto).State != Absent:
				p.Attempts = Setting{State: Hidden}
			case method.State == Constant && !slices.Contains([]string{"GET", "HEAD", "PUT", "QUERY"}, method.Text):
				p.Attempts = Number(1)
			}
		},
	},
})
