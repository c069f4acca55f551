package target

import (
	"settled.k8s/module_utils/judge/convention"
	"settled.k8s/module_utils/judge/links"
	"settled.k8s/module_utils/judge/manifest"
	"settled.k8s/module_utils/judge/registry"
	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/verdict"
)

// judge applies the strongest rule that there is for an object, and follows its links.
func (t *tracker) judge(c *rule.Context, o object.Object) verdict.Verdict {
	follow := &links.Follower{Context: c, Object: o, Goal: t.linkedGoal}
	follow.Declare()
	kind := registry.Of(c.Resource)
	own, hasOwn := t.UserRule(c.Resource)
	var v verdict.Verdict
	switch {
	case t.Rule != nil:
		v = t.Rule(c, o)
	case t.onlyPresence(kind):
		v = t.judgePresence(c, o)
	case hasOwn:
		v = own.Judge(c, o)
	case kind.Inert && (kind.Rule == nil || t.Any()):
		v = c.Base.Pass("exists")
	case kind.Custom() && t.Any():
		return t.objectToFailWhen(c, o, t.judgeByExpectations(follow, kind))
	default:
		v = judgeByKind(c, o, kind)
	}
	// An operator pauses its own workloads, and deletes their pods to update them.
	if t.Depth > 0 && kind.RunsPods && (v.Reason == reason.Paused || v.Reason == reason.BlockedByOldPod) {
		v = v.As(verdict.Waiting, v.Reason)
	}
	v = follow.Serves(follow.Done(follow.Current(t.objectToFailWhen(c, o, v))))
	if t.State == rule.Running && links.FollowsOwners(c) && v.State == verdict.Ready && len(v.Parts) == 0 {
		return t.runsNothing(c, o, v)
	}
	return v
}

// runsNothing is for state: running, and a custom resource that has no workload yet, or never will.
func (t Target) runsNothing(c *rule.Context, o object.Object, v verdict.Verdict) verdict.Verdict {
	own := judgeByKind(c, o, registry.Of(c.Resource))
	if own.State == verdict.Ready && own.JudgedBy != verdict.ByExistence {
		return own
	}
	return v.Progress("owns no workload yet")
}

// onlyPresence is set for state: present, and for state: running where the kind runs nothing by itself.
func (t Target) onlyPresence(kind *registry.Kind) bool {
	return t.State == rule.Present || (t.State == rule.Running && !kind.Takes.Images)
}

func (t Target) judgePresence(c *rule.Context, o object.Object) verdict.Verdict {
	if len(t.Images) > 0 {
		if mismatch := t.Images.CheckNamed(manifest.Images(object.Fields(o))); mismatch != "" {
			return c.Base.Wait(reason.VersionMismatch, "%s", mismatch)
		}
	}
	if t.Any() {
		return c.Base.Pass("is as expected")
	}
	return c.Base.Pass("exists")
}

func judgeByKind(c *rule.Context, o object.Object, kind *registry.Kind) verdict.Verdict {
	if kind.Rule == nil {
		return convention.Judge(c, o)
	}
	return kind.Rule(c, o)
}

// defaultAuthority is what an object's verdict rests on unless its rule says otherwise.
func (t Target) defaultAuthority(resource object.Resource) verdict.Authority {
	_, hasOwn := t.UserRule(resource)
	switch kind := registry.Of(resource); {
	case t.Rule == nil && (t.State == rule.Absent || (t.onlyPresence(kind) && !t.Any())):
		return verdict.ByExistence
	case t.Rule == nil && t.onlyPresence(kind):
		return verdict.ByUser
	case t.Rule == nil && (hasOwn || (t.Any() && (kind.Inert || kind.Custom()))):
		return verdict.ByUser
	case t.Rule != nil || kind.Rule != nil:
		return verdict.ByRule
	case kind.Inert:
		return verdict.ByExistence
	}
	return verdict.ByConvention
}

// judgeByExpectations is for a custom resource with expect or wait_condition, which may be waiting for the very
// state that its rule objects to. The rule, and the workloads, only say more about a wait that is not over.
func (t *tracker) judgeByExpectations(follow *links.Follower, kind *registry.Kind) verdict.Verdict {
	c, o := follow.Context, follow.Object
	v := t.meetExpectations(convention.Kstatus(c, o), o, kind)
	if convention.ConditionsHold(c, o) {
		v = c.Base.Pass("has %s", t.DescribeConditions())
	}
	if t.OnlyConditions() && !t.ReplacesRule() {
		v = follow.Current(v)
	}
	v = follow.Reacted(v)
	if v.State == verdict.Ready && len(t.Images) == 0 && t.Revision == 0 {
		return v
	}
	opinion := judgeByKind(c, o, kind)
	if opinion.Reason == reason.VersionMismatch || opinion.Reason == reason.Superseded {
		return opinion // images and revision are the user's own words too
	}
	if v.State == verdict.Ready {
		return v
	}
	if opinion.State != verdict.Ready && opinion.Err == nil && v.Reason == reason.ConditionNotMet {
		v = v.Then("; it %s", opinion.Text())
	}
	sources := v.Parts
	v.Clues.Findings, v.Parts = opinion.Clues.Findings, opinion.Parts
	v = follow.Done(v)
	for i := range v.Parts {
		v.Parts[i].Role = verdict.Explains
	}
	v.Parts = append(sources, v.Parts...)
	return v
}

func (t Target) objectToFailWhen(c *rule.Context, o object.Object, v verdict.Verdict) verdict.Verdict {
	if t.FailWhen == nil || v.Err != nil || v.Reason == reason.VersionMismatch {
		return v
	}
	objection := t.FailWhen(c, o)
	v.Clues.Basis = append(objection.Clues.Basis, v.Clues.Basis...)
	if objection.State == verdict.Failed {
		v.JudgedBy = verdict.ByUser
	} else if objection.Err == nil && (objection.State == verdict.Ready || v.State != verdict.Ready) {
		return v
	}
	v.Says, v.Err = objection.Says, objection.Err
	return v.As(objection.State, objection.Reason)
}

func (t Target) linkedGoal(resource object.Resource, o object.Object, judge rule.Func) links.Goal {
	found := below(t.Policy, resource, o.GetNamespace(), o.GetName(), judge)
	found.linked = true
	return &tracker{Target: found}
}

// Below returns the goal for an object that another leads to. It has that one's patience, and no test that was
// meant for that one. It is judged by its kind's rule if judge is nil.
func Below(p rule.Policy, resource object.Resource, namespace, name string, judge rule.Func) links.Goal {
	return &tracker{Target: below(p, resource, namespace, name, judge)}
}

func below(p rule.Policy, resource object.Resource, namespace, name string, judge rule.Func) Target {
	// What an operator does to its own objects is no undo, and no deletion under the user's feet.
	p.Endless, p.AwaitRecreation, p.Depth = true, true, p.Depth+1
	options := rule.Options{Want: rule.Want{KeepObject: p.Explain}, Policy: p}
	return Target{Kind: resource.Spelling(), Namespace: namespace, Name: name, Options: options, Rule: judge}
}
