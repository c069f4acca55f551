package rule

import (
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/intstr"

	"settled.k8s/module_utils/judge/expect"
	"settled.k8s/module_utils/judge/httpcheck"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/text/redact"
)

// State is what is waited for.
type State int

// The states.
const (
	Ready State = iota
	Present
	Absent
	// Running is for containers that run, ready or not.
	Running
)

// Options are the user's, for one object.
type Options struct {
	Want
	Policy
}

// Want is what the user asks of this object alone. The objects that it leads to do not inherit it.
type Want struct {
	// Revision is the only one that counts, unless it is 0.
	Revision    int64
	Images      Images
	MinReplicas int32
	expect.All
	// ReadyWhen replaces the kind's rule, and FailWhen can object to any verdict. Both may be nil.
	ReadyWhen, FailWhen Func
	// HTTP, if set, is what a Service or a Pod must answer once it is otherwise ready.
	HTTP *httpcheck.Check
	// KeepObject puts the object itself in the verdict.
	KeepObject bool
}

// Policy is what the user means by ready, and how patient to be. Parts inherit it.
type Policy struct {
	State State
	// Rules are the user's, by group and lower-case kind.
	Rules map[schema.GroupKind]UserRule
	// Owned follows an object to its products, and IgnoreSources does not follow it to its sources.
	Owned, IgnoreSources bool
	// IgnoreBackends does not ask whether it serves. Task has the objects that it is compared with.
	IgnoreBackends bool
	Task           Task
	// Depth counts the links between the object and the one that the user named. Only that one is listed as a target.
	Depth int
	// Explain asks for the basis of each verdict.
	Explain bool

	Patience
	// StableFor replaces the probation of containers that have no readiness probe.
	StableFor      *time.Duration
	MaxUnavailable intstr.IntOrString
	MinEndpoints   int
	WaitForOldPods bool
	// AwaitRecreation waits for a deleted object to come back.
	AwaitRecreation bool
	// Endless is set for a watch that outlives rollouts, to which an undo is just the next one.
	Endless bool
	// Strict refuses to pass an object whose status nothing can interpret.
	Strict bool
	// Exclude leaves objects out of a manifest or a selection.
	Exclude []Exclusion

	// StaleAfter and Secrets are for a Helm release that is met on the way.
	StaleAfter time.Duration
	Secrets    *redact.Secrets
}

// UserRule is one entry of the option rules.
type UserRule struct {
	// Judge is nil in a rule that only adds links, and Links in one that leaves them to the kind.
	Judge       Func
	Links       LinkFunc
	OwnsNothing bool
	// Position is its place among the rules, from 1.
	Position int
}

// UserRule returns the user's own rule for a resource, or else for its group, and whether it replaces the kind's.
// ready_when goes before both.
func (p Options) UserRule(r object.Resource) (_ UserRule, judges bool) {
	named := func(kind string) UserRule { return p.Rules[schema.GroupKind{Group: r.Group, Kind: kind}] }
	own := named(strings.ToLower(r.Kind))
	if byPlural := named(r.Plural); r.Plural != "" && byPlural.Position > own.Position {
		own = byPlural
	}
	if own.Position == 0 {
		own = named("")
	}
	if p.ReadyWhen != nil {
		own.Judge = p.ReadyWhen
	}
	return own, own.Judge != nil
}

// Exclusion is a kind, or with a name one object of it.
type Exclusion struct {
	Kind object.Kind
	Name string
}

// Needed is how many of the desired pods must be available. No tolerance goes as far as none at all.
func (p Policy) Needed(desired int32) int32 {
	tolerated, _ := intstr.GetScaledValueFromIntOrPercent(&p.MaxUnavailable, int(desired), false) // checked earlier
	return max(min(desired, 1), desired-int32(min(tolerated, int(desired))))
}
