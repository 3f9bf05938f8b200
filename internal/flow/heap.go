package flow

import "slices"

// A record holds the fields of one value. It is never changed once it is in a heap.
type record struct {
	owner *value
	cells []cell
	// open reports that a field without a cell is unknown, not zero.
	open bool
	// source, if not nil, is the unknown value whose fields it has copied.
	source *value
	// touched describes the last call that may have changed the fields unseen.
	touched summary

	epoch int // of the run that made it
	age   age
}

type cell struct {
	name string
	key  *value // in a map
	v    *value
	at   StackPos // of the expression that was stored

	epoch int  // of the run that stored it
	aged  bool // it was stored before the record was frozen
}

func (r *record) index(name string) int {
	return slices.IndexFunc(r.cells, func(c cell) bool { return c.name == name })
}

func (r *record) cell(name string) cell {
	if i := r.index(name); i >= 0 {
		return r.cells[i]
	}
	return cell{name: name, v: unsetValue}
}

func (r *record) get(name string) *value { return r.cell(name).v }

func (r *record) copy() *record {
	c := *r
	c.cells = append(make([]cell, 0, len(r.cells)+1), r.cells...)
	return &c
}

// set changes a record that is not yet in a heap.
func (r *record) set(c cell) {
	if i := r.index(c.name); i >= 0 {
		r.cells[i] = c
	} else {
		r.cells = append(r.cells, c)
	}
}

// initial returns the record of a value that has none in the heap.
func initial(v *value) *record {
	if v.frozen != nil {
		return v.frozen
	}
	return &record{owner: v, open: v.kind != object}
}

// A heap is a persistent trie of records, keyed by the ids of their owners.
// Paths share what they have not changed, so merging them costs only the difference.
type heap struct {
	record *record // in a leaf
	kids   [fanOut]*heap
}

const (
	digitBits = 2
	fanOut    = 1 << digitBits
)

func digit(key id, depth int) id { return key >> (depth * digitBits) % fanOut }

func (h *heap) find(key id) *record {
	for depth := 0; h != nil; depth++ {
		if h.record == nil {
			h = h.kids[digit(key, depth)]
		} else if h.record.owner.id == key {
			return h.record
		} else {
			break
		}
	}
	return nil
}

func (h *heap) branches(depth int) (kids [fanOut]*heap) {
	switch {
	case h == nil:
	case h.record == nil:
		kids = h.kids
	default:
		kids[digit(h.record.owner.id, depth)] = h
	}
	return kids
}

func (h *heap) with(r *record, depth int) *heap {
	if h == nil || h.record != nil && h.record.owner.id == r.owner.id {
		return &heap{record: r}
	}
	kids, i := h.branches(depth), digit(r.owner.id, depth)
	kids[i] = kids[i].with(r, depth+1)
	return &heap{kids: kids}
}

// zip combines the records that differ between two heaps. One of a pair may be nil.
func zip(a, b *heap, depth int, combine func(a, b *record) *record) *heap {
	switch {
	case a == b:
		return a
	case a == nil && b.record != nil:
		return b.holding(combine(nil, b.record))
	case b == nil && a.record != nil:
		return a.holding(combine(a.record, nil))
	case a != nil && b != nil && a.record != nil && b.record != nil && a.record.owner.id == b.record.owner.id:
		return a.holding(combine(a.record, b.record))
	}
	kids, others := a.branches(depth), b.branches(depth)
	for i := range kids {
		kids[i] = zip(kids[i], others[i], depth+1, combine)
	}
	switch {
	case a != nil && a.kids == kids:
		return a
	case b != nil && b.kids == kids:
		return b
	}
	return &heap{kids: kids}
}

func (h *heap) holding(r *record) *heap {
	if r == h.record {
		return h
	}
	return &heap{record: r}
}
