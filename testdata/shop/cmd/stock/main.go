// Stock says what the warehouse holds.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
	"time"

	"shop/retry"
)

var (
	listen = flag.String("listen", "127.0.0.1:8081", "the address to serve on")

	client = &http.Client{Timeout: time.Second}
)

func item(w http.ResponseWriter, r *http.Request) {
	err := retry.Do(r.Context(), func(ctx context.Context) error {
		req, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://warehouse/shelves/"+r.PathValue("name"), nil)
		if err != nil {
			return err
		}
		resp, err := client.Do(req)
		if err != nil {
			return err
		}
		defer resp.Body.Close()
		if resp.StatusCode >= 500 {
			return fmt.Errorf("warehouse: %s", resp.Status)
		}
		return nil
	})
	if err != nil {
		http.Error(w, "the warehouse is down", http.StatusServiceUnavailable)
	}
}

func main() {
	flag.Parse()
	http.HandleFunc("GET /items/{name}", item)
	l, err := net.Listen("tcp", *listen)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(l.Addr())
	log.Fatal(http.Serve(l, nil))
}
