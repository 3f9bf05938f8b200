// Package plain encodes data that points into things which cannot be copied, such
// as syntax trees. Those pointers travel as names, which encoding/gob has no way to do.
package plain

import (
	"encoding/binary"
	"fmt"
	"math"
	"reflect"
)

// A Codec encodes values for the same executable to decode. It leaves out the fields tagged `plain:"-"`.
type Codec struct {
	// Package is the import path of the only types whose unexported fields may be set.
	Package string
	// Named reports whether the values of a type travel as names.
	Named func(reflect.Type) bool
	// Name and Resolve turn such a value into its name and back.
	Name    func(reflect.Value) (string, error)
	Resolve func(string) reflect.Value
}

// Encode returns the encoding of *p, or an error if it holds anything that would not come back.
func Encode[T any](c *Codec, p *T) ([]byte, error) {
	e := encoder{Codec: c}
	e.value(reflect.ValueOf(p).Elem())
	return e.data, e.err
}

// Decode returns the value that [Encode] was given.
func Decode[T any](c *Codec, data []byte) (v T) {
	d := decoder{c, data}
	d.value(reflect.ValueOf(&v).Elem())
	return v
}

// field returns a field of an addressable struct so that it can be read and set, exported or not.
func field(v reflect.Value, f reflect.StructField) reflect.Value {
	return reflect.NewAt(f.Type, v.FieldByIndex(f.Index).Addr().UnsafePointer()).Elem()
}

func skipped(f reflect.StructField) bool { return f.Tag.Get("plain") == "-" }

func addressable(v reflect.Value) reflect.Value {
	c := reflect.New(v.Type()).Elem()
	c.Set(v)
	return c
}

type encoder struct {
	*Codec
	data []byte
	err  error
}

func (e *encoder) number(n uint64) { e.data = binary.AppendUvarint(e.data, n) }

func (e *encoder) text(s string) {
	e.number(uint64(len(s)))
	e.data = append(e.data, s...)
}

func (e *encoder) value(v reflect.Value) {
	if e.err != nil || v.IsZero() {
		e.number(0)
		return
	}
	e.number(1)
	switch kind := v.Kind(); {
	case e.Named(v.Type()):
		var name string
		name, e.err = e.Name(v)
		e.text(name)
	case kind == reflect.Bool:
	case v.CanInt():
		e.number(uint64(v.Int()))
	case v.CanUint():
		e.number(v.Uint())
	case v.CanFloat():
		e.number(math.Float64bits(v.Float()))
	case kind == reflect.String:
		e.text(v.String())
	case kind == reflect.Pointer:
		e.value(v.Elem())
	case kind == reflect.Slice, kind == reflect.Array:
		e.number(uint64(v.Len()))
		for _, elem := range v.Seq2() {
			e.value(elem)
		}
	case kind == reflect.Map:
		e.number(uint64(v.Len()))
		for key, elem := range v.Seq2() {
			e.value(addressable(key))
			e.value(addressable(elem))
		}
	case kind == reflect.Struct:
		e.fields(v)
	default:
		e.err = fmt.Errorf("a %s is not plain data", v.Type())
	}
}

func (e *encoder) fields(v reflect.Value) {
	for f := range v.Type().Fields() {
		switch private := !f.IsExported() && f.PkgPath != e.Package; {
		case skipped(f):
		case private && !field(v, f).IsZero():
			e.err = fmt.Errorf("a %s is not plain data: it has set the field %s", v.Type(), f.Name)
		default:
			e.value(field(v, f))
		}
	}
}

type decoder struct {
	*Codec
	data []byte
}

func (d *decoder) number() uint64 {
	n, size := binary.Uvarint(d.data)
	d.data = d.data[size:]
	return n
}

func (d *decoder) text() string {
	size := d.number()
	s := string(d.data[:size])
	d.data = d.data[size:]
	return s
}

func (d *decoder) new(t reflect.Type) reflect.Value {
	v := reflect.New(t).Elem()
	d.value(v)
	return v
}

func (d *decoder) value(v reflect.Value) {
	if d.number() == 0 {
		return
	}
	switch t, kind := v.Type(), v.Kind(); {
	case d.Named(t):
		v.Set(d.Resolve(d.text()))
	case kind == reflect.Bool:
		v.SetBool(true)
	case v.CanInt():
		v.SetInt(int64(d.number()))
	case v.CanUint():
		v.SetUint(d.number())
	case v.CanFloat():
		v.SetFloat(math.Float64frombits(d.number()))
	case kind == reflect.String:
		v.SetString(d.text())
	case kind == reflect.Pointer:
		v.Set(d.new(t.Elem()).Addr())
	case kind == reflect.Slice, kind == reflect.Array:
		if size := int(d.number()); kind == reflect.Slice {
			v.Set(reflect.MakeSlice(t, size, size))
		}
		for _, elem := range v.Seq2() {
			d.value(elem)
		}
	case kind == reflect.Map:
		v.Set(reflect.MakeMap(t))
		for range d.number() {
			v.SetMapIndex(d.new(t.Key()), d.new(t.Elem()))
		}
	default:
		for f := range t.Fields() {
			if !skipped(f) {
				d.value(field(v, f))
			}
		}
	}
}
