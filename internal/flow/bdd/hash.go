package bdd

import "slices"

// These are the unique table and the computed table of Brace, Rudell and Bryant.
// With Go maps in their place, a third of all analysis is spent waiting for memory.

// A node is a decision in the unique table.
type node struct {
	decision
	height int32
	next   Cond // the one before it in its bucket, or Never
}

const fewestSlots = 64

// slot returns the place of a key among so many, which must be a power of two.
func slot(key uint64, slots int) int {
	const golden = 0x9e3779b97f4a7c15
	return int((key^key>>31)*golden>>32) & (slots - 1)
}

func (t *Table[K, P]) bucket(d decision) *Cond {
	return &t.buckets[slot(pack(d.predicate(), d.no, d.yes), len(t.buckets))]
}

// decide returns the one condition that stands for a decision.
func (t *Table[K, P]) decide(d decision) Cond {
	if d.no == d.yes {
		return d.no
	}
	if len(t.decisions) > len(t.buckets) {
		t.buckets = make([]Cond, max(4*len(t.buckets), fewestSlots))
		for c := Always + 1; int(c) < len(t.decisions); c++ {
			head := t.bucket(t.decisions[c].decision)
			t.decisions[c].next, *head = *head, c
		}
	}
	head := t.bucket(d)
	// A node is newer than its sides, so the search ends at those.
	for c := *head; c > max(d.no, d.yes); c = t.decisions[c].next {
		if t.decisions[c].decision == d {
			return c
		}
	}
	t.decisions = append(t.decisions, node{d, 1 + max(t.decisions[d.no].height, t.decisions[d.yes].height), *head})
	*head = Cond(len(t.decisions) - 1)
	return *head
}

// Size returns a mark for [Table.Sweep].
func (t *Table[K, P]) Size() int { return len(t.decisions) }

// Sweep drops the conditions that were made since a mark, but for the given ones, which it renumbers.
func (t *Table[K, P]) Sweep(mark int, keep ...*Cond) {
	made := slices.Clone(t.decisions[mark:])
	for _, n := range slices.Backward(made) {
		*t.bucket(n.decision) = n.next
	}
	t.decisions = t.decisions[:mark]
	t.Shrink()

	moved := make([]Cond, len(made))
	var move func(Cond) Cond
	move = func(c Cond) Cond {
		i := int(c) - mark
		if i < 0 {
			return c
		}
		if moved[i] == Never {
			moved[i] = t.decide(decision{made[i].level, move(made[i].no), move(made[i].yes)})
		}
		return moved[i]
	}
	for _, c := range keep {
		*c = move(*c)
	}
}

// A memo holds recent results. A new one replaces whatever had its slot.
type memo struct {
	results []result
	puts    int // since it last grew
}

type result struct {
	key  uint64 // never 0
	cond Cond
}

const mostResults = 1 << 18

func (m *memo) get(key uint64) (Cond, bool) {
	if m.results == nil {
		return Never, false
	}
	r := m.results[slot(key, len(m.results))]
	return r.cond, r.key == key
}

func (m *memo) put(key uint64, c Cond) {
	if m.puts++; m.puts > len(m.results)/2 && len(m.results) < mostResults {
		old := m.results
		m.results, m.puts = make([]result, max(4*len(old), fewestSlots)), 0
		for _, r := range old {
			m.results[slot(r.key, len(m.results))] = r
		}
	}
	m.results[slot(key, len(m.results))] = result{key, c}
}
