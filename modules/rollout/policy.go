package rollout

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"settled.k8s/module_utils/ansible"
	"settled.k8s/module_utils/judge/datarule"
	"settled.k8s/module_utils/judge/expect"
	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/text/redact"
	"settled.k8s/modules/options"
)

func readPolicy(call ansible.Call, v ansible.Values) (rule.Options, error) {
	inherited, err := options.Policy(call, v)
	policy := rule.Options{Policy: inherited}
	if err != nil {
		return policy, err
	}
	policy.Revision, policy.MinReplicas = int64(v.Int("revision")), int32(v.Int("min_replicas"))
	policy.State, policy.MinEndpoints = rule.State(slices.Index(stateNames, v.String("state"))), v.Int("min_endpoints")
	policy.KeepObject = includesResources(call)
	policy.AwaitRecreation = policy.AwaitRecreation || v.String("on_delete") == "wait"
	policy.Images, err = readImages(v.Dict("images"))
	if err != nil {
		return policy, err
	}
	policy.HTTP, err = readHTTP(v)
	if err != nil {
		return policy, err
	}
	policy.ReadyWhen, err = readExpression(call, v, "ready_when", datarule.ReadyWhen)
	if err != nil {
		return policy, err
	}
	policy.FailWhen, err = readExpression(call, v, "fail_when", datarule.FailWhen)
	if err != nil {
		return policy, err
	}
	for _, entry := range v.List("wait_condition") {
		c, _ := entry.(ansible.Values)
		status := strings.ToLower(c.String("status"))
		if !slices.Contains([]string{"true", "false", "unknown"}, status) {
			const message = "wait_condition.status: expected True, False or Unknown, got %s"
			return policy, fmt.Errorf(message, redact.Quote(c.String("status")))
		}
		status = strings.ToUpper(status[:1]) + status[1:]
		condition := expect.Condition{Type: c.String("type"), Status: status, Reason: c.String("reason")}
		policy.Conditions = append(policy.Conditions, condition)
	}
	for i, entry := range v.List("expect") {
		e, _ := entry.(ansible.Values)
		if (e.Blank("equals") || e.Blank("matches")) && !e.Has("equals") && !e.Has("matches") {
			return policy, fmt.Errorf("expect[%d]: equals or matches is empty; for any value, give only the path", i)
		}
		expectation, err := ansible.Once(call, "expect", e, func() (expect.Expectation, error) {
			return expect.New(e.String("path"), e["equals"], e.String("matches"))
		})
		if err != nil {
			return policy, fmt.Errorf("expect[%d]: %w", i, err)
		}
		policy.Expect = append(policy.Expect, expectation)
	}
	return policy, checkState(policy)
}

var stateNames = []string{rule.Ready: "ready", rule.Present: "present", rule.Absent: "absent", rule.Running: "running"}

// checkState refuses a test that the state would leave unasked.
func checkState(p rule.Options) error {
	tested := p.Any() || len(p.Images) > 0 || p.FailWhen != nil
	ofReadiness := p.ReadyWhen != nil || p.MinEndpoints > 0
	switch {
	case p.State == rule.Absent && p.HTTP != nil:
		return errors.New("http does not go with state: absent, since what is gone cannot answer")
	case p.State == rule.Absent && (tested || ofReadiness || p.Revision != 0):
		return errors.New("state: absent takes no test of the object, such as expect, wait_condition or images")
	case p.State == rule.Present && (ofReadiness || p.Revision != 0):
		return errors.New("ready_when, min_endpoints and revision do not go with state: present")
	case p.ReadyWhen != nil && p.MinEndpoints > 0:
		return errors.New("min_endpoints needs the Service's own rule, which ready_when replaces")
	case p.State == rule.Running && ofReadiness:
		return errors.New("ready_when and min_endpoints do not go with state: running")
	}
	return nil
}

func readExpression(
	call ansible.Call, v ansible.Values, option string, compile func(string) (rule.Func, error),
) (rule.Func, error) {
	if !v.Has(option) {
		return nil, nil
	}
	judge, err := ansible.Once(call, option, v[option], func() (rule.Func, error) { return compile(v.String(option)) })
	if err != nil {
		return nil, fmt.Errorf("%s: %w", option, err)
	}
	return judge, nil
}

func readImages(given ansible.Values) (rule.Images, error) {
	images := rule.Images{}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		source, _ := given[name].(string)
		image, err := rule.ParseImage(source)
		if err != nil {
			// The value is not quoted: the whole dict may have been meant for another option.
			return nil, fmt.Errorf("images.%s: expected a digest, or an image such as shop/web:2.4.1", name)
		}
		images[strings.TrimSpace(name)] = image
	}
	return images, nil
}
