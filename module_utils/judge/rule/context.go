// Package rule says what a kind's rule is, and all that it can see: its object, reads of other
// objects, the user's options, the time, and what it chose to remember.
//
// A rule does no I/O and reads no clock. Missing evidence means waiting.
package rule

import (
	"time"

	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/verdict"
)

// Func judges an object that exists and is not being deleted.
type Func func(*Context, object.Object) verdict.Verdict

// For adapts a rule for a kind that is decoded as T.
func For[T object.Object](judge func(*Context, T) verdict.Verdict) Func {
	return func(c *Context, o object.Object) verdict.Verdict {
		typed, _ := o.(T) // the kind's entry in the registry names the type
		return judge(c, typed)
	}
}

// Context is one look at one object.
type Context struct {
	verdict.Input
	Options
	// Base is the verdict to build on. It has only the subject.
	Base verdict.Verdict
	// Resource is the object's, as the server serves it.
	Resource object.Resource
	// FirstSeen is when the wait first saw the object.
	FirstSeen time.Time
	// SawItStart is set if the wait saw the cluster before the object existed, or before it was at the version
	// asked for. All that its pods do is then news.
	SawItStart bool
	// HasSources is set if the object is changed by its sources, and not only by the user.
	HasSources bool

	memory *Memory
}

// Memory is what rules remember of one object. The zero value is empty.
type Memory struct {
	values []any
	// clocks has those that this look has named, and earlier those of the look before.
	clocks, earlier map[string]*FaultClock
}

// Look runs a rule with this memory.
func (m *Memory) Look(judge Func, c *Context, o object.Object) verdict.Verdict {
	c.memory, m.clocks, m.earlier = m, nil, m.clocks
	return judge(c, o)
}

// Remembered returns the object's own T, which lasts until another object takes its name.
// A package keeps its memory private by keeping T so.
func Remembered[T any](c *Context) *T {
	for _, value := range c.memory.values {
		if found, is := value.(*T); is {
			return found
		}
	}
	fresh := new(T)
	c.memory.values = append(c.memory.values, fresh)
	return fresh
}

// clock returns the named one. A clock that a look does not name is forgotten.
func (c *Context) clock(name string) *FaultClock {
	m := c.memory
	if m.clocks[name] != nil {
		return m.clocks[name]
	}
	if m.clocks == nil {
		m.clocks = map[string]*FaultClock{}
	}
	m.clocks[name] = m.earlier[name]
	if m.clocks[name] == nil {
		m.clocks[name] = &FaultClock{since: c.Now}
	}
	return m.clocks[name]
}

// Since returns when the named state began: at the first of the looks in a row that have asked.
func (c *Context) Since(state string) time.Time { return c.clock(state).since }

// FailAfterGrace fails a waiting verdict once the named fault has lasted for the grace.
func (c *Context) FailAfterGrace(v verdict.Verdict, fault string) verdict.Verdict {
	return c.failAt(v, c.Deadline(c.Since(fault)))
}

// FailAfterHold is FailAfterGrace for a refusal that a controller keeps retrying, and that another target may cure.
func (c *Context) FailAfterHold(v verdict.Verdict, fault string) verdict.Verdict {
	clock := c.clock(fault)
	deadline := clock.Deadline(c.Now, c.Patience, c.OthersStarting)
	v.Hints.Holdable = true
	// A controller doubles its back-off at each try, so the next can be as far off as the first is behind.
	return c.failAt(v, clock.AllowRetry(deadline, clock.Held))
}

func (c *Context) failAt(v verdict.Verdict, deadline time.Time) verdict.Verdict {
	v.Hints.Starting = false
	if Reached(deadline, c.Now) {
		return v.As(verdict.Failed, v.Reason)
	}
	return v.Recheck(deadline)
}

// Hold keeps a verdict waiting for what is left of a time, in case news comes. Nothing is known against the object,
// so at the last look the verdict stands, with a warning.
func (c *Context) Hold(v verdict.Verdict, left time.Duration, what string) verdict.Verdict {
	switch {
	case left <= 0 || v.State == verdict.Waiting:
		return v
	case c.Last:
		return v.Warn("%s", what)
	}
	v.Clues.Findings = nil
	return v.Progress("%s", what).Recheck(c.Now.Add(left))
}

// ReactionLeft is how much longer o's controller may need to react to a change of the spec, if it takes that long.
// It is for a status that will never say whether it has seen the change.
func (c *Context) ReactionLeft(o object.Object, takes time.Duration) time.Duration {
	edited, recorded := object.LastWrite(o, object.SpecWrite)
	switch {
	case o.GetGeneration() <= 1:
		return 0
	case recorded:
		return takes + time.Second - c.ServerTime().Sub(edited) // stamps are cut to the second
	case c.Once:
		return 0
	}
	return takes - c.Now.Sub(c.FirstSeen)
}
