package bdd

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// With six predicates, a truth table is one word: bit i is the value under the assignment i.
const predicates = 6

func (t *Table[K, P]) truth(c Cond) (table uint64) {
	for assignment := range 1 << predicates {
		at := c
		for at > Always {
			if d := t.decisions[at]; assignment>>d.predicate()&1 == 1 {
				at = d.yes
			} else {
				at = d.no
			}
		}
		table |= uint64(at) << assignment
	}
	return table
}

func TestOperationsAgreeWithTruthTables(t *testing.T) {
	table, random := New[int, int](1_000_000), rand.New(rand.NewPCG(1, 2))
	conds, byTruth := []Cond{Never, Always}, make(map[uint64]Cond)
	for i := range predicates {
		conds = append(conds, table.Holds(i, i, random.IntN(3)))
	}
	for range 3000 {
		a, b := conds[random.IntN(len(conds))], conds[random.IntN(len(conds))]
		x, y := table.truth(a), table.truth(b)
		for want, c := range map[uint64]Cond{x & y: table.And(a, b), x | y: table.Or(a, b), ^x: table.Not(a)} {
			if known, ok := byTruth[want]; table.truth(c) != want || ok && known != c {
				t.Fatalf("of %x and %x: got %x as condition %d, want %x as %d", x, y, table.truth(c), c, want, known)
			} else if !ok {
				conds, byTruth[want] = append(conds, c), c
			}
		}
		if table.Meet(a, b) != (x&y != 0) {
			t.Fatalf("Meet(%x, %x) is wrong", x, y)
		}
		if got := table.truth(table.Given(a, b)); got&y != x&y {
			t.Fatalf("Given(%x, %x) = %x", x, y, got)
		}
		// Predicate 0 tells the even bits from the odd.
		const even = 0x5555555555555555
		either := (x | x>>1) & even
		if c := table.Project(a, func(p int) bool { return p != 0 }); table.truth(c) != either|either<<1 || slices.Contains(table.Support(c), 0) {
			t.Fatalf("Project(%x) = %x", x, table.truth(c))
		}
		if got := table.truth(table.Denying(a, func(p int) bool { return p == 0 })); got != x&even|(x&even)<<1 {
			t.Fatalf("Denying(%x) = %x", x, got)
		}
	}
}

func TestATableIsSpentAfterItsWork(t *testing.T) {
	table, all := New[int, int](10), Always
	for i := range 20 {
		all = table.And(all, table.Holds(i, i, 0))
	}
	if !table.Spent() {
		t.Errorf("it is not spent after %d", table.Work)
	}
}

func TestSweepKeepsWhatIsHeld(t *testing.T) {
	table := New[int, int](1 << 20)
	parity := func(from, to int) Cond {
		odd := Never
		for i := from; i < to; i++ {
			bit := table.Holds(i, i, 0)
			odd = table.Or(table.And(odd, table.Not(bit)), table.And(table.Not(odd), bit))
		}
		return odd
	}
	kept := parity(0, 5)
	mark := table.Size()
	parity(0, 100) // enough for the table to grow
	held := parity(90, 93)
	table.Sweep(mark, &held)
	if n := table.Size() - mark; n != 5 {
		t.Errorf("%d new decisions are left, want the 5 of a parity of three", n)
	}
	if again := parity(90, 93); again != held {
		t.Errorf("the formula that was held is now %d, not %d", again, held)
	}
	if again := parity(0, 5); again != kept {
		t.Errorf("the same formula is now %d, not %d", again, kept)
	}
	if height := table.Height(parity(3, 50)); height != 47 {
		t.Errorf("a new formula has height %d, want 47", height)
	}
}
