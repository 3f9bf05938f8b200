// Package unboundedretry defines an analyzer that reports retries that never give up.
//
// Its checks are described at
// https://github.com/retryvet/retryvet/blob/main/docs/checks/unboundedretry.md.
package unboundedretry
