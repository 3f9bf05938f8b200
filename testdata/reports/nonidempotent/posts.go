package nonidempotent

import (
	"bytes"
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"syscall"
	"time"

	"github.com/retryvet/retryvet/testdata/reports/nonidempotent/rest"
)

func Pay(c *http.Client, base string) {
	for range 3 {
		if _, err := c.Post(base+"/payments", "", nil); err == nil { // want `Pay retries c.Post with no idempotency key after an error, so the server can apply the POST to /payments twice`
			return
		}
	}
}

func ThroughAHelper(c *http.Client, base string) {
	rest.Call(c, http.MethodPatch, base, nil, nil) // want `no idempotency key .* the PATCH`
	rest.Call(c, http.MethodPut, base, nil, nil)
	rest.Call(c, http.MethodPost, base+"/v1/search?q=a", nil, nil)
	rest.Call(c, http.MethodPost, base, map[string]string{"Idempotency-Key": rand.Text()}, nil)
}

func FetchBalance(c *http.Client, base string) { rest.Call(c, http.MethodPost, base, nil, nil) }

func GetOrCreate(c *http.Client, base string) {
	rest.Call(c, http.MethodPost, base, nil, nil) // want `no idempotency key`
}

// Mark sets a flag that stays set.
//
//retryvet:idempotent
func Mark(c *http.Client, base string) { rest.Call(c, http.MethodPost, base, nil, nil) }

func NotProcessed(c *http.Client, base string) {
	for range 3 {
		resp, err := c.Post(base, "", nil)
		var op *net.OpError
		if errors.Is(err, syscall.ECONNREFUSED) || errors.As(err, &op) && op.Op == "dial" {
			continue
		}
		if err != nil || resp.StatusCode != http.StatusTooManyRequests && resp.StatusCode != http.StatusUnauthorized {
			return
		}
	}
}

func AfterATimeout(c *http.Client, base string) {
	for range 3 {
		_, err := c.Post(base, "", nil) // want `no idempotency key after an error`
		if netErr, ok := err.(net.Error); !ok || !netErr.Timeout() {
			return
		}
	}
}

func withHeader(c *http.Client, base, name, value string) error {
	req, _ := http.NewRequest(http.MethodPost, base, nil)
	req.Header.Set(name, value)
	_, err := c.Do(req)
	return err
}

func OneKey(c *http.Client, base string) {
	key := rand.Text()
	for i := 0; i < 3 && withHeader(c, base, "X-Idempotency-Key", key) != nil; i++ {
	}
}

func OneRequestID(c *http.Client, base, id string) {
	for i := 0; i < 3 && withHeader(c, base, "X-Request-Id", id) != nil; i++ {
	}
}

func KeyFromTheOrder(c *http.Client, base string, order int) {
	for i := 0; i < 3 && withHeader(c, base, "Idempotency-Key", fmt.Sprint("order-", order)) != nil; i++ {
	}
}

func RandomKey(c *http.Client, base string) {
	for i := 0; i < 3 && withHeader(c, base, "Idempotency-Key", rand.Text()) != nil; i++ { // want `makes a new Idempotency-Key for each attempt`
	}
}

func newKey() string {
	var b [16]byte
	rand.Read(b[:]) // want `makes a new Idempotency-Key`
	return hex.EncodeToString(b[:])
}

func KeyFromBytes(c *http.Client, base string) {
	for range 3 {
		if withHeader(c, base, "Idempotency-Key", newKey()) == nil {
			return
		}
	}
}

func KeyFromTheClock(c *http.Client, base string) {
	for i := 0; i < 3 && withHeader(c, base, "Idempotency-Key", fmt.Sprint(time.Now().UnixNano())) != nil; i++ { // want `makes a new`
	}
}

func KeyFromTheCount(c *http.Client, base, order string) {
	for i := 0; i < 3 && withHeader(c, base, "Idempotency-Key", fmt.Sprintf("%s-%d", order, i)) != nil; i++ { // want `makes a new`
	}
}

func KeyIfAbsent(c *http.Client, base string) {
	req, _ := http.NewRequest(http.MethodPost, base, nil)
	for range 3 {
		if req.Header.Get("Idempotency-Key") == "" {
			req.Header.Set("Idempotency-Key", rand.Text())
		}
		if _, err := c.Do(req); err == nil {
			return
		}
	}
}

func KeyInAForm(c *http.Client, base, token string) {
	for range 3 {
		if _, err := c.PostForm(base, url.Values{"client_token": {token}}); err == nil {
			return
		}
	}
}

type Launch struct {
	Image string
	Key   string `json:"idempotency_key"`
}

func KeyInTheCallersBody(c *http.Client, base string, l Launch) {
	body, _ := json.Marshal(l)
	for range 3 {
		if _, err := c.Post(base, "", bytes.NewReader(body)); err == nil {
			return
		}
	}
}

func FreshKeyInTheBody(c *http.Client, base string) {
	for range 3 {
		body, _ := json.Marshal(Launch{Key: rand.Text()}) // want `makes a new idempotency_key`
		if _, err := c.Post(base, "", bytes.NewReader(body)); err == nil {
			return
		}
	}
}

func TriesOnce(c *http.Client, method, base string) {
	for range 3 {
		req, _ := http.NewRequest(method, base, nil)
		if _, err := c.Do(req); err == nil || method == http.MethodPost {
			return
		}
	}
}

func Charge(c *http.Client, base string) { TriesOnce(c, http.MethodPost, base) }

type anyMethod struct{ next http.RoundTripper }

func (t anyMethod) RoundTrip(req *http.Request) (resp *http.Response, err error) {
	for range 3 {
		if resp, err = t.next.RoundTrip(req.Clone(req.Context())); err == nil { // want `no idempotency key .* any POST or PATCH twice`
			break
		}
	}
	return resp, err
}

func ThroughThatTransport(base string) {
	(&http.Client{Transport: anyMethod{http.DefaultTransport}}).Post(base, "", nil)
}

type readsOnly struct{ next http.RoundTripper }

func safe(method string) bool { return method == http.MethodGet || method == http.MethodHead }

func (t readsOnly) RoundTrip(req *http.Request) (resp *http.Response, err error) {
	for range 3 {
		if resp, err = t.next.RoundTrip(req); err == nil || !safe(req.Method) {
			break
		}
	}
	return resp, err
}
