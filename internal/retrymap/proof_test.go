package retrymap_test

import (
	"testing"

	"github.com/retryvet/retryvet/internal/retrymap/maptest"
	"github.com/retryvet/retryvet/internal/retrymap/testdata/programs"
)

func TestFiguresHoldInAnOutage(t *testing.T) {
	maptest.Prove(t, maptest.Draw(t, "./testdata/programs/..."), []maptest.Program{
		{Run: programs.Inclusive, Want: "4 requests, 14s"},
		{Run: programs.Doubling, Want: "5 requests, 25s"},
		{Run: programs.Jittered, Want: "6 requests, 58.5s"},
		{Run: programs.ListOfWaits, Want: "3 requests, 12s"},
		{Run: programs.Goto, Want: "6 requests, 14s"},
		{Run: programs.Recursion, Want: "5 requests, 14s"},
		{Run: programs.FirstTryApart, Want: "4 requests, 11s"},
		{Run: programs.LastTryApart, Want: "9 requests, 27s"},
		{Run: programs.NestedInPlace, Want: "10 requests, 2m20s"},
		{Run: programs.NoTimeout, Want: "3 requests, unbounded time"},
		{Run: programs.Many, Want: "100 requests, 5m0s"},
		{Run: programs.Helper, Want: "5 requests, 15s"},
		{Run: programs.HelperInHelper, Want: "12 requests, 27s"},
		{Run: programs.Generic, Want: "12 requests, 34s"},
		{Run: programs.ThreePackages, Want: "18 requests, 48s"},
		{Run: programs.Deep, Want: "12 requests, 34s"},
		{Run: programs.Interface, Want: "6 requests, 14s"},
		{Run: programs.Constructed, Want: "7 requests, 27s"},
		{Run: programs.Classified, Want: "3 requests, 6s"},
		{Run: programs.SwitchedOff, Want: "3 requests, 3s"},
		{Run: programs.Transport, Want: "4 requests, 5.3s"},
		{Run: programs.HelperOverTransport, Want: "9 requests, 18.6s"},
		{Run: programs.OtherFailures, Want: "5 requests, 1.2s"},
		{Run: programs.EachRegion, Want: "9 requests, 21s"},
		{Run: programs.UntilOneFails, Want: "3 requests, 7s"},
		{Run: programs.AllAtOnce, Want: "48 requests, 16s"},
		{Run: programs.AwaitedInCallee, Want: "9 requests, 21s"},
		{Run: programs.Pooled, Want: "18 requests, 42s"},
		{Run: programs.LeavesEarly, Want: "21 requests, 49s"},
		{Run: programs.SkipsSome, Want: "9 requests, 21s"},
		{Run: programs.InBackground, Want: "9 requests, 21s"},
		{Run: programs.SideBySide, Want: "6 requests, 14s"},
		{Run: programs.Deferred, Want: "6 requests, 14s"},
		{Run: programs.RetriedFanOut, Want: "24 requests, 58s"},
		{Run: programs.TwiceInARow, Want: "6 requests, 14s"},
		{Run: programs.Fallback, Want: "6 requests, 14s"},
		{Run: programs.EitherBranch, Want: "3 requests, 7s"},
		{Run: programs.SecondOnlyAfterSuccess, Want: "3 requests, 7s"},
		{Run: programs.DeadlinePerAttempt, Want: "4 requests, 16s"},
		{Run: programs.DeadlineOverAll, Want: "5 requests, 7s"},
		{Run: programs.DeadlineUnheard, Want: "4 requests, 9s"},
		{Run: programs.DeadlineDropped, Want: "3 requests, 7s"},
		{Run: programs.Budget, Want: "5 requests, 8s"},
	})
}
