// Package rest repeats any request for another package.
package rest

import (
	"bytes"
	"net/http"
)

func Call(c *http.Client, method, url string, header map[string]string, body []byte) (err error) {
	for range 3 {
		req, _ := http.NewRequest(method, url, bytes.NewReader(body))
		for name, value := range header {
			req.Header.Set(name, value)
		}
		if _, err = c.Do(req); err == nil {
			break
		}
	}
	return err
}
