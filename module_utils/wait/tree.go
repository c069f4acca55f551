package wait

import (
	"context"
	"time"

	"settled.k8s/module_utils/cluster/observe"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/verdict"
)

// Releases may hold HelmCharts, which hold releases. Anything deeper than this is a cycle.
const maxDepth = 8

// node is a goal and its latest verdict.
type node struct {
	goal   verdict.Goal
	key    string
	reader *observe.Reader
	parent *node
	parts  []*node
	depth  int
	// role is Explains for all nodes below one that only explains.
	role verdict.Role
	// othersStarting is what the node was told when it was last judged.
	othersStarting bool

	verdict   verdict.Verdict
	freshness observe.Freshness
	// fullyRead is set once the node has been judged on all that it asked for.
	fullyRead bool
	// settledAt is when the node entered its present state.
	settledAt time.Time
	timer     *time.Timer

	dirty, removed bool
}

type set map[*node]struct{}

func (s set) put(n *node, member bool) {
	if member && !n.removed {
		s[n] = struct{}{}
	} else {
		delete(s, n)
	}
}

// tree holds the goals, and judges those that something has woken. The work per change does not depend on their number.
type tree struct {
	ctx            context.Context
	hub            *observe.Hub
	once, timedOut bool
	// endless is set if no last read will confirm the verdicts.
	endless bool
	roots   []*node
	dirty   [maxDepth + 1][]*node
	// due delivers the nodes whose time to be looked at again has come.
	due chan *node
	// onFindings is told of each verdict that has some.
	onFindings func([]verdict.Finding)
	// look gives a goal its view, and schedule has it judged again at a time. A history is recorded and replayed here.
	look     func(reader *observe.Reader, now time.Time, judge func(object.View)) observe.Freshness
	schedule func(n *node, at time.Time)

	// Each node is in the sets that describe it.
	busy, unreachable, unready, waiting, failed, starting, unconfirmed, holdable set
	err                                                                          error
	// startingChanged is set when a node has begun or stopped starting, until the holdable ones have been told.
	startingChanged bool
}

func newTree(ctx context.Context, hub *observe.Hub, goals []verdict.Goal, once bool) *tree {
	t := &tree{ctx: ctx, hub: hub, once: once, due: make(chan *node)}
	t.schedule = t.setTimer
	t.look = func(reader *observe.Reader, _ time.Time, judge func(object.View)) observe.Freshness {
		return reader.Look(judge)
	}
	for _, s := range []*set{
		&t.busy, &t.unreachable, &t.unready, &t.waiting, &t.failed, &t.starting, &t.unconfirmed, &t.holdable,
	} {
		*s = set{}
	}
	for _, goal := range goals {
		t.roots = append(t.roots, t.add(verdict.Part{Goal: goal}, nil))
	}
	return t
}

func (n *node) counts() bool { return n.role.Counts() }

func (t *tree) add(part verdict.Part, parent *node) *node {
	n := &node{goal: part.Goal, key: part.Key(), parent: parent, role: part.Role}
	if parent != nil {
		n.depth = parent.depth + 1
	}
	n.reader = t.hub.NewReader(func() { t.wake(n) })
	t.wake(n)
	return n
}

func (t *tree) remove(n *node) {
	n.removed = true
	n.reader.Close()
	t.schedule(n, time.Time{})
	t.classify(n)
	for _, part := range n.parts {
		t.remove(part)
	}
}

func (t *tree) wake(n *node) {
	if !n.dirty {
		n.dirty = true
		t.dirty[n.depth] = append(t.dirty[n.depth], n)
	}
}

// judge brings every verdict up to date, wholes before their parts. It reports whether there was anything to do.
func (t *tree) judge(now time.Time) (worked bool) {
	for again := true; again; {
		again = false
		for depth := range t.dirty {
			nodes := t.dirty[depth]
			t.dirty[depth] = nil
			for _, n := range nodes {
				n.dirty = false
				if !n.removed {
					t.judgeNode(n, now)
				}
				again, worked = true, true
			}
		}
		t.hub.Serve()
		again = t.wakeHoldable() || again
	}
	return worked
}

func (t *tree) judgeNode(n *node, now time.Time) {
	n.othersStarting = t.othersStarting(n)
	in := verdict.Input{Now: now, Role: n.role, OthersStarting: n.othersStarting, Once: t.once, Last: t.once || t.timedOut}
	var v verdict.Verdict
	n.freshness = t.look(n.reader, now, func(view object.View) {
		in.View = view
		v = n.goal.Judge(in)
	})
	current := n.freshness.Current()
	// A verdict on half of the evidence is worse than the last one on all of it.
	if current || !n.fullyRead {
		if v.State != n.verdict.State || !n.fullyRead {
			n.settledAt = now
		}
		n.verdict, n.fullyRead = v, current
	}
	if current || v.Parts != nil {
		t.arrange(n, v)
	}
	if current && v.Err != nil && n.counts() && t.err == nil {
		t.err = v.Err
	}
	if current && len(v.Clues.Findings) > 0 {
		t.onFindings(v.Clues.Findings)
	}
	n.reader.Need = t.need(n)
	t.schedule(n, v.Hints.RecheckAt)
	t.classify(n)
}

// need says how often the node's reads must be polled. One that is ready only because time has passed must go on
// being looked at, and so must a whole, whose parts may change.
func (t *tree) need(n *node) observe.Need {
	v := n.verdict
	if v.State == verdict.Waiting {
		return observe.Need{Within: v.Hints.PollWithin}
	}
	return observe.Need{Settled: v.State == verdict.Ready && !v.Hints.Confirm && len(n.parts) == 0 && !t.endless}
}

// arrange makes the node's parts those of its verdict. A part that stays keeps its memory.
func (t *tree) arrange(n *node, v verdict.Verdict) {
	if len(n.parts) == 0 && len(v.Parts) == 0 {
		return
	}
	if n.depth == maxDepth {
		t.err = reason.InvalidArguments.Errorf("%s: releases and HelmCharts nest more than %d deep", v.Subject, maxDepth)
		return
	}
	before := make(map[string]*node, len(n.parts))
	for _, part := range n.parts {
		before[part.key] = part
	}
	n.parts = make([]*node, 0, len(v.Parts))
	taken := make(map[string]bool, len(v.Parts))
	for _, part := range v.Parts {
		key := part.Key()
		if taken[key] {
			continue
		}
		if !n.counts() {
			part.Role = verdict.Explains
		}
		child := before[key]
		delete(before, key)
		if child == nil {
			child = t.add(part, n)
		} else if child.role != part.Role {
			child.role = part.Role
			t.wake(child)
		}
		n.parts, taken[key] = append(n.parts, child), true
	}
	for _, part := range before {
		t.remove(part)
	}
}

func (t *tree) setTimer(n *node, at time.Time) {
	if n.timer != nil {
		n.timer.Stop()
		n.timer = nil
	}
	if at.IsZero() {
		return
	}
	n.timer = time.AfterFunc(time.Until(at), func() {
		select {
		case t.due <- n:
		case <-t.ctx.Done():
		}
	})
}

func (t *tree) classify(n *node) {
	counts, current, v := n.counts(), n.freshness.Current(), n.verdict
	t.busy.put(n, n.freshness.Busy && n.freshness.Lost == nil)
	t.unreachable.put(n, counts && n.freshness.Lost != nil)
	t.unready.put(n, counts && (!current || v.State != verdict.Ready))
	t.waiting.put(n, counts && current && v.State == verdict.Waiting)
	t.failed.put(n, counts && n.fullyRead && v.State == verdict.Failed)
	before := len(t.starting)
	t.starting.put(n, counts && v.Hints.Starting)
	t.startingChanged = t.startingChanged || len(t.starting) != before
	t.unconfirmed.put(n, counts && v.Hints.Confirm)
	t.holdable.put(n, v.Hints.Holdable)
}

// othersStarting reports whether a fault of n may be waiting for another node. Its own wholes wait for it.
func (t *tree) othersStarting(n *node) bool {
	others := len(t.starting)
	for ; n != nil && others > 0; n = n.parent {
		if _, starting := t.starting[n]; starting {
			others--
		}
	}
	return others > 0
}

// wakeHoldable wakes the nodes whose hold has begun or ended.
func (t *tree) wakeHoldable() (woke bool) {
	if !t.startingChanged {
		return false
	}
	t.startingChanged = false
	for n := range t.holdable {
		if t.othersStarting(n) != n.othersStarting {
			t.wake(n)
			woke = true
		}
	}
	return woke
}

// provenFailure reports whether a node has failed on current evidence, and is still a part of what it was.
func (t *tree) provenFailure() bool {
	for n := range t.failed {
		for n != nil && n.freshness.Current() {
			n = n.parent
		}
		if n == nil {
			return true
		}
	}
	return false
}
