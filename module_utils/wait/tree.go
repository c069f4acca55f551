package wait

import (
	"context"
	"time"

	"settled.k8s/module_utils/object"
	"settled.k8s/module_utils/observe"
	"settled.k8s/module_utils/reason"
	"settled.k8s/module_utils/verdict"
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
	// explains is set for a node that does not count towards the outcome.
	explains bool

	verdict   verdict.Verdict
	condition observe.Condition
	// heard is set once the node has been judged on all that it asked for.
	heard bool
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
	ctx   context.Context
	hub   *observe.Hub
	once  bool
	roots []*node
	dirty [maxDepth + 1][]*node
	// due delivers the nodes whose time to be looked at again has come.
	due chan *node
	// onFindings is told of each verdict that has some.
	onFindings func([]verdict.Finding)

	// Each node is in the sets that describe it.
	busy, troubled, unready, waiting, failed, starting, doubtful, blaming set
	err                                                                   error

	// calm is the time so far without a starting node, up to calmSince, which is zero while there is one.
	calm      time.Duration
	calmSince time.Time
}

func newTree(ctx context.Context, hub *observe.Hub, goals []verdict.Goal, once bool) *tree {
	t := &tree{ctx: ctx, hub: hub, once: once, due: make(chan *node)}
	for _, s := range []*set{&t.busy, &t.troubled, &t.unready, &t.waiting, &t.failed, &t.starting, &t.doubtful, &t.blaming} {
		*s = set{}
	}
	for _, goal := range goals {
		t.roots = append(t.roots, t.add(goal, nil, false))
	}
	return t
}

func (t *tree) add(goal verdict.Goal, parent *node, explains bool) *node {
	n := &node{goal: goal, key: goal.Key(), parent: parent, explains: explains}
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
	t.file(n)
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
				if n.dirty = false; !n.removed {
					t.judgeNode(n, now)
				}
				again, worked = true, true
			}
		}
		t.hub.Serve()
		t.keepCalm(now)
	}
	return worked
}

func (t *tree) judgeNode(n *node, now time.Time) {
	scene := verdict.Scene{Now: now, Calm: t.calm, CalmSince: t.calmSince, Once: t.once}
	if !t.calmSince.IsZero() {
		scene.Calm += now.Sub(t.calmSince)
	}
	var v verdict.Verdict
	n.condition = n.reader.Look(func(view object.View) {
		scene.View = view
		v = n.goal.Judge(scene)
	})
	sound := n.condition.Sound()
	// A verdict on half of the evidence is worse than the last one on all of it.
	if sound || !n.heard {
		if v.State != n.verdict.State || !n.heard {
			n.settledAt = now
		}
		n.verdict, n.heard = v, sound
	}
	if sound || v.Parts != nil {
		t.arrange(n, v)
	}
	if sound && v.Err != nil && !n.explains && t.err == nil {
		t.err = v.Err
	}
	if sound && len(v.Findings) > 0 {
		t.onFindings(v.Findings)
	}
	t.schedule(n, v.RecheckAt)
	t.file(n)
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
	explains := n.explains || v.PartsExplain
	before := make(map[string]*node, len(n.parts))
	for _, part := range n.parts {
		if part.explains == explains {
			before[part.key] = part
		} else {
			t.remove(part)
		}
	}
	n.parts = make([]*node, 0, len(v.Parts))
	taken := make(map[string]bool, len(v.Parts))
	for _, goal := range v.Parts {
		key := goal.Key()
		if taken[key] {
			continue
		}
		part := before[key]
		if delete(before, key); part == nil {
			part = t.add(goal, n, explains)
		}
		n.parts, taken[key] = append(n.parts, part), true
	}
	for _, part := range before {
		t.remove(part)
	}
}

func (t *tree) schedule(n *node, at time.Time) {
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

func (t *tree) file(n *node) {
	counts, sound, v := !n.explains, n.condition.Sound(), n.verdict
	t.busy.put(n, n.condition.Busy && n.condition.Trouble == nil)
	t.troubled.put(n, counts && n.condition.Trouble != nil)
	t.unready.put(n, counts && (!sound || v.State != verdict.Ready))
	t.waiting.put(n, counts && sound && v.State == verdict.Waiting)
	t.failed.put(n, counts && n.heard && v.State == verdict.Failed)
	t.starting.put(n, counts && v.Starting)
	t.doubtful.put(n, counts && v.Confirm)
	t.blaming.put(n, len(v.Findings) > 0)
}

// keepCalm runs the clock of crash loops, and wakes the nodes that may be reading it.
func (t *tree) keepCalm(now time.Time) {
	calm := len(t.starting) == 0
	if calm != t.calmSince.IsZero() {
		return
	}
	if calm {
		t.calmSince = now
	} else {
		t.calm, t.calmSince = t.calm+now.Sub(t.calmSince), time.Time{}
	}
	for n := range t.blaming {
		t.wake(n)
	}
}

// provenFailure reports whether a node has failed on current evidence, and is still a part of what it was.
func (t *tree) provenFailure() bool {
	for n := range t.failed {
		for n != nil && n.condition.Sound() {
			n = n.parent
		}
		if n == nil {
			return true
		}
	}
	return false
}
