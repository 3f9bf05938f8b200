package light

import (
	"net/http"
	"time"

	"github.com/failsafe-go/failsafe-go/failsafehttp"
	resty2 "github.com/go-resty/resty/v2"
	"github.com/hashicorp/go-retryablehttp"
	resty3 "resty.dev/v3"
)

const url = "https://service.test/items"

// Clients has a method for each way to set up an HTTP client.
type Clients struct{}

func retryable(server http.RoundTripper) *retryablehttp.Client {
	client := retryablehttp.NewClient()
	client.Logger = nil
	client.HTTPClient.Transport = server
	return client
}

func (Clients) RetryableDefault(server http.RoundTripper) { retryable(server).Get(url) }

func (Clients) RetryablePost(server http.RoundTripper) {
	retryable(server).Post(url, "text/plain", nil)
}

func (Clients) RetryableStandardClient(server http.RoundTripper) {
	retryable(server).StandardClient().Get(url)
}

func (Clients) RetryableInnerClient(server http.RoundTripper) { retryable(server).HTTPClient.Get(url) }

func (Clients) RetryableZero(server http.RoundTripper) {
	client := retryable(server)
	client.RetryMax = 0
	client.Get(url)
}

func (Clients) RetryableNegative(server http.RoundTripper) {
	client := retryable(server)
	client.RetryMax = -1
	client.Get(url)
}

func (Clients) RetryableLinearJitter(server http.RoundTripper) {
	client := retryable(server)
	client.Backoff = retryablehttp.LinearJitterBackoff
	client.Get(url)
}

func (Clients) RetryableRateLimitLinearJitter(server http.RoundTripper) {
	client := retryable(server)
	client.Backoff = retryablehttp.RateLimitLinearJitterBackoff
	client.Get(url)
}

func (Clients) Resty2Default(server http.RoundTripper) {
	resty2.New().SetLogger(quiet{}).SetTransport(server).R().Get(url)
}

func (Clients) Resty2Count(server http.RoundTripper) {
	resty2.New().SetLogger(quiet{}).SetTransport(server).SetRetryCount(3).R().Post(url)
}

func (Clients) Resty2ConditionWithoutCount(server http.RoundTripper) {
	resty2.New().SetLogger(quiet{}).SetTransport(server).AddRetryAfterErrorCondition().R().Get(url)
}

func (Clients) Resty2AfterErrorCondition(server http.RoundTripper) {
	resty2.New().SetLogger(quiet{}).SetTransport(server).SetRetryCount(2).AddRetryAfterErrorCondition().R().Get(url)
}

func (Clients) Resty2ConditionReplacesTheRule(server http.RoundTripper) {
	resty2.New().SetLogger(quiet{}).SetTransport(server).SetRetryCount(2).
		AddRetryCondition(func(r *resty2.Response, _ error) bool { return r.StatusCode() == http.StatusServiceUnavailable }).
		R().Get(url)
}

func (Clients) Resty3Default(server http.RoundTripper) {
	resty3.New().SetTransport(server).R().Get(url)
}

func (Clients) Resty3Count(server http.RoundTripper) {
	resty3.New().SetTransport(server).SetRetryCount(3).R().Get(url)
}

func (Clients) Resty3Conditions(server http.RoundTripper) {
	resty3.New().SetTransport(server).SetRetryCount(3).
		AddRetryConditions(resty3.RetryConditionStatusTooManyRequests, resty3.RetryConditionStatus5XX).R().Get(url)
}

func (Clients) Resty3WithoutDefaultConditions(server http.RoundTripper) {
	resty3.New().SetTransport(server).SetRetryCount(3).SetRetryDefaultConditions(false).R().Get(url)
}

func (Clients) Resty3Post(server http.RoundTripper) {
	resty3.New().SetTransport(server).SetRetryCount(3).R().Post(url)
}

func (Clients) Resty3PostAllowed(server http.RoundTripper) {
	resty3.New().SetTransport(server).SetRetryCount(3).SetRetryAllowNonIdempotent(true).R().Post(url)
}

func (Clients) FailsafeDefault(server http.RoundTripper) {
	client := http.Client{Transport: failsafehttp.NewRoundTripper(server, failsafehttp.NewRetryPolicyBuilder().Build())}
	client.Get(url)
}

func (Clients) FailsafeBackoff(server http.RoundTripper) {
	policy := failsafehttp.NewRetryPolicyBuilder().WithMaxAttempts(5).WithBackoff(time.Second, time.Minute).Build()
	client := http.Client{Transport: failsafehttp.NewRoundTripper(server, policy)}
	client.Get(url)
}

type quiet struct{}

func (quiet) Errorf(string, ...any) {}
func (quiet) Warnf(string, ...any)  {}
func (quiet) Debugf(string, ...any) {}
