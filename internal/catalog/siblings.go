package catalog

import "strings"

// ContextSibling names what takes a context in the place of an HTTP, SQL, dial
// or TLS function, given by its full name, that takes none. It returns "" for any other.
func ContextSibling(function string) string { return siblings[function] }

var siblings = func() map[string]string {
	table := make(map[string]string)
	for _, group := range []struct{ prefix, names, sibling string }{
		{"net/http.", "NewRequest", "http.NewRequestWithContext"},
		{"net/http.", "Get Head Post PostForm", "http.NewRequestWithContext and Do"},
		{"(*net/http.Client).", "Get Head Post PostForm", "http.NewRequestWithContext and Do"},
		{"(*database/sql.DB).", "Begin", "BeginTx"},
		{"(*database/sql.DB).", "Exec Ping Prepare Query QueryRow", "%Context"},
		{"(*database/sql.Tx).", "Exec Prepare Query QueryRow Stmt", "%Context"},
		{"(*database/sql.Stmt).", "Exec Query QueryRow", "%Context"},
		{"net.", "Dial DialTimeout DialTCP", "net.Dialer's DialContext"},
		{"(*net.Dialer).", "Dial", "%Context"},
		{"net.", "LookupAddr LookupCNAME LookupHost LookupIP LookupMX LookupNS LookupPort LookupSRV LookupTXT", "net.Resolver's %"},
		{"crypto/tls.", "Dial DialWithDialer", "tls.Dialer's DialContext"},
		{"(*crypto/tls.Dialer).", "Dial", "%Context"},
		{"(*crypto/tls.Conn).", "Handshake", "%Context"},
	} {
		for name := range strings.FieldsSeq(group.names) {
			table[group.prefix+name] = strings.Replace(group.sibling, "%", name, 1)
		}
	}
	return table
}()
