package flow

import (
	"cmp"
	"go/token"
	"math"
	"regexp"
	"strings"
	"time"

	"github.com/retryvet/retryvet/internal/ir"
)

// figures returns the size of a number, or a typical one if it is unknown.
func (v *value) figures(class ir.Class) (low, high float64) {
	switch {
	case v.kind == number, v.kind == null, v.taint&clock != 0:
		return v.low, v.high
	case v.class == ir.Duration, v.class == ir.Other && class == ir.Duration:
		return float64(time.Second), float64(time.Second)
	}
	return 2, 2
}

func (m *machine) binary(st *state, tok token.Token, class ir.Class, x, y *value) *value {
	if class == ir.String {
		return concat(m.single(st, x), m.single(st, y))
	}
	x, y = m.single(st, x), m.single(st, y)
	if tok == token.LSS && (x.taint|y.taint)&counter != 0 {
		st.events |= Clamped
	}
	if tok == token.LSS && (restrains(x, y) || restrains(y, x)) {
		st.events |= Restrained
	}
	if (tok == token.REM || tok == token.AND) && x.taint&clock != 0 { // the last digits of the clock serve as chance
		x = x.copy()
		x.taint |= random
	}
	if tok == token.SUB && x.taint&clock == 0 && y.taint&clock != 0 { // what is left of an interval, wherever its start is kept
		y = y.copy()
		y.taint &^= volatile
	}
	return compute(x.id.with(y.id).with(id(tok)), class, x, y, func(a, b float64) float64 {
		if tok == token.REM && x.taint&^answer != 0 {
			return b
		}
		if tok == token.SUB && y.taint&random != 0 { // the longest wait is the one with the least taken off
			return a
		}
		return operators[tok](a, b)
	})
}

// compute applies an operator to two numbers.
func compute(key id, class ir.Class, x, y *value, operator func(a, b float64) float64) *value {
	whole := func(n float64) float64 {
		if class == ir.Float {
			return n
		}
		return math.Trunc(n)
	}
	if x.kind == status && y.isNumber() {
		return statusValue(key, func(n int) float64 { return whole(operator(x.ofStatus(n), y.high)) })
	}
	xLow, xHigh := x.figures(class)
	yLow, yHigh := y.figures(class)
	low, high := whole(operator(xLow, yLow)), whole(operator(xHigh, yHigh))
	d := x.taint | y.taint
	if d&overflow != 0 && low > 0 && (x.taint&overflow == 0 && low == xLow || y.taint&overflow == 0 && low == yLow) {
		d &^= overflow // max chose the other operand
	}
	switch {
	case d&overflow != 0, class != ir.Float && low >= math.MaxInt64 && (d != 0 || low > max(xLow, yLow)):
		return &value{kind: number, class: class, id: key, taint: d | overflow, low: -1, high: -1}
	case math.IsNaN(low):
		return unknownValue(class, key, d|volatile)
	case d == 0:
		v := numberValue(class, low)
		v.source, v.link = cmp.Or(x.source, y.source), cmp.Or(x.link, y.link)
		return v
	}
	return &value{kind: number, class: class, id: key, taint: d, low: min(low, high), high: max(low, high), born: birth(x, y), source: cmp.Or(x.source, y.source)}
}

// birth returns the round since which all the times among the operands were read.
func birth(operands ...*value) int {
	born := math.MaxInt
	for _, v := range operands {
		if v.taint != 0 {
			born = min(born, v.born)
		}
	}
	return born
}

func bitwise(f func(a, b int64) int64) func(a, b float64) float64 {
	return func(a, b float64) float64 { return float64(f(int64(a), int64(b))) }
}

var operators = map[token.Token]func(a, b float64) float64{
	token.ADD:     func(a, b float64) float64 { return a + b },
	token.SUB:     func(a, b float64) float64 { return a - b },
	token.MUL:     func(a, b float64) float64 { return a * b },
	token.QUO:     func(a, b float64) float64 { return a / b },
	token.REM:     math.Mod,
	token.SHL:     func(a, b float64) float64 { return a * math.Exp2(b) },
	token.SHR:     func(a, b float64) float64 { return a / math.Exp2(b) },
	token.AND:     bitwise(func(a, b int64) int64 { return a & b }),
	token.OR:      bitwise(func(a, b int64) int64 { return a | b }),
	token.XOR:     bitwise(func(a, b int64) int64 { return a ^ b }),
	token.AND_NOT: bitwise(func(a, b int64) int64 { return a &^ b }),
	token.LSS:     math.Min,
	token.GTR:     math.Max,
}

func convert(v *value, class ir.Class) *value {
	switch {
	case v.class == class, v.kind == status:
		return v
	case !class.Numeric(): // a channel
		v = v.copy()
		v.class = class
		return v
	}
	if v.kind == unknown && v.class == ir.Other {
		v = v.copy()
		v.class = ir.Int
	}
	return compute(v.id, class, v, nullValue, func(a, _ float64) float64 { return a })
}

func statusValue(key id, of func(int) float64) *value {
	return &value{kind: status, class: ir.Int, id: key, taint: answer, ofStatus: of}
}

// longestText bounds a string that is pieced together.
const longestText = 4096

func concat(parts ...*value) *value {
	var b strings.Builder
	v := &value{kind: text, class: ir.String}
	for _, part := range parts {
		v.id, v.taint = v.id.with(part.id), v.taint|part.taint
		if v.at.Node == nil && part.taint&(random|clock) != 0 {
			v.at = part.at
		}
		if part.kind == text && b.Len() < longestText {
			b.WriteString(part.text)
		} else if part.kind != null {
			b.WriteString(hole)
			v.taint |= setting
		}
	}
	if v.text = b.String(); v.taint == 0 {
		v.id = nameID(v.text)
	}
	return v
}

var verb = regexp.MustCompile(`%[^a-zA-Z%]*[a-zA-Z]`)

// format is fmt.Sprintf.
func (m *machine) format(st *state, pattern, args *value) *value {
	if !pattern.isText() || args.kind != list {
		return concat(pattern, args)
	}
	var parts []*value
	for i, piece := range verb.Split(pattern.text, -1) {
		parts = append(parts, textValue(piece, StackPos{}))
		if i < len(args.elems) {
			arg := m.single(st, args.elems[i])
			if arg.kind != text && arg.kind != number {
				arg = m.summarize(st, []*value{arg}).value(ir.String, 0)
			}
			parts = append(parts, arg)
		}
	}
	return concat(parts...)
}
