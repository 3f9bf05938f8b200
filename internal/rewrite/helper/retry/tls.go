package retry

import (
	"context"
	"crypto/tls"
	"net"
)

// DialTLS is tls.DialWithDialer with a context. It needs Go 1.15.
func DialTLS(ctx context.Context, dialer *net.Dialer, network, addr string, config *tls.Config) (*tls.Conn, error) {
	conn, err := (&tls.Dialer{NetDialer: dialer, Config: config}).DialContext(ctx, network, addr)
	secure, _ := conn.(*tls.Conn)
	return secure, err
}
