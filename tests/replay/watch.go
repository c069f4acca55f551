package replay

import (
	"context"
	"strconv"
	"time"

	"k8s.io/apimachinery/pkg/watch"

	"settled.k8s/module_utils/model/object"
)

// Watch implements wait.Source.
func (c *Cluster) Watch(ctx context.Context, q object.Query, resourceVersion string) (watch.Interface, error) {
	l, err := c.admit(ctx, "watch", q)
	if err != nil {
		return nil, err
	}
	events := make(chan watch.Event)
	switch c.Watches {
	case Unanswered:
		<-ctx.Done()
		return nil, ctx.Err()
	case CutShort:
		time.AfterFunc(2*time.Second, func() { close(events) })
		return watch.NewProxyWatcher(events), nil
	case Swallowed:
		return watch.NewProxyWatcher(events), nil
	}
	if resourceVersion == "" {
		return c.watchFromNow(q), nil
	}
	from, err := strconv.Atoi(resourceVersion)
	if err != nil {
		return nil, err
	}
	go func() {
		if !c.stream(ctx, q, from, l, events) {
			return
		}
		c.mu.Lock()
		c.troubles.Drops++
		c.mu.Unlock()
		if event, has := l.finalEvent(); has {
			send(ctx, events, event)
		}
		close(events)
	}()
	return watch.NewProxyWatcher(events), nil
}

// watchFromNow sends only the objects as they are, which is all that such a watch is used for.
func (c *Cluster) watchFromNow(q object.Query) watch.Interface {
	list := c.current(q)
	events := make(chan watch.Event, len(list.Items))
	for _, item := range list.Items {
		if !c.holdsBack(q, time.Since(c.began)) {
			events <- watch.Event{Type: watch.Added, Object: item}
		}
	}
	return watch.NewProxyWatcher(events)
}

func (c *Cluster) holdsBack(q object.Query, opened time.Duration) bool {
	return c.HoldsBack != nil && c.HoldsBack(q, opened, time.Since(c.began))
}

// stream sends the changes from an index on, until ctx ends or the watch is dropped.
func (c *Cluster) stream(ctx context.Context, q object.Query, from int, l luck, to chan<- watch.Event) (dropped bool) {
	matches, drop, opened := matcher(q), l.drop(), time.Since(c.began)
	for i := from; ; i++ {
		var due <-chan time.Time // never, after the last change
		if i < len(c.Changes) {
			if !matches(c.Changes[i]) {
				continue
			}
			due = time.After(max(1, c.Changes[i].At+c.Lag[q.Kind]+l.delay()-time.Since(c.began)))
		}
		select {
		case <-due:
			if !c.holdsBack(q, opened) {
				send(ctx, to, watch.Event{Type: c.Changes[i].Type, Object: c.served(i, q)})
			}
		case <-drop:
			return true
		case <-ctx.Done():
			return false
		}
	}
}

func send(ctx context.Context, to chan<- watch.Event, event watch.Event) {
	select {
	case to <- event:
	case <-ctx.Done():
	}
}
