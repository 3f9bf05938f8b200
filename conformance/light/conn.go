package light

import (
	"context"
	"net"
	"time"

	"github.com/failsafe-go/failsafe-go/failsafegrpc"
	"github.com/googleapis/gax-go/v2"
	middleware1 "github.com/grpc-ecosystem/go-grpc-middleware/retry"
	middleware2 "github.com/grpc-ecosystem/go-grpc-middleware/v2/interceptors/retry"
	"github.com/redis/go-redis/v9"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	health "google.golang.org/grpc/health/grpc_health_v1"
)

// A Dialer connects to the fake server.
type Dialer = func(ctx context.Context, address string) (net.Conn, error)

// RPCs has a method for each way to set up a gRPC client.
type RPCs struct{}

func connect(dial Dialer, options ...grpc.DialOption) *grpc.ClientConn {
	options = append(options, grpc.WithContextDialer(dial), grpc.WithTransportCredentials(insecure.NewCredentials()))
	conn, err := grpc.NewClient("passthrough:///service.test", options...)
	if err != nil {
		panic(err)
	}
	return conn
}

func check(conn *grpc.ClientConn, options ...grpc.CallOption) {
	defer conn.Close()
	health.NewHealthClient(conn).Check(context.Background(), &health.HealthCheckRequest{}, options...)
}

const nineAttempts = `{"methodConfig": [{"name": [{}], "retryPolicy": {
	"maxAttempts": 9, "initialBackoff": "1s", "maxBackoff": "8s", "backoffMultiplier": 2,
	"retryableStatusCodes": ["UNAVAILABLE", 5]
}}]}`

func (RPCs) Default(dial Dialer)      { check(connect(dial)) }
func (RPCs) WaitForReady(dial Dialer) { check(connect(dial), grpc.WaitForReady(true)) }

func (RPCs) PolicyIsClamped(dial Dialer) {
	check(connect(dial, grpc.WithDefaultServiceConfig(nineAttempts)))
}

func (RPCs) PolicyWithClampLifted(dial Dialer) {
	check(connect(dial, grpc.WithDefaultServiceConfig(nineAttempts), grpc.WithMaxCallAttempts(7)))
}

func (RPCs) PolicyDisabled(dial Dialer) {
	check(connect(dial, grpc.WithDefaultServiceConfig(nineAttempts), grpc.WithDisableRetry()))
}

func (RPCs) Middleware1Max(dial Dialer) {
	check(connect(dial, grpc.WithUnaryInterceptor(middleware1.UnaryClientInterceptor(middleware1.WithMax(3)))))
}

func (RPCs) Middleware2Default(dial Dialer) {
	check(connect(dial, grpc.WithUnaryInterceptor(middleware2.UnaryClientInterceptor())))
}

func (RPCs) Middleware2OutlivesDisableRetry(dial Dialer) {
	check(connect(dial, grpc.WithDisableRetry(), grpc.WithUnaryInterceptor(middleware2.UnaryClientInterceptor(middleware2.WithMax(3)))))
}

func (RPCs) Middleware2Codes(dial Dialer) {
	retry := middleware2.UnaryClientInterceptor(middleware2.WithMax(4), middleware2.WithCodes(codes.NotFound),
		middleware2.WithBackoff(middleware2.BackoffLinear(time.Second)))
	check(connect(dial, grpc.WithChainUnaryInterceptor(retry)))
}

func (RPCs) Middleware2OffForOneCall(dial Dialer) {
	check(connect(dial, grpc.WithUnaryInterceptor(middleware2.UnaryClientInterceptor(middleware2.WithMax(3)))), middleware2.Disable())
}

func (RPCs) Failsafe(dial Dialer) {
	policy := failsafegrpc.NewRetryPolicyBuilder[int]().Build()
	check(connect(dial, grpc.WithUnaryInterceptor(failsafegrpc.NewUnaryClientInterceptor(policy))))
}

func invoke(dial Dialer, options ...gax.CallOption) {
	conn := connect(dial)
	defer conn.Close()
	gax.Invoke(context.Background(), func(ctx context.Context, _ gax.CallSettings) error {
		_, err := health.NewHealthClient(conn).Check(ctx, &health.HealthCheckRequest{})
		return err
	}, options...)
}

func onUnavailable() gax.Retryer { return gax.OnCodes([]codes.Code{codes.Unavailable}, gax.Backoff{}) }

func (RPCs) GaxDefault(dial Dialer) { invoke(dial) }
func (RPCs) GaxRetryer(dial Dialer) { invoke(dial, gax.WithRetry(onUnavailable)) }

func (RPCs) GaxTimeout(dial Dialer) {
	invoke(dial, gax.WithRetry(onUnavailable), gax.WithTimeout(time.Minute))
}

// Caches has a method for each way to set up a Redis client.
type Caches struct{}

func increment(dial Dialer, retries int) {
	client := redis.NewClient(&redis.Options{
		Addr: "127.0.0.1:1", MaxRetries: retries,
		Protocol: 2, DisableIdentity: true,
		Dialer: func(ctx context.Context, _, address string) (net.Conn, error) { return dial(ctx, address) },
	})
	defer client.Close()
	client.Incr(context.Background(), "count")
}

func (Caches) RedisZero(dial Dialer)     { increment(dial, 0) }
func (Caches) RedisNegative(dial Dialer) { increment(dial, -1) }
func (Caches) RedisOne(dial Dialer)      { increment(dial, 1) }
