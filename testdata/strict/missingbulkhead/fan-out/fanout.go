package fanout

import (
	"context"
	"net"
	"sync"
	"time"

	"github.com/retryvet/retryvet/testdata/strict/missingbreaker/dependency/api"
	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"
)

func Statement(urls []string) {
	for _, url := range urls {
		go api.Retried(url) // want `a goroutine for each item retries .* with no limit`
	}
}

func Literal(urls map[string]bool) {
	var wg sync.WaitGroup
	for url := range urls {
		wg.Add(1)
		go func() { // want `a goroutine for each item retries .* with no limit`
			defer wg.Done()
			api.Retried(url)
		}()
	}
	wg.Wait()
}

func Group(urls []string) error {
	var g errgroup.Group
	for i := range len(urls) {
		g.Go(func() error { return api.Retried(urls[i]) }) // want `a goroutine for each item retries .* with no limit`
	}
	return g.Wait()
}

func SetLimit(urls []string) error {
	var g errgroup.Group
	g.SetLimit(4)
	for _, url := range urls {
		g.Go(func() error { return api.Retried(url) })
	}
	return g.Wait()
}

func Channel(urls []string) {
	slots := make(chan struct{}, 4)
	for _, url := range urls {
		slots <- struct{}{}
		go func() {
			defer func() { <-slots }()
			api.Retried(url)
		}()
	}
}

func Weighted(ctx context.Context, sem *semaphore.Weighted, urls []string) {
	for _, url := range urls {
		if sem.Acquire(ctx, 1) != nil {
			return
		}
		go func() {
			defer sem.Release(1)
			api.Retried(url)
		}()
	}
}

func Pool(workers int, urls <-chan string) {
	for range workers {
		go func() {
			for url := range urls {
				api.Retried(url)
			}
		}()
	}
}

func Pair(a, b string) {
	for _, url := range []string{a, b} {
		go api.Retried(url)
	}
}

func NotRetried(urls []string) {
	for _, url := range urls {
		go api.Once(url)
	}
}

func InTurn(urls []string) {
	go func() {
		for _, url := range urls {
			api.Retried(url)
		}
	}()
}

type pool struct{ places chan struct{} }

func (p *pool) Add()  { p.places <- struct{}{} }
func (p *pool) Done() { <-p.places }

func OwnSemaphore(p *pool, urls []string) {
	for _, url := range urls {
		p.Add()
		go func() {
			defer p.Done()
			api.Retried(url)
		}()
	}
}

func Paced(urls []string) {
	for _, url := range urls {
		go api.Retried(url)
		time.Sleep(time.Second)
	}
}

func Sessions(hosts []string, serve func(net.Conn)) {
	for _, host := range hosts {
		go func() {
			for range 3 {
				if conn, err := net.DialTimeout("tcp", host, time.Second); err == nil {
					serve(conn)
					return
				}
			}
		}()
	}
}

func ThroughHelper(urls []string, showProgress func()) {
	go showProgress()
	for _, url := range urls {
		start(url)
	}
}

func start(url string) {
	go api.Retried(url) // want `for each item retries api.Retried with`
}
