// Package layeredretry defines an analyzer that reports retries around code that already retries.
//
// Its checks are described at
// https://github.com/retryvet/retryvet/blob/main/docs/checks/layeredretry.md.
package layeredretry
