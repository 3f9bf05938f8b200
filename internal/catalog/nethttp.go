package catalog

// NetHTTP is net/http. Its replays on a dead connection are no retry layer.
var NetHTTP = register(&Library{
	Name:     "net/http",
	Paths:    []string{"net/http"},
	Protocol: HTTP,
	Rows: rows(map[string]Row{
		"Client Transport Request":       {Role: Make},
		"DefaultClient DefaultTransport": {Role: Make, Shared: true},
		"Transport.Clone":                {Role: Make},

		"NewRequest":                        option(Method, URL, Body),
		"NewRequestWithContext":             option(Context, Method, URL, Body),
		"Request.Clone Request.WithContext": option(Context),
		"Request.Context":                   {Role: Get, Receiver: Context},
		"Request.SetBasicAuth":              setter(Ignored, Ignored),
		"Request.AddCookie":                 setter(Ignored),
		"Header.Set Header.Add":             {Role: HeaderSet},
		"Header.Get Header.Values":          {Role: HeaderGet},
		"Header.Clone":                      {Role: Same},

		"Client.Do Transport.RoundTrip RoundTripper.RoundTrip": {Role: Send, Args: []ConfigKey{Request}},

		"Client.Get":      {Role: Send, Method: "GET", Args: []ConfigKey{URL}},
		"Client.Head":     {Role: Send, Method: "HEAD", Args: []ConfigKey{URL}},
		"Client.Post":     {Role: Send, Method: "POST", Args: []ConfigKey{URL, Ignored, Body}},
		"Client.PostForm": {Role: Send, Method: "POST", Args: []ConfigKey{URL, Body}},
		"Get":             {Role: Send, Method: "GET", Args: []ConfigKey{URL}, Shared: true},
		"Head":            {Role: Send, Method: "HEAD", Args: []ConfigKey{URL}, Shared: true},
		"Post":            {Role: Send, Method: "POST", Args: []ConfigKey{URL, Ignored, Body}, Shared: true},
		"PostForm":        {Role: Send, Method: "POST", Args: []ConfigKey{URL, Body}, Shared: true},
	}),
	Fields: map[string]ConfigKey{
		"Client.Timeout":                  Timeout,
		"Client.Transport":                Transport,
		"Transport.ResponseHeaderTimeout": Timeout,
		"Transport.Dial":                  Dialer,
		"Transport.DialContext":           Dialer,
		"Transport.DialTLSContext":        Dialer,
		"Request.Method":                  Method,
		"Request.URL":                     URL,
		"Request.Body":                    Body,
		"Request.Header":                  Header,
		"Response.StatusCode":             StatusCode,
	},
})

var _ = register(&Library{
	Name:  "otelhttp",
	Paths: []string{"go.opentelemetry.io/contrib/instrumentation/net/http/otelhttp"},
	Rows:  map[string]Row{"NewTransport": {Role: Make, Args: []ConfigKey{Transport}, Makes: NetHTTP}},
})
