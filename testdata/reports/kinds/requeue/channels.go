package requeue

import (
	"context"
	"log"
	"math/rand/v2"
	"time"
)

type Archive interface {
	Scan(sheet int) error
	Links(sheet int) ([]job, error)
}

type job struct {
	sheet, tries int
	due          time.Time
}

type Worker struct {
	archive    Archive
	todo, dead chan job
	pointers   chan *job
}

func (w Worker) AtOnce() {
	for j := range w.todo {
		if err := w.archive.Scan(j.sheet); err != nil {
			go func() { w.todo <- j }() // want "endless" "no-delay"
		}
	}
}

func (w *Worker) InSelect(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case j := <-w.todo:
			if w.archive.Scan(j.sheet) == nil {
				continue
			}
			select {
			case w.todo <- j: // want "endless" "no-delay"
			case <-ctx.Done():
			}
		}
	}
}

func (w *Worker) later(j job) {
	time.Sleep(time.Second)
	w.todo <- j
}

func (w *Worker) ThroughHelper() {
	for j := range w.todo {
		if err := w.archive.Scan(j.sheet); err != nil {
			go w.later(j) // want "endless" "no-jitter"
		}
	}
}

func (w *Worker) handle(j job) {
	if err := w.archive.Scan(j.sheet); err != nil {
		w.todo <- job{sheet: j.sheet}
	}
}

func (w *Worker) GoroutineEach() {
	for j := range w.todo {
		go w.handle(j) // want "endless" "no-delay"
	}
}

func (w Worker) Counted() {
	for j := range w.todo {
		if err := w.archive.Scan(j.sheet); err != nil {
			if j.tries++; j.tries < 4 {
				time.AfterFunc(rand.N(time.Second<<j.tries), func() { w.todo <- j })
			}
		}
	}
}

func (w *Worker) CountedAnew() {
	for j := range w.todo {
		if j.tries > 3 {
			continue
		}
		if w.archive.Scan(j.sheet) != nil {
			w.todo <- job{sheet: j.sheet, tries: j.tries + 1} // want "no-delay"
		}
	}
}

func (w *Worker) CountedInPlace() {
	for j := range w.pointers {
		if w.archive.Scan(j.sheet) != nil && j.tries < 5 {
			j.tries++
			w.pointers <- j // want "no-delay"
		}
	}
}

func (w *Worker) CountedAside() {
	tries := make(map[int]int)
	for j := range w.todo {
		if w.archive.Scan(j.sheet) != nil && tries[j.sheet] < 5 {
			tries[j.sheet]++
			w.todo <- j // want "no-delay"
		}
	}
}

func (w *Worker) NotYetDue() {
	for j := range w.todo {
		if time.Now().Before(j.due) {
			w.todo <- j
		} else if w.archive.Scan(j.sheet) != nil {
			j.due = time.Now().Add(time.Minute)
			w.todo <- j
		}
	}
}

func (w *Worker) DeadLetters() {
	for j := range w.todo {
		if w.archive.Scan(j.sheet) != nil {
			w.dead <- j
		}
	}
}

func (w *Worker) AnotherItem() {
	for j := range w.todo {
		if w.archive.Scan(j.sheet) != nil {
			w.todo <- job{sheet: -1}
		}
	}
}

func (w *Worker) Crawl() {
	for j := range w.todo {
		links, err := w.archive.Links(j.sheet)
		if err != nil {
			continue
		}
		for _, link := range links {
			w.todo <- link
		}
	}
}

func Pool(idle chan Archive) {
	for a := range idle {
		if err := a.Scan(0); err != nil {
			log.Print(err)
		}
		idle <- a
	}
}

func scanHard(a Archive, sheet int) (err error) {
	for i := range 3 {
		if err = a.Scan(sheet); err == nil {
			break
		}
		time.Sleep(rand.N(time.Second << i))
	}
	return err
}

func (w *Worker) Layered() {
	for j := range w.todo {
		if scanHard(w.archive, j.sheet) != nil && j.tries < 2 { // want "nested"
			j.tries++
			time.AfterFunc(rand.N(time.Minute), func() { w.todo <- j })
		}
	}
}
