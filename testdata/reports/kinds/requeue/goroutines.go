package requeue

import (
	"log"
	"math/rand/v2"
	"time"
)

func Record(a Archive, sheet int) {
	if err := a.Scan(sheet); err != nil {
		time.AfterFunc(time.Second, func() { Record(a, sheet) }) // want "endless" "no-jitter"
	}
}

func Spawn(a Archive, sheet int) {
	if err := a.Scan(sheet); err != nil {
		go Spawn(a, sheet) // want "endless" "no-delay"
	}
}

func Closure(a Archive) {
	var try func()
	try = func() {
		if a.Scan(1) != nil {
			time.AfterFunc(rand.N(time.Second), try) // want "endless"
		}
	}
	try()
}

func (w *Worker) flush() {
	if w.archive.Scan(0) != nil {
		time.AfterFunc(rand.N(time.Second), w.flush) // want "endless"
	}
}

func CountedCalls(a Archive, try int) {
	if a.Scan(1) != nil && try < 4 {
		time.AfterFunc(rand.N(time.Second<<try), func() { CountedCalls(a, try+1) })
	}
}

func Periodic(a Archive) {
	if err := a.Scan(1); err != nil {
		log.Print(err)
	}
	time.AfterFunc(time.Minute, func() { Periodic(a) })
}
