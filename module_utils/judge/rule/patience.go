package rule

import "time"

// Patience says how long a fault that could heal may last.
type Patience struct {
	FailFast bool
	Grace    time.Duration
}

// Deadline is when a fault that began at since fails the wait. It is zero if only the timeout does.
func (p Patience) Deadline(since time.Time) time.Time {
	if !p.FailFast {
		return time.Time{}
	}
	return since.Add(p.Grace)
}

// LongestHold is how long, in all, other targets can keep one fault's grace from running.
func (p Patience) LongestHold() time.Duration { return 3*p.Grace + 30*time.Second }

// Reached reports whether a deadline is set, and has come.
func Reached(deadline, now time.Time) bool { return !deadline.IsZero() && !now.Before(deadline) }

// FaultClock times one fault. Its grace is held while the fault may be waiting for another
// target that is starting: a database, a Job that makes a Secret, a webhook.
type FaultClock struct {
	since, lastLook time.Time
	holding         bool
	// Held is how long it has been held so far.
	Held time.Duration
	// ReleasedAt is when the other targets last stopped starting, short of the cap. The cause may be gone since.
	ReleasedAt time.Time
}

// Deadline moves the clock to now, and returns when the fault fails the wait if nothing changes.
func (c *FaultClock) Deadline(now time.Time, p Patience, excused bool) time.Time {
	if c.since.IsZero() {
		c.since = now
	}
	if c.holding {
		c.Held = min(c.Held+now.Sub(c.lastLook), p.LongestHold())
	}
	switch {
	case c.Held == p.LongestHold():
		c.ReleasedAt = time.Time{}
	case c.holding && !excused:
		c.ReleasedAt = now
	}
	c.holding, c.lastLook = excused, now
	if excused {
		return p.Deadline(c.since.Add(p.LongestHold()))
	}
	return p.Deadline(c.since.Add(c.Held))
}

// AllowRetry postpones a deadline, so that whoever met the fault can try again after a hold has ended.
func (c *FaultClock) AllowRetry(deadline time.Time, retry time.Duration) time.Time {
	if deadline.IsZero() || c.ReleasedAt.IsZero() || deadline.After(c.ReleasedAt.Add(retry)) {
		return deadline
	}
	return c.ReleasedAt.Add(retry)
}
