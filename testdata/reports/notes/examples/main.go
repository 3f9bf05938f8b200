package main

import "net/http"

func main() {
	http.Get("https://example.com") // want `^note: .* it is in an example or a benchmark$`
}
