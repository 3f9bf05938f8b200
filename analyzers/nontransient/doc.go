// Package nontransient defines an analyzer that reports retries of failures that will not go away.
//
// Its checks are described at
// https://github.com/retryvet/retryvet/blob/main/docs/checks/nontransient.md.
package nontransient
