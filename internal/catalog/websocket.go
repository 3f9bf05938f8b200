package catalog

// A websocket stays open, so its dial is no call that lacks a timeout.
var dialSocket = Row{Role: Send, Protocol: Connect, Args: []ConfigKey{}, Set: Values{Stream: 1}}

var _ = register(&Library{
	Name:    "websocket",
	Paths:   []string{"github.com/gorilla/websocket", "github.com/fasthttp/websocket"},
	Version: "v1.5.3",
	Rows: rows(map[string]Row{
		"Dialer.Dial Dialer.DialContext":                     dialSocket,
		"Conn.WriteMessage Conn.WriteJSON Conn.WriteControl": {Role: Send, Protocol: Remote, Args: []ConfigKey{}},
		"Conn.ReadMessage Conn.ReadJSON Conn.NextReader":     {Role: Receive},
	}),
})

var _ = register(&Library{
	Name:    "websocket",
	Paths:   []string{"github.com/coder/websocket", "github.com/coder/websocket/wsjson", "nhooyr.io/websocket", "nhooyr.io/websocket/wsjson"},
	Version: "v1.8.16",
	Rows: rows(map[string]Row{
		"Dial":                       dialSocket,
		"Conn.Write Conn.Ping Write": {Role: Send, Protocol: Remote},
		"Conn.Read Conn.Reader Read": {Role: Receive},
	}),
})

var _ = register(&Library{
	Name:  "websocket",
	Paths: []string{"golang.org/x/net/websocket"},
	Rows: rows(map[string]Row{
		"Dial DialConfig Config.DialContext": dialSocket,
		"Codec.Send Conn.Write":              {Role: Send, Protocol: Remote, Args: []ConfigKey{}},
		"Codec.Receive Conn.Read":            {Role: Receive},
	}),
})
