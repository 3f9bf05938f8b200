// Package retry holds the declarations that fixes add to a program, each only
// when one needs it. They use nothing newer than Go 1.13.
package retry
