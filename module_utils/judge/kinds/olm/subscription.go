package olm

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"settled.k8s/module_utils/judge/registry"
	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/model/apis"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/status"
	"settled.k8s/module_utils/model/verdict"
)

func init() {
	registry.Add(registry.Kind{
		API: apis.API{Resource: object.Resource{Group: group, Kind: "Subscription"}}, Rule: judgeSubscription,
		OwnsNothing: true,
		ReadyWhen: "Its current CSV is ready, and no further upgrade is on its way. One that rests at its " +
			"`startingCSV` with an upgrade unapproved is ready, with a warning",
		Source: source + "operators/catalog/operator.go",
	})
}

// After a change of channel or config, every status reads as finished for several seconds.
const reactionTime = 10 * time.Second

// subscription is one look at a Subscription, and at what it names.
type subscription struct {
	*rule.Context
	object object.Object
	status.Status
	current, installed, planName string
}

func (s subscription) spec(field string) string { return object.Text(s.object, "spec", field) }

// A Subscription's own state, AtLatestKnown, means only that its CSV was created.
func judgeSubscription(c *rule.Context, o object.Object) verdict.Verdict {
	s := subscription{Context: c, object: o, Status: status.Of(o)}
	s.current, s.installed = object.Text(o, "status", "currentCSV"), object.Text(o, "status", "installedCSV")
	plan := func(field string) string { return object.Text(o, "status", field, "name") }
	s.planName = cmp.Or(plan("installPlanRef"), plan("installplan"))
	v := s.judge()
	if left := c.ReactionLeft(o, reactionTime); left > 0 && v.State != verdict.Waiting {
		return v.Progress("has just been changed, and OLM may not have seen that yet").Recheck(c.Now.Add(left))
	}
	return v
}

func (s subscription) judge() verdict.Verdict {
	v, namespace := s.Base, s.object.GetNamespace()
	if s.current == "" {
		return s.unresolved(v)
	}
	// The plan matters only until the CSV runs, and is read beside it to save a round trip.
	plan := read(s.Context, installPlans, namespace, s.planName)
	wanted := s.current
	pinned := s.spec("installPlanApproval") == "Manual" && s.installed != "" && s.installed == s.spec("startingCSV")
	if pinned && s.unapproved(plan) && s.current != s.installed {
		wanted = s.installed
		v = v.Warn("rests at its startingCSV %s; the InstallPlan %s for %s awaits approval", wanted, s.planName, s.current)
	}
	seen := read(s.Context, serviceVersions, namespace, wanted)
	csv := seen.One()
	if csv != nil {
		v.Parts = []verdict.Part{serviceVersionPart(s.Context, csv)}
	}
	switch {
	case seen.State == object.Loading || plan.State == object.Loading:
		return v.Unread(object.ReadResult{})
	case csv == nil || object.Text(csv, "status", "phase") != succeeded:
		return s.installing(v, wanted, plan, seen)
	case wanted != s.installed:
		return v.Progress("has yet to record that %s is installed", wanted)
	case !pinned:
		if more, has := s.moreToCome(v, csv); has {
			return more
		}
	}
	if failed := s.Condition("ResolutionFailed"); failed.Is("True") {
		v = v.Warn("runs, but OLM cannot look for upgrades in its namespace: %s", failed.Message)
	}
	v.Hints.Confirm = true // the CSV and the Subscription come from two streams
	return v.Pass("has installed %s", wanted)
}

func (s subscription) unapproved(plan object.ReadResult) bool {
	if plan.One() != nil {
		return awaitsApproval(plan.One())
	}
	pending := s.Condition("InstallPlanPending")
	return pending.Is("True") && pending.Reason == "RequiresApproval"
}

// installing is for a Subscription whose CSV has not succeeded, or cannot be read.
func (s subscription) installing(v verdict.Verdict, wanted string, plan, csv object.ReadResult) verdict.Verdict {
	who := "its InstallPlan " + s.planName + " "
	if plan.One() != nil && slices.Contains(namesIn(plan.One()), wanted) {
		if stopped, has := planStopped(s.Context, v, plan.One(), who); has {
			return stopped
		}
	} else if failed := s.Condition("InstallPlanFailed"); failed.Is("True") && plan.State != object.Loaded {
		return v.Fail(reason.OperationFailed, "%shas failed", who).Because(failed)
	} else if s.unapproved(plan) && wanted != s.installed {
		return awaitApproval(s.Context, v, who, s.planName, wanted)
	}
	// While two CSVs exist, resolution fails as a symptom.
	if csv.One() == nil {
		if stopped, has := s.resolutionStopped(v); has {
			return stopped
		}
	}
	switch missing := s.Condition("InstallPlanMissing"); {
	case csv.State != object.Loaded && wanted == s.installed:
		return unverifiable(s.Context, v, csv)
	case missing.Is("True") && csv.One() == nil:
		return v.Wait(reason.Degraded, "cannot install %s", wanted).Because(missing)
	case csv.One() == nil && plan.One() != nil && object.Text(plan.One(), "status", "phase") == "Complete":
		return v.Wait(reason.NotFound, "has lost its ClusterServiceVersion %s", wanted)
	}
	if csv.One() != nil {
		return v.Progress("is installing %s", wanted).Because(planProgress(plan.One()))
	}
	return s.withUnpackJobs(v.Progress("is installing %s", wanted).Because(planProgress(plan.One())))
}

// unresolved is for a Subscription for which OLM has not chosen a version.
func (s subscription) unresolved(v verdict.Verdict) verdict.Verdict {
	if stopped, has := s.resolutionStopped(v); has {
		return stopped
	}
	if fault := groupFault(s.Context, s.object.GetNamespace()); fault != "" {
		return v.Wait(reason.NotReady, "cannot be installed").Because(fault)
	}
	if s.Condition("BundleUnpacking").Is("True") {
		return s.withUnpackJobs(v.Progress("waits for OLM to unpack its bundle"))
	}
	return v.Progress("waits for OLM to choose a version of %s", s.spec("name"))
}

// moreToCome is for a Subscription whose CSV runs. That may be the one from before a change, or one hop of several.
func (s subscription) moreToCome(v verdict.Verdict, csv object.Object) (verdict.Verdict, bool) {
	// OLM resolves a whole namespace at once, and copies a failure to each of its Subscriptions.
	failed := s.Condition("ResolutionFailed")
	edited, _ := object.LastWrite(s.object, object.SpecWrite)
	changedSince := s.object.GetGeneration() > 1 && edited.After(csv.GetCreationTimestamp().Time)
	named := failed != nil && strings.Contains(failed.Message, "subscription "+s.object.GetName()+" ")
	if named || changedSince {
		if stopped, has := s.resolutionStopped(v); has {
			return stopped, true
		}
	}
	if state := object.Text(s.object, "status", "state"); state != "AtLatestKnown" {
		return s.withUnpackJobs(v.Progress("has installed %s, and its state is %s", s.installed, state)), true
	}
	if left := s.unpackingLeft(); left > 0 {
		v = v.Progress("has installed %s, and OLM is unpacking another bundle", s.installed)
		return s.withUnpackJobs(v.Recheck(s.Now.Add(left))), true
	}
	return v, false
}

// resolutionStopped gives the verdict for a Subscription that OLM cannot make a plan for.
func (s subscription) resolutionStopped(v verdict.Verdict) (verdict.Verdict, bool) {
	failed, catalogs := s.Condition("ResolutionFailed"), s.Condition("CatalogSourcesUnhealthy")
	switch unpack := s.Condition("BundleUnpackFailed"); {
	case unpack.Is("True"):
		return s.FailAfterGrace(v.Wait(reason.OperationFailed, "cannot unpack its bundle").Because(unpack), "unpack"), true
	case !failed.Is("True") && catalogs.Is("True"):
		return v.Wait(reason.Degraded, "cannot use its catalog").Because(catalogs), true
	case !failed.Is("True"):
		return v, false
	}
	// A dead catalog leaves CatalogSourcesUnhealthy False, and one that is starting looks like a missing package.
	catalog := read(s.Context, catalogSources, s.catalogNamespace(), s.spec("source")).One()
	if catalog != nil && connectionOf(catalog) != "READY" {
		connection := cmp.Or(connectionOf(catalog), "not made")
		v = v.Wait(reason.Degraded, "cannot reach its catalog %s, whose connection is %s", catalog.GetName(), connection)
		return v.Because(failed), true
	}
	if failed.Reason == "ErrorPreventedResolution" {
		return v.Wait(reason.Degraded, "cannot read the catalogs").Because(failed), true
	}
	return s.FailAfterHold(v.Wait(reason.Stalled, "cannot be resolved").Because(failed), "resolution"), true
}

func (s subscription) catalogNamespace() string {
	return cmp.Or(s.spec("sourceNamespace"), s.object.GetNamespace())
}
