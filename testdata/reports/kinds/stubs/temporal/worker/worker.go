// Package worker is a stub of the part of that library which the tests use.
package worker

type ActivityRegistry interface{ RegisterActivity(any) }
