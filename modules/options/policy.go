package options

import (
	"strings"

	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"

	"settled.k8s/module_utils/ansible"
	_ "settled.k8s/module_utils/judge/kinds" // fills the registry
	"settled.k8s/module_utils/judge/release"
	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/text/lazy"
	"settled.k8s/module_utils/text/phrase"
)

// Patience returns the options that say what is ready, and when to give up, for any workload.
func Patience() []ansible.Option {
	return []ansible.Option{
		{
			Name: "fail_fast", Type: ansible.Bool, Default: true,
			Doc: "If false, faults that could heal (a crash loop, a failed pull) wait for `timeout` instead of `grace`.",
		},
		{
			Name: "grace", Type: ansible.Duration, Default: 60,
			Doc: "How long a fault that could heal may last. Another target that is starting holds this clock for a while.",
		},
		{
			Name: "stable_for", Type: ansible.Duration,
			Doc: "How long a target must stay ready, without a restart. Without it, a container that has no readiness " +
				"probe must have been up for 15 s, or longer if it has a liveness probe or has crashed.",
		},
		{
			Name: "max_unavailable", Type: ansible.String, Default: "0",
			Doc: "A number or a percentage (rounded down) of pods that may be unavailable. One pod must be available, " +
				"and no old one may still serve.",
		},
		{
			Name: "exclude", Type: ansible.List, Elements: ansible.String,
			Doc: "`kind` or `kind/name` entries to leave out of a manifest or a selector.",
		},
		{
			Name: "rules", Type: ansible.Raw, Code: true,
			Doc: "Your own rules for kinds: a list of `{apiVersion, kind, current, inProgress, failed}` in CEL, as in " +
				"Flux's `healthCheckExprs`, or the path of a YAML file of one.",
		},
		{
			Name: "owned", Type: ansible.Bool, Default: true,
			Doc: "Look at what a custom resource makes, such as its workloads. They must be ready, and their faults fail it.",
		},
		{
			Name: "sources", Type: ansible.Bool, Default: true,
			Doc: "Look at where an object's changes come from, such as an ImageStream or a GitRepository. " +
				"One that it has yet to take up holds it back, and one that has failed is the cause.",
		},
		{
			Name: "backends", Type: ansible.Bool, Default: true,
			Doc: "Look at what a Service, an Ingress, a route, a webhook, a CRD or an autoscaler points to. " +
				"While that would not answer, the object is `NotServing`.",
		},
		{
			Name: "strict", Type: ansible.Bool, Default: false,
			Doc: "An object whose status nothing can interpret is `Unverifiable`, where otherwise it passes with a warning.",
		},
		{
			Name: "wait_for_old_pods", Type: ansible.Bool, Default: false,
			Doc: "Also wait until the pods that an update or a scale-down has deleted are gone.",
		},
	}
}

var tolerance = lazy.Regexp(`^(\d{1,9}|(\d\d?|100)%)$`)

// Policy reads the options of Patience.
func Policy(call ansible.Call, v ansible.Values) (rule.Policy, error) {
	policy := rule.Policy{WaitForOldPods: v.Bool("wait_for_old_pods"), StaleAfter: release.DefaultStaleAfter}
	policy.FailFast, policy.Grace, policy.Secrets = v.Bool("fail_fast"), v.Duration("grace"), call.Secrets
	policy.Owned, policy.IgnoreSources, policy.Strict = v.Bool("owned"), !v.Bool("sources"), v.Bool("strict")
	policy.IgnoreBackends = !v.Bool("backends")
	policy.Endless = call.Follow != nil
	policy.AwaitRecreation = policy.Endless
	if v.Has("stable_for") {
		policy.StableFor = new(v.Duration("stable_for"))
	}
	tolerated := strings.ReplaceAll(v.String("max_unavailable"), " ", "")
	if !tolerance().MatchString(tolerated) {
		return policy, reason.InvalidArguments.Errorf(
			"max_unavailable: expected a number or a percentage up to 100%%, got %q", phrase.Head(tolerated, 60),
		)
	}
	policy.MaxUnavailable = intstr.Parse(tolerated)
	for _, entry := range v.Strings("exclude") {
		kind, name, named := strings.Cut(entry, "/")
		kind, name = strings.TrimSpace(kind), strings.TrimSpace(name)
		if kind == "" || (named && name == "") {
			return policy, reason.InvalidArguments.Errorf("exclude: expected kind or kind/name, got %q", phrase.Head(entry, 100))
		}
		policy.Exclude = append(policy.Exclude, rule.Exclusion{Kind: object.Kind{Name: kind}, Name: name})
	}
	var err error
	if v.Has("rules") {
		call.Begin(ansible.Reading("rules"))
		defer call.Begin(ansible.Reading("the options"))
	}
	policy.Rules, err = userRules(call, v["rules"])
	return policy, err
}

// CheckNamespace refuses what cannot be the name of a namespace. None at all is fine.
func CheckNamespace(namespace string) error {
	if namespace != "" && len(validation.IsDNS1123Label(namespace)) > 0 {
		return reason.InvalidArguments.Errorf(
			"namespace: %q is not one: a namespace has up to 63 lower-case letters, digits and dashes",
			phrase.Head(namespace, 100),
		)
	}
	return nil
}
