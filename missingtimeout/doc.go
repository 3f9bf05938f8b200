// Package missingtimeout defines an analyzer that reports network calls that can wait for ever.
//
// Its checks are described at
// https://github.com/retryvet/retryvet/blob/main/docs/checks/missingtimeout.md.
package missingtimeout
