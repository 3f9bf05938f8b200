// Package missingbudget defines an analyzer that reports retries that spend time or attempts without measure.
//
// Its checks are off by default, and are described at
// https://github.com/retryvet/retryvet/blob/main/docs/checks/missingbudget.md.
package missingbudget
