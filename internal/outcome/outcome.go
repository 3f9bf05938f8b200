// Package outcome describes the ways in which one attempt can end.
package outcome

import (
	"iter"
	"math/bits"
	"slices"
	"strconv"
)

// A Set is a set of outcomes. The zero Set is empty, and sets are comparable.
type Set [4]uint64

// The layout of a Set: statuses 400 to 599 come first.
const (
	firstCode    = 200
	dialBit      = 220
	errorBit     = 221
	firstSuccess = 224
)

var successes = []int{200, 201, 202, 204}

var codeNames = []string{
	"OK", "Canceled", "Unknown", "InvalidArgument", "DeadlineExceeded", "NotFound", "AlreadyExists",
	"PermissionDenied", "ResourceExhausted", "FailedPrecondition", "Aborted", "OutOfRange",
	"Unimplemented", "Internal", "Unavailable", "DataLoss", "Unauthenticated",
}

// Common sets.
var (
	// Dial is a failure to connect: the request was not processed.
	Dial = Set{}.with(dialBit)
	// Error is any other failure that has no status.
	Error = Set{}.with(errorBit)
	// Transport is every failure that has no status.
	Transport = Dial.Union(Error)
	// Success holds the usual HTTP statuses of a success.
	Success = Of(successes...)
	// Statuses holds every HTTP status of a failure.
	Statuses = Range(400, 599)
	// Codes holds every gRPC code of a failure.
	Codes = Range(1, 16)
	// Failure holds every failure.
	Failure = Transport.Union(Statuses).Union(Codes)
	// MaybeApplied holds the failures after which the server may have done the work.
	MaybeApplied = Error.Union(Range(500, 599)).Union(Of(408))
	// Permanent holds the failures that the same request will meet again.
	Permanent = Of(400, 401, 403, 404, 409, 412, 422, 3, 5, 6, 7, 16)
)

// Of returns the set of the given HTTP statuses and gRPC codes, whose ranges
// do not overlap. It ignores other numbers.
func Of(numbers ...int) Set {
	var s Set
	for _, n := range numbers {
		switch {
		case 400 <= n && n <= 599:
			s = s.with(n - 400)
		case 0 < n && n < len(codeNames):
			s = s.with(firstCode + n)
		case slices.Contains(successes, n):
			s = s.with(firstSuccess + slices.Index(successes, n))
		}
	}
	return s
}

// Range returns the statuses or codes from lo to hi inclusive.
func Range(lo, hi int) Set {
	var s Set
	for n := lo; n <= hi; n++ {
		s = s.Union(Of(n))
	}
	return s
}

// Name returns an HTTP status as digits and a gRPC code by its name.
func Name(number int) string {
	if number < len(codeNames) {
		return codeNames[number]
	}
	return strconv.Itoa(number)
}

func (s Set) with(bit int) Set {
	s[bit/64] |= 1 << (bit % 64)
	return s
}

// Union returns the outcomes that are in s or t.
func (s Set) Union(t Set) Set { return Set{s[0] | t[0], s[1] | t[1], s[2] | t[2], s[3] | t[3]} }

// Intersect returns the outcomes that are in both s and t.
func (s Set) Intersect(t Set) Set { return Set{s[0] & t[0], s[1] & t[1], s[2] & t[2], s[3] & t[3]} }

// Without returns the outcomes of s that are not in t.
func (s Set) Without(t Set) Set { return Set{s[0] &^ t[0], s[1] &^ t[1], s[2] &^ t[2], s[3] &^ t[3]} }

// Empty reports whether s has no outcome.
func (s Set) Empty() bool { return s == Set{} }

// Meets reports whether s and t share an outcome.
func (s Set) Meets(t Set) bool { return !s.Intersect(t).Empty() }

// Numbers yields the statuses and codes in s.
func (s Set) Numbers() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, word := range s.Without(Transport) {
			for ; word != 0; word &= word - 1 {
				if !yield(number(i*64 + bits.TrailingZeros64(word))) {
					return
				}
			}
		}
	}
}

func number(bit int) int {
	switch {
	case bit < firstCode:
		return 400 + bit
	case bit < firstSuccess:
		return bit - firstCode
	}
	return successes[bit-firstSuccess]
}

// Filter returns the statuses and codes of s that satisfy keep.
func (s Set) Filter(keep func(number int) bool) Set {
	var kept Set
	for n := range s.Numbers() {
		if keep(n) {
			kept = kept.Union(Of(n))
		}
	}
	return kept
}
