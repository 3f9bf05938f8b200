package rig

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"syscall"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/grpc/test/bufconn"
)

// endless is the count of attempts at which a retry is taken to have no limit.
// The server then relents, so that the program ends.
const endless = 200

// latency is how long an attempt takes, so that even a retry with no delay can use up a budget.
const latency = time.Millisecond

// A Server fails every attempt in one way, and notes when each was made. It opens no socket.
type Server struct {
	failure    int // an HTTP status or a gRPC code; 0 for a timeout
	retryAfter string

	mu       sync.Mutex
	attempts []time.Time
	stop     []func()
}

// fails records an attempt, and reports whether it is to fail.
func (s *Server) fails() bool {
	s.mu.Lock()
	s.attempts = append(s.attempts, time.Now())
	count := len(s.attempts)
	s.mu.Unlock()
	time.Sleep(latency)
	return count < endless
}

// Call is a plain operation.
func (s *Server) Call() error {
	if s.fails() {
		return errors.New("down")
	}
	return nil
}

// A timeout is the error of a connection that has broken, as every library sees it.
type timeout struct{}

func (timeout) Error() string   { return "i/o timeout" }
func (timeout) Timeout() bool   { return true }
func (timeout) Temporary() bool { return true }
func (timeout) Unwrap() error   { return syscall.ECONNRESET }

// RoundTrip answers an HTTP request.
func (s *Server) RoundTrip(req *http.Request) (*http.Response, error) {
	code := http.StatusOK
	if s.fails() {
		code = s.failure
	}
	if code == 0 {
		return nil, timeout{}
	}
	header := http.Header{"Content-Type": {"application/json"}}
	if s.retryAfter != "" {
		header.Set("Retry-After", s.retryAfter)
	}
	body := io.NopCloser(strings.NewReader(`{"error": {"type": "api_error"}}`))
	return &http.Response{StatusCode: code, Status: http.StatusText(code), Header: header, Body: body, Request: req}, nil
}

// GRPC starts a gRPC server, and returns its dialer.
func (s *Server) GRPC() func(context.Context, string) (net.Conn, error) {
	listener := bufconn.Listen(1 << 16)
	server := grpc.NewServer(grpc.UnknownServiceHandler(func(_ any, stream grpc.ServerStream) error {
		if s.fails() {
			return status.Error(codes.Code(s.failure), "down")
		}
		return status.Error(codes.DataLoss, "no library repeats this")
	}))
	go server.Serve(listener)
	s.stop = append(s.stop, server.Stop)
	return func(ctx context.Context, _ string) (net.Conn, error) { return listener.DialContext(ctx) }
}

// Redis connects to a server that hangs up on INCR, and knows no other command.
func (s *Server) Redis(context.Context, string) (net.Conn, error) {
	return s.serve(func(conn net.Conn) {
		for in := bufio.NewReader(conn); ; {
			name, err := readCommand(in)
			if err != nil || name == "incr" && s.fails() {
				return
			}
			fmt.Fprint(conn, "-ERR unknown command\r\n")
		}
	}), nil
}

// HTTP connects to a server that answers one request, or hangs up on it.
func (s *Server) HTTP(context.Context, string, string) (net.Conn, error) {
	return s.serve(func(conn net.Conn) {
		if req, err := http.ReadRequest(bufio.NewReader(conn)); err == nil {
			if resp, err := s.RoundTrip(req); err == nil {
				resp.ProtoMajor, resp.ProtoMinor, resp.ContentLength = 1, 1, -1
				resp.Write(conn)
			}
		}
	}), nil
}

// serve returns one end of a connection in memory, and gives the other to handle.
func (s *Server) serve(handle func(net.Conn)) net.Conn {
	client, conn := net.Pipe()
	go func() {
		defer conn.Close()
		handle(conn)
	}()
	return client
}

func readCommand(in *bufio.Reader) (name string, err error) {
	var count, size int
	_, err = fmt.Fscanf(in, "*%d\n", &count)
	for i := 0; i < count && err == nil; i++ {
		var word string
		if _, err = fmt.Fscanf(in, "$%d\n%s\n", &size, &word); i == 0 {
			name = word
		}
	}
	return name, err
}
