package programs

import (
	"context"
	"net"
	"net/http"
	"time"

	avast "github.com/avast/retry-go/v4"
	"github.com/grpc-ecosystem/go-grpc-middleware/v2/interceptors/retry"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	health "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/status"
	"google.golang.org/grpc/test/bufconn"

	"github.com/retryvet/retryvet/conformance/outage/testdata/programs/shop"
)

func OverInterceptor(ctx context.Context) error {
	listener, stop := serve()
	defer stop()
	conn, err := grpc.NewClient("passthrough:///shop",
		grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) { return listener.DialContext(ctx) }),
		grpc.WithUnaryInterceptor(retry.UnaryClientInterceptor(
			retry.WithMax(3), retry.WithPerRetryTimeout(2*time.Second), retry.WithBackoff(retry.BackoffLinear(time.Second)))))
	if err != nil {
		return err
	}
	defer conn.Close()
	client := health.NewHealthClient(conn)
	return avast.Do(func() error {
		_, err := client.Check(ctx, &health.HealthCheckRequest{})
		return err
	}, avast.Attempts(2))
}

// serve starts a server in memory that passes each call on to the failing dependency.
func serve() (listener *bufconn.Listener, stop func()) {
	server := grpc.NewServer(grpc.UnknownServiceHandler(func(_ any, stream grpc.ServerStream) error {
		return status.Errorf(codes.Unavailable, "%v", shop.Get(stream.Context(), http.DefaultClient))
	}))
	listener = bufconn.Listen(1 << 16)
	go server.Serve(listener)
	return listener, server.Stop
}
