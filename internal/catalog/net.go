package catalog

// Net is the dialers and connections of net.
var Net = register(&Library{
	Name:     "net",
	Paths:    []string{"net"},
	Protocol: Connect,
	Rows: rows(map[string]Row{
		"Dialer":             {Role: Make},
		"Dial Dialer.Dial":   {Role: Send, Args: []Knob{Network, URL}},
		"DialTimeout":        {Role: Send, Args: []Knob{Network, URL, Timeout}},
		"Dialer.DialContext": {Role: Send, Args: []Knob{Context, Network, URL}},
		"DialTCP":            {Role: Send, Args: []Knob{Network, Ignored, URL}},
		"JoinHostPort":       {Role: Same},

		// These end by themselves, or under a deadline that is set apart from the call.
		"Conn.Write conn.Write LookupHost LookupIP LookupSRV LookupTXT":                   {Role: Send, Protocol: Remote, Args: []Knob{}},
		"Resolver.LookupHost Resolver.LookupIPAddr Resolver.LookupSRV Resolver.LookupTXT": {Role: Send, Protocol: Remote},

		"Conn.Read conn.Read PacketConn.ReadFrom UDPConn.ReadFrom UDPConn.ReadFromUDP": {Role: Receive},
		"Listener.Accept TCPListener.Accept TCPListener.AcceptTCP":                     {Role: Receive},
	}),
	Fields: map[string]Knob{"Dialer.Timeout": Timeout, "Dialer.Deadline": Timeout},
})

var _ = register(&Library{
	Name:     "crypto/tls",
	Paths:    []string{"crypto/tls"},
	Protocol: Connect,
	Rows: map[string]Row{
		"Dialer":             {Role: Make},
		"Dial":               {Role: Send, Args: []Knob{Network, URL}},
		"DialWithDialer":     {Role: Send, Args: []Knob{Transport, Network, URL}},
		"Dialer.Dial":        {Role: Send, Args: []Knob{Network, URL}},
		"Dialer.DialContext": {Role: Send, Args: []Knob{Context, Network, URL}},
		"Conn.Write":         {Role: Send, Protocol: Remote, Args: []Knob{}},
		"Conn.Read":          {Role: Receive},
	},
	Fields: map[string]Knob{"Dialer.NetDialer": Transport},
})

var _ = register(&Library{
	Name:     "net/rpc and net/smtp",
	Paths:    []string{"net/rpc", "net/smtp"},
	Protocol: Remote,
	Rows: rows(map[string]Row{
		"Client.Call SendMail": {Role: Send},
		"Dial DialHTTP":        {Role: Send, Protocol: Connect, Args: []Knob{Network, URL}, Set: Values{Dialer: 1}},
	}),
})
