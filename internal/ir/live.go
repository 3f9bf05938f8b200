package ir

import "slices"

// A RegSet is a set of registers.
type RegSet []uint64

// Has reports whether r is in the set.
func (s RegSet) Has(r Reg) bool { return s[r/64]&(1<<(r%64)) != 0 }

func (s RegSet) add(r Reg) { s[r/64] |= 1 << (r % 64) }

// OnlyDefers reports whether a result of a call is a function that nothing but a defer
// statement calls, and that no goroutine which fn starts can outlive.
func (fn *Func) OnlyDefers(call *Instr, result int) bool {
	var holders []Reg
	for _, in := range fn.Code {
		holds := slices.ContainsFunc(in.Args, func(r Reg) bool { return slices.Contains(holders, r) })
		switch {
		case in.Op == Extract && in.Args[0] == call.Dst && int(in.Num) == result, in.Op == Move && holds:
			holders = append(holders, in.Dst)
		case in.Op == Go, holds && in.Op != Defer:
			return false
		}
	}
	return len(holders) > 0 && !slices.ContainsFunc(fn.Results, func(r Result) bool { return slices.Contains(holders, r.Reg) })
}

// Live returns, for each instruction that is jumped to, the registers that may yet be read.
func (fn *Func) Live() map[int]RegSet {
	size := fn.Regs/64 + 1
	live := make(map[int]RegSet)
	for _, in := range fn.Code {
		for _, pc := range in.Jumps {
			live[pc] = make(RegSet, size)
		}
	}
	for changed := true; changed; {
		changed = false
		now := make(RegSet, size)
		for _, result := range fn.Results {
			now.add(result.Reg)
		}
		for pc := len(fn.Code) - 1; pc >= 0; pc-- {
			in := &fn.Code[pc]
			if in.Op == Jump || in.Op == Select || in.Op == Stop {
				clear(now)
			}
			for _, to := range in.Jumps {
				for i, word := range live[to] {
					now[i] |= word
				}
			}
			now[in.Dst/64] &^= 1 << (in.Dst % 64)
			for _, r := range in.Args {
				now.add(r)
			}
			if old, ok := live[pc]; ok && !slices.Equal(old, now) {
				copy(old, now)
				changed = len(fn.Loops) > 0
			}
		}
	}
	return live
}
