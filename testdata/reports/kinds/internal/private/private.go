// Package private can be called only from its own module, where its callers show what it is given.
package private

import (
	"math/rand/v2"
	"net/http"
	"time"
)

func Do(client *http.Client, req *http.Request) (resp *http.Response, err error) {
	for range 3 {
		if resp, err = client.Do(req); err == nil {
			break
		}
		time.Sleep(rand.N(time.Second))
	}
	return resp, err
}
