package catalog

// Net is the dialers and connections of net.
var Net = register(&Library{
	Name:     "net",
	Paths:    []string{"net"},
	Protocol: Connect,
	Rows: rows(map[string]Row{
		"Dialer":             {Role: Make},
		"Dial Dialer.Dial":   {Role: Send, Args: []ConfigKey{Network, URL}},
		"DialTimeout":        {Role: Send, Args: []ConfigKey{Network, URL, Timeout}},
		"Dialer.DialContext": {Role: Send, Args: []ConfigKey{Context, Network, URL}},
		"DialTCP":            {Role: Send, Args: []ConfigKey{Network, Ignored, URL}},
		"JoinHostPort":       {Role: Same},

		// These end by themselves, or under a deadline that is set apart from the call.
		"Conn.Write conn.Write LookupHost LookupIP LookupSRV LookupTXT":                   {Role: Send, Protocol: Remote, Args: []ConfigKey{}},
		"Resolver.LookupHost Resolver.LookupIPAddr Resolver.LookupSRV Resolver.LookupTXT": {Role: Send, Protocol: Remote},

		"Conn.Read conn.Read PacketConn.ReadFrom UDPConn.ReadFrom UDPConn.ReadFromUDP": {Role: Receive},
		"Listener.Accept TCPListener.Accept TCPListener.AcceptTCP":                     {Role: Receive},
	}),
	Fields: map[string]ConfigKey{"Dialer.Timeout": Timeout, "Dialer.Deadline": Timeout},
})

var _ = register(&Library{
	Name:     "crypto/tls",
	Paths:    []string{"crypto/tls"},
	Protocol: Connect,
	Rows: map[string]Row{
		"Dialer":             {Role: Make},
		"Dial":               {Role: Send, Args: []ConfigKey{Network, URL}},
		"DialWithDialer":     {Role: Send, Args: []ConfigKey{Transport, Network, URL}},
		"Dialer.Dial":        {Role: Send, Args: []ConfigKey{Network, URL}},
		"Dialer.DialContext": {Role: Send, Args: []ConfigKey{Context, Network, URL}},
		"Conn.Write":         {Role: Send, Protocol: Remote, Args: []ConfigKey{}},
		"Conn.Read":          {Role: Receive},
	},
	Fields: map[string]ConfigKey{"Dialer.NetDialer": Transport},
})

var _ = register(&Library{
	Name:     "net/rpc and net/smtp",
	Paths:    []string{"net/rpc", "net/smtp"},
	Protocol: Remote,
	Rows: rows(map[string]Row{
		"Client.Call SendMail": {Role: Send},
		"Dial DialHTTP":        {Role: Send, Protocol: Connect, Args: []ConfigKey{Network, URL}, Set: Values{Dialer: 1}},
	}),
})
