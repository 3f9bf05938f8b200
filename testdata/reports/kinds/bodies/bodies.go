// Package bodies has readers that are sent again, by ways other than a plain request.
package bodies

import (
	"bytes"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"time"
)

var client = &http.Client{Timeout: time.Second}

func pause() { time.Sleep(rand.N(time.Second)) }

type Store interface {
	Upload(name string, content io.Reader) error
	UploadAll(name string, content io.ReadSeeker) error
}

func Spent(s Store, content io.Reader) (err error) {
	for range 3 {
		if err = s.Upload("report", content); err == nil { // want "^resent"
			break
		}
		pause()
	}
	return err
}

func Rewound(s Store, path string) (err error) {
	file, _ := os.Open(path)
	for range 3 {
		file.Seek(0, io.SeekStart)
		if err = s.Upload("report", file); err == nil {
			break
		}
		pause()
	}
	return err
}

func CalleeMayRewind(s Store, content io.ReadSeeker) (err error) {
	for range 3 {
		if err = s.UploadAll("report", content); err == nil {
			break
		}
		pause()
	}
	return err
}

func CopiedTooLate(url string, content io.Reader) (resp *http.Response, err error) {
	for range 3 {
		data, _ := io.ReadAll(content)
		req, _ := http.NewRequest("PUT", url, bytes.NewReader(data))
		if resp, err = client.Do(req); err == nil { // want "^resent"
			break
		}
		pause()
	}
	return resp, err
}

func CopiedOnce(url string, content io.Reader) (resp *http.Response, err error) {
	var data []byte
	for attempt := range 3 {
		if attempt == 0 {
			data, _ = io.ReadAll(content)
		}
		req, _ := http.NewRequest("PUT", url, bytes.NewReader(data))
		if resp, err = client.Do(req); err == nil {
			break
		}
		pause()
	}
	return resp, err
}

type Preparer interface {
	Sign(*http.Request)
	Prepare(*http.Request)
}

func Signed(p Preparer, url string, data []byte) (resp *http.Response, err error) {
	req, _ := http.NewRequest("PUT", url, bytes.NewReader(data))
	for range 3 {
		p.Sign(req)
		if resp, err = client.Do(req); err == nil { // want "^resent"
			break
		}
		pause()
	}
	return resp, err
}

func MayBeRewound(p Preparer, url string, data []byte) (resp *http.Response, err error) {
	req, _ := http.NewRequest("PUT", url, bytes.NewReader(data))
	for range 3 {
		p.Prepare(req)
		if resp, err = client.Do(req); err == nil {
			break
		}
		pause()
	}
	return resp, err
}
