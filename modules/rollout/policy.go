package rollout

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"settled.k8s/module_utils/ansible"
	"settled.k8s/module_utils/text"
	"settled.k8s/module_utils/verdict"
	"settled.k8s/modules/options"
)

func readPolicy(call ansible.Call, v ansible.Values) (verdict.Policy, verdict.Exclusions, error) {
	policy, excluded, err := options.Policy(call, v)
	if err != nil {
		return policy, nil, err
	}
	policy.Revision, policy.MinReplicas = int64(v.Int("revision")), int32(v.Int("min_replicas"))
	policy.AwaitRecreation = policy.AwaitRecreation || v.String("on_delete") == "wait"
	if policy.Images, err = readImages(v.Dict("images")); err != nil {
		return policy, nil, err
	}
	if c := v.Dict("wait_condition"); c != nil {
		status := strings.ToLower(c.String("status"))
		if !slices.Contains([]string{"true", "false", "unknown"}, status) {
			return policy, nil, fmt.Errorf("wait_condition.status: expected True, False or Unknown, got %q", text.Head(c.String("status"), 60))
		}
		policy.Condition = &verdict.Condition{Type: c.String("type"), Status: strings.ToUpper(status[:1]) + status[1:], Reason: c.String("reason")}
	}
	for i, entry := range v.List("expect") {
		e, _ := entry.(ansible.Values)
		expectation, err := verdict.NewExpectation(e.String("path"), e["equals"], e.String("matches"))
		if err != nil {
			return policy, nil, fmt.Errorf("expect[%d]: %w", i, err)
		}
		policy.Expect = append(policy.Expect, expectation)
	}
	return policy, excluded, nil
}

func readImages(given ansible.Values) (verdict.Images, error) {
	images := verdict.Images{}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		source, _ := given[name].(string)
		image, err := verdict.ParseImage(source)
		if err != nil {
			// The value is not quoted: the whole dict may have been meant for another option.
			return nil, fmt.Errorf("images.%s: expected a digest, or an image such as shop/web:2.4.1", name)
		}
		images[strings.TrimSpace(name)] = image
	}
	return images, nil
}
