package spentbody

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"strings"
)

func OneRequest(c *http.Client, url string) {
	req, _ := http.NewRequest(http.MethodPut, url, strings.NewReader("text"))
	for range 3 {
		if _, err := c.Do(req); err == nil { // want `a body that the last attempt consumed`
			return
		}
	}
}

func CloneSharesTheBody(c *http.Client, url string) {
	req, _ := http.NewRequest(http.MethodPut, url, strings.NewReader("text"))
	for range 3 {
		if _, err := c.Do(req.Clone(req.Context())); err == nil { // want `consumed`
			return
		}
	}
}

func OneBuffer(c *http.Client, url string, v int) {
	var buf bytes.Buffer
	json.NewEncoder(&buf).Encode(v)
	for range 3 {
		if _, err := c.Post(url, "", &buf); err == nil { // want `consumed`
			return
		}
	}
}

func OneFile(c *http.Client, url, path string) {
	f, _ := os.Open(path)
	for range 3 {
		if _, err := c.Post(url, "", f); err == nil { // want `consumed`
			return
		}
	}
}

func GivenReader(c *http.Client, url string, body io.Reader, left int) {
	if _, err := c.Post(url, "", body); err != nil && left > 0 { // want `consumed`
		GivenReader(c, url, body, left-1)
	}
}

func NoBody(c *http.Client, url string) {
	req, _ := http.NewRequest(http.MethodPut, url, http.NoBody)
	for range 3 {
		if _, err := c.Do(req); err == nil {
			return
		}
	}
}

func Rewound(c *http.Client, url string, data []byte) {
	body := bytes.NewReader(data)
	for range 3 {
		if _, err := c.Post(url, "", body); err == nil {
			return
		}
		body.Seek(0, io.SeekStart)
	}
}

func Refilled(c *http.Client, url string, data []byte) {
	buf := new(bytes.Buffer)
	encoder := json.NewEncoder(buf)
	for range 3 {
		encoder.Encode(data)
		if _, err := c.Post(url, "", buf); err == nil {
			return
		}
	}
}

func Replaced(c *http.Client, url string, data []byte) {
	req, _ := http.NewRequest(http.MethodPut, url, bytes.NewReader(data))
	for i := range 3 {
		if i > 0 && req.GetBody != nil {
			req.Body, _ = req.GetBody()
		}
		if _, err := c.Do(req); err == nil {
			return
		}
	}
}

func Opened(c *http.Client, url string, open func() io.Reader) {
	for range 3 {
		if _, err := c.Post(url, "", open()); err == nil {
			return
		}
	}
}

func do(c *http.Client, req *http.Request) {
	for range 3 {
		if _, err := c.Do(req); err == nil { // want `consumed`
			return
		}
	}
}

func ThroughAHelper(c *http.Client, url string) {
	req, _ := http.NewRequest(http.MethodPut, url, strings.NewReader("text"))
	do(c, req)
}

type resends struct{ next http.RoundTripper }

func (t resends) RoundTrip(req *http.Request) (resp *http.Response, err error) {
	for range 3 {
		if resp, err = t.next.RoundTrip(req); err == nil { // want `consumed`
			break
		}
	}
	return resp, err
}

type buffers struct{ next http.RoundTripper }

func (t buffers) RoundTrip(req *http.Request) (resp *http.Response, err error) {
	var data []byte
	if req.Body != nil {
		data, _ = io.ReadAll(req.Body)
	}
	for range 3 {
		if data != nil {
			req.Body = io.NopCloser(bytes.NewReader(data))
		}
		if resp, err = t.next.RoundTrip(req); err == nil {
			break
		}
	}
	return resp, err
}

type onlyGets struct{ next http.RoundTripper }

func (t onlyGets) RoundTrip(req *http.Request) (resp *http.Response, err error) {
	for range 3 {
		if resp, err = t.next.RoundTrip(req); err == nil || req.Method != http.MethodGet {
			break
		}
	}
	return resp, err
}

func Leaks(c *http.Client, url string) *http.Response {
	for range 3 {
		resp, err := c.Get(url) // want `does not close the response after a 5xx answer`
		if err == nil && resp.StatusCode < 500 {
			return resp
		}
	}
	return nil
}

func ReadsButLeaks(c *http.Client, url string) {
	for range 3 {
		resp, err := c.Get(url) // want `does not close the response after 503`
		if err != nil || resp.StatusCode != http.StatusServiceUnavailable {
			return
		}
		io.Copy(io.Discard, resp.Body)
	}
}

func drain(body io.ReadCloser) {
	defer body.Close()
	io.Copy(io.Discard, body)
}

func Closes(c *http.Client, url string, discard func(*http.Response)) {
	for range 3 {
		if resp, err := c.Get(url); err == nil {
			if drain(resp.Body); resp.StatusCode < 500 {
				break
			}
		}
	}
	for range 3 {
		if resp, err := c.Get(url); err == nil {
			defer func() { resp.Body.Close() }()
			if resp.StatusCode < 500 {
				break
			}
		}
	}
	for range 3 {
		if resp, err := c.Get(url); err == nil {
			if discard(resp); resp.StatusCode < 500 {
				break
			}
		}
	}
	var last *http.Response
	for range 3 {
		if last != nil {
			last.Body.Close()
		}
		if last, _ = c.Get(url); last != nil && last.StatusCode < 500 {
			break
		}
	}
}

func thrice(op func() error) (err error) {
	for range 3 {
		if err = op(); err == nil {
			break
		}
	}
	return err
}

type viaHelper struct{ next http.RoundTripper }

func (t viaHelper) RoundTrip(req *http.Request) (resp *http.Response, err error) {
	err = thrice(func() error {
		resp, err = t.next.RoundTrip(req) // want `consumed`
		return err
	})
	return resp, err
}

// The transport answers for its retry, not each request that goes through it.
func ThroughHelperTransport(url string) {
	req, _ := http.NewRequest(http.MethodPut, url, strings.NewReader("text"))
	(&http.Client{Transport: viaHelper{http.DefaultTransport}}).Do(req)
}

type roundTripFunc func(*http.Request) (*http.Response, error)

func (f roundTripFunc) RoundTrip(req *http.Request) (*http.Response, error) { return f(req) }

func AsAFunction(next http.RoundTripper) http.RoundTripper {
	return roundTripFunc(func(req *http.Request) (resp *http.Response, err error) {
		for range 3 {
			if resp, err = next.RoundTrip(req); err == nil { // want `body`
				break
			}
		}
		return resp, err
	})
}

type counted struct{ io.ReadCloser }

func ClosesThroughAWrapper(c *http.Client, url string) {
	for range 3 {
		resp, err := c.Get(url)
		if err != nil || resp.StatusCode < 500 {
			return
		}
		resp.Body = &counted{resp.Body}
		resp.Body.Close()
	}
}

func rebuffer(body *io.ReadCloser) {
	text, _ := io.ReadAll(*body)
	*body = io.NopCloser(bytes.NewReader(text))
}

func ClosesTheReplacement(c *http.Client, url string) {
	for range 3 {
		resp, err := c.Get(url)
		if err != nil || resp.StatusCode < 500 {
			return
		}
		rebuffer(&resp.Body)
		resp.Body.Close()
	}
}
