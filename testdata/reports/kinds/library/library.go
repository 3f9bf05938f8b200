// Package library repeats whatever requests other modules give it.
package library

import (
	"bytes"
	"math/rand/v2"
	"net/http"
	"time"
)

var client = &http.Client{Timeout: time.Second}

func pause() { time.Sleep(rand.N(time.Second)) }

func Do(req *http.Request) (resp *http.Response, err error) {
	if req == nil {
		return nil, http.ErrNotSupported
	}
	for range 3 {
		if resp, err = client.Do(req); err == nil { // want "^resent" "^note: no-key"
			break
		}
		pause()
	}
	return resp, err
}

func Call(method, url string, data []byte) (resp *http.Response, err error) {
	for range 3 {
		req, _ := http.NewRequest(method, url, bytes.NewReader(data))
		if resp, err = client.Do(req); err == nil { // want "^no-key"
			break
		}
		pause()
	}
	return resp, err
}

func Checked(method, url string, data []byte) (resp *http.Response, err error) {
	for range 3 {
		req, _ := http.NewRequest(method, url, bytes.NewReader(data))
		if resp, err = client.Do(req); err == nil || method == "POST" || method == "PATCH" {
			break
		}
		pause()
	}
	return resp, err
}
