package nonidempotent

import (
	"crypto/rand"
	"net/http"
	"net/url"
	"path"
)

func sendBuilt(c *http.Client, build func() *http.Request) (err error) {
	for range 3 {
		if _, err = c.Do(build()); err == nil {
			break
		}
	}
	return err
}

func FromAFactory(c *http.Client, base string) {
	sendBuilt(c, func() *http.Request {
		req, _ := http.NewRequest(http.MethodPost, base, nil) // want `no idempotency key`
		return req
	})
}

func KeyFromOutsideTheFactory(c *http.Client, base string) {
	key := rand.Text()
	sendBuilt(c, func() *http.Request {
		req, _ := http.NewRequest(http.MethodPost, base, nil)
		req.Header.Set("Idempotency-Key", key)
		return req
	})
}

type job interface{ run() error }

func persist(j job) (err error) {
	for range 3 {
		if err = j.run(); err == nil {
			break
		}
	}
	return err
}

type refund struct {
	c    *http.Client
	base string
}

func (r *refund) run() error {
	_, err := r.c.Post(r.base, "", nil) // want `no idempotency key`
	return err
}

func AsAJob(c *http.Client, base string) error { return persist(&refund{c, base}) }

func JoinedPaths(c *http.Client, base string, parsed *url.URL) {
	joined, _ := url.JoinPath(base, "orders", "search")
	for range 3 {
		if _, err := c.Post(joined, "", nil); err == nil {
			break
		}
	}
	for range 3 {
		if _, err := c.Post(base+path.Join("/v1", "query"), "", nil); err == nil {
			break
		}
	}
	for range 3 {
		if _, err := c.Post(parsed.JoinPath("search", "orders").String(), "", nil); err == nil { // want `no idempotency key`
			break
		}
	}
}

func exchange(c *http.Client, target string) {
	for range 3 {
		if _, err := c.Post(target, "", nil); err == nil {
			break
		}
	}
}

// The only caller of exchange shows that it reads.
func Hits(c *http.Client, base string) { exchange(c, base+"/search") }
