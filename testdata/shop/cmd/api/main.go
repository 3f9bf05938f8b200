// Api takes the shop's orders.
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
	listen = flag.String("listen", "127.0.0.1:8080", "the address to serve on")
	tries  = flag.Int("tries", 2, "how often to try a checkout")

	client = &http.Client{Timeout: 5 * time.Second}
)

func checkout(w http.ResponseWriter, r *http.Request) {
	for range *tries {
		if retry.Do(r.Context(), inStock) == nil {
			return
		}
	}
	http.Error(w, "try again later", http.StatusServiceUnavailable)
}

func inStock(ctx context.Context) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://stock/items/tea", nil)
	if err != nil {
		return err
	}
	resp, err := client.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if resp.StatusCode >= 500 {
		return fmt.Errorf("stock: %s", resp.Status)
	}
	return nil
}

func main() {
	flag.Parse()
	http.HandleFunc("POST /checkout", checkout)
	l, err := net.Listen("tcp", *listen)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(l.Addr())
	log.Fatal(http.Serve(l, nil))
}
