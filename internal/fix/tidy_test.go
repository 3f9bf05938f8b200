package fix

import "testing"

func TestTidy(t *testing.T) {
	const src = `package p
import (
"math/rand/v2"
"math/rand/v2"
"example.com/go-yaml"
_ "embed"
. "math"
clock "time"
"strings"
"new/import"
)
func f(strings struct{ N int }) { _, _, _ = rand.N(strings.N), yaml.Load, Pi }
`
	const want = `package p

import (
	_ "embed"
	"example.com/go-yaml"
	. "math"
	"math/rand/v2"
	"new/import"
)

func f(strings struct{ N int }) { _, _, _ = rand.N(strings.N), yaml.Load, Pi }
`
	names := map[string]string{"math/rand/v2": "rand", "example.com/go-yaml": "yaml", "embed": "embed", "math": "math", "time": "time", "strings": "strings"}
	if got, err := tidy("p.go", []byte(src), names); err != nil || string(got) != want {
		t.Errorf("got %v\n%s\nwant\n%s", err, got, want)
	}
}
