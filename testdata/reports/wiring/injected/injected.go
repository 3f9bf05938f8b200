package injected

import (
	"net/http"
	"time"

	"go.uber.org/fx"

	"wiring/parts"
)

func bare() *http.Client  { return &http.Client{} }
func timed() *http.Client { return &http.Client{Timeout: time.Second} }

type params struct {
	fx.In
	Handler *parts.Handler
}

func serve(p params) { http.Handle("/", p.Handler) }

var module = fx.Module("stock", fx.Provide(fx.Annotate(parts.NewReader, fx.As(new(parts.Task))), parts.NewHandler))

func Bare() {
	fx.New(module, fx.Invoke(serve),
		fx.Provide(bare), // want `parts.Reader.Run has no timeout.*\(in 2 places\)`
	).Run()
}

func Timed() { fx.New(module, fx.Provide(timed), fx.Invoke(serve)).Run() }

func Generated() {
	initialize().Run() // the second place of the same client
}
