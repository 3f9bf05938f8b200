package nocontext

import (
	"context"
	"crypto/tls"
	"database/sql"
	"net"
	"net/http"
	"time"
)

func HTTP(client *http.Client, url string) {
	http.Get(url)                    // want `http.Get takes no context`
	http.Head(url)                   // want `http.Head takes no context`
	http.Post(url, "", nil)          // want `http.Post takes no context`
	http.PostForm(url, nil)          // want `http.PostForm takes no context`
	client.Get(url)                  // want `client.Get takes no context`
	client.Head(url)                 // want `client.Head takes no context`
	client.Post(url, "", nil)        // want `client.Post takes no context`
	client.PostForm(url, nil)        // want `client.PostForm takes no context`
	http.NewRequest("GET", url, nil) // want `http.NewRequest takes no context`
}

func SQL(db *sql.DB, tx *sql.Tx, stmt *sql.Stmt) {
	db.Begin()      // want `db.Begin takes no context`
	db.Exec("")     // want `db.Exec takes no context`
	db.Ping()       // want `db.Ping takes no context`
	db.Prepare("")  // want `db.Prepare takes no context`
	db.Query("")    // want `db.Query takes no context`
	db.QueryRow("") // want `db.QueryRow takes no context`
	tx.Exec("")     // want `tx.Exec takes no context`
	tx.Prepare("")  // want `tx.Prepare takes no context`
	tx.Query("")    // want `tx.Query takes no context`
	tx.QueryRow("") // want `tx.QueryRow takes no context`
	tx.Stmt(stmt)   // want `tx.Stmt takes no context`
	stmt.Exec()     // want `stmt.Exec takes no context`
	stmt.Query()    // want `stmt.Query takes no context`
	stmt.QueryRow() // want `stmt.QueryRow takes no context`
}

func Dial(dialer *net.Dialer, conn *tls.Conn, host string) {
	net.Dial("tcp", host)                        // want `net.Dial takes no context`
	net.DialTimeout("tcp", host, time.Second)    // want `net.DialTimeout takes no context`
	dialer.Dial("tcp", host)                     // want `dialer.Dial takes no context`
	net.LookupHost(host)                         // want `net.LookupHost takes no context`
	net.LookupIP(host)                           // want `net.LookupIP takes no context`
	net.LookupSRV("", "", host)                  // want `net.LookupSRV takes no context`
	tls.Dial("tcp", host, nil)                   // want `tls.Dial takes no context`
	tls.DialWithDialer(dialer, "tcp", host, nil) // want `tls.DialWithDialer takes no context`
	conn.Handshake()                             // want `conn.Handshake takes no context`
}

type store struct{ *sql.DB }

func (s store) Embedded() {
	s.Ping() // want `s.Ping takes no context`
}

func WithContext(ctx context.Context, client *http.Client, db *sql.DB, dialer *net.Dialer, url string) {
	req, _ := http.NewRequestWithContext(ctx, "GET", url, nil)
	client.Do(req)
	db.PingContext(ctx)
	dialer.DialContext(ctx, "tcp", url)
}

func GivenLater(ctx context.Context, url string) *http.Request {
	req, _ := http.NewRequest("GET", url, nil)
	return req.WithContext(ctx)
}

func Namesakes(header http.Header, req *http.Request) {
	header.Get("Accept")
	req.URL.Query()
}
