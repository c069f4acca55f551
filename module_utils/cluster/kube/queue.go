package kube

import (
	"container/list"
	"context"
	"sync"
)

// queue lets a number of requests go ahead at a time, in the order in which they came.
// Unlike a semaphore, it can change that number, and send away all who wait.
type queue struct {
	mu           sync.Mutex
	width, ahead int
	waiting      list.List // of chan error
}

// enter waits for a place. Unless it fails, leave must follow.
func (q *queue) enter(ctx context.Context) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	answer := make(chan error, 1)
	q.mu.Lock()
	place := q.waiting.PushBack(answer)
	q.admit()
	q.mu.Unlock()
	select {
	case err := <-answer:
		return err
	case <-ctx.Done():
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	q.waiting.Remove(place)
	if len(answer) > 0 && <-answer == nil {
		q.ahead--
		q.admit()
	}
	return context.Cause(ctx)
}

func (q *queue) leave() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.ahead--
	q.admit()
}

func (q *queue) resize(width int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.width = width
	q.admit()
}

// fail gives err to all who wait now.
func (q *queue) fail(err error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for q.waiting.Len() > 0 {
		q.answerFirst(err)
	}
}

func (q *queue) admit() {
	for q.ahead < q.width && q.waiting.Len() > 0 {
		q.ahead++
		q.answerFirst(nil)
	}
}

func (q *queue) answerFirst(err error) { q.waiting.Remove(q.waiting.Front()).(chan error) <- err }
