package links

import (
	"slices"

	"settled.k8s/module_utils/judge/registry"
	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/verdict"
)

// Of the products that are no workloads, this many are read to explain a wait.
const maxExplaining = 20

// ReadAhead asks for what Done will need first, so that it arrives together with the resource itself.
func ReadAhead(c *rule.Context) {
	for _, kind := range registry.Ownable() {
		if kind.Workload.WhenOwned == registry.HoldsOwner && FollowsOwners(c) {
			c.Members(listing(kind.Resource, c.Base.Subject.Namespace))
		}
	}
}

// FollowsOwners reports whether the object's workloads are looked for by owner reference.
func FollowsOwners(c *rule.Context) bool {
	own, _ := c.UserRule(c.Resource)
	return followsProducts(c) && isCustom(c.Resource) && !registry.Of(c.Resource).OwnsNothing && !own.OwnsNothing
}

func followsProducts(c *rule.Context) bool {
	return c.Owned && c.State != rule.Present && c.Depth < maxDepth
}

// product is one that was found, and what it does to the object.
type product struct {
	object.Object
	resource object.Resource
	effect   registry.Effect
	rule     rule.Func
}

// Done adds the object's products to its verdict, each judged as a target would be. They must be ready too, and their
// faults fail it. Once it has failed by itself, they give the cause.
func (f *Follower) Done(v verdict.Verdict) verdict.Verdict {
	products := f.products(v)
	if v.Err == nil && followsProducts(f.Context) {
		// The status may have come from a stream that is ahead of the products'.
		v.Hints.Confirm = v.Hints.Confirm || len(f.declared.Products) > 0 || FollowsOwners(f.Context)
	}
	v = f.awaitReaction(v, products)
	for _, p := range products {
		role := verdict.Member
		switch {
		case p.effect == registry.ExplainsOwner:
			role = verdict.Explains
		case v.State == verdict.Failed:
			role = verdict.Causes
		}
		if !registry.Excluded(f.Exclude, p.resource, p.GetName()) {
			v.Parts = append(v.Parts, verdict.Part{Goal: f.Goal(p.resource, p.Object, p.rule), Role: role})
		}
	}
	return v
}

func (f *Follower) products(v verdict.Verdict) []product {
	if v.Err != nil || !followsProducts(f.Context) {
		return nil
	}
	return slices.Concat(f.declaredProducts(v), f.ownedWorkloads(v))
}

func (f *Follower) declaredProducts(v verdict.Verdict) (products []product) {
	explaining := 0
	for _, link := range f.declared.Products {
		effect := registry.HoldsOwner
		if kind := registry.Spelled(link.Kind); !link.Holds && !kind.Takes.Images {
			if v.State == verdict.Ready || kind.Inert || kind.Bulky || explaining == maxExplaining {
				continue
			}
			effect, explaining = registry.ExplainsOwner, explaining+1
		}
		resource, found, _ := f.find(link.Link)
		owners := f.owners()
		for _, o := range found {
			if !link.Owned || owners.leadFrom(o, 0) {
				products = append(products, product{Object: o, resource: resource, effect: effect})
			}
		}
	}
	return products
}

// ownedWorkloads finds those of every kind that can matter to the verdict.
func (f *Follower) ownedWorkloads(v verdict.Verdict) (products []product) {
	if !FollowsOwners(f.Context) {
		return nil
	}
	owners, ready := f.owners(), v.State == verdict.Ready || v.Hints.LikelyReady
	for _, kind := range registry.Ownable() {
		effect := kind.Workload.WhenOwned
		// An owner that has no word of its own is not done before its Jobs are.
		speaksForOwner := ready && v.JudgedBy == verdict.ByExistence && kind.Resource == object.Jobs
		// Every pod of the cluster is too much to read for an explanation.
		tooMany := kind.Resource == object.Pods && f.Object.GetNamespace() == ""
		if tooMany || (ready && effect != registry.HoldsOwner && !speaksForOwner) {
			continue
		}
		all := f.Members(listing(kind.Resource, f.Object.GetNamespace())).Items
		found := slices.DeleteFunc(all, func(o object.Object) bool {
			return o.GetDeletionTimestamp() != nil || madeByWorkload(kind.Resource, o) || !owners.leadFrom(o, 0)
		})
		for _, o := range found {
			p := product{Object: o, resource: kind.Resource, effect: effect}
			if speaksForOwner {
				p.effect, p.rule = registry.HoldsOwner, jobAmong(found)
			}
			products = append(products, p)
		}
	}
	return products
}

// jobAmong is the rule for one of an owner's Jobs. A failure is over once a later Job has been made.
func jobAmong(all []object.Object) rule.Func {
	last := newest(all).GetCreationTimestamp()
	return func(c *rule.Context, job object.Object) verdict.Verdict {
		v := registry.Of(object.Jobs).Rule(c, job)
		if created := job.GetCreationTimestamp(); v.Reason == reason.JobFailed && created.Before(&last) {
			return v.Pass("has failed, and has a successor")
		}
		return v
	}
}
