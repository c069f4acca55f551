package rollout

import (
	"context"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"settled.k8s/module_utils/ansible"
	"settled.k8s/module_utils/text/redact"
)

type dict = map[string]any

// readMany reads a task of many targets, and returns its error and how many bytes that has allocated.
func readMany(count int, top dict, own func(i int) dict) (failure string, allocated uint64) {
	targets := make([]any, count)
	for i := range targets {
		entry := own(i)
		if entry["label_selectors"] == nil && top["label_selectors"] == nil {
			entry["name"] = fmt.Sprint("web-", i)
		}
		targets[i] = entry
	}
	top["targets"], top["kind"] = targets, "Deployment"
	module := ansible.Module{Options: Module().Options, Run: func(_ context.Context, call ansible.Call) (any, error) {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := readRequests(call)
		runtime.ReadMemStats(&after)
		allocated = after.TotalAlloc - before.TotalAlloc
		return nil, err
	}}
	failed, _ := module.Execute(context.Background(), top, ansible.Call{Secrets: &redact.Secrets{}}).(ansible.Failure)
	return failed.Msg, allocated
}

func expecting(path, pattern string) dict {
	return dict{"expect": []any{dict{"path": path, "matches": pattern}}}
}

func ruled(current string) dict {
	return dict{"rules": []any{dict{"apiVersion": "example.test/v1", "kind": "Widget", "current": current}}}
}

var (
	largePattern    = strings.Repeat("[a-z]{1000}", 20)
	largeExpression = strings.Repeat("status.a == 1 || ", 200) + "status.b == "
	largeSelector   = strings.Repeat("a,", 5000) + "b"
)

func TestTooMuchToCompileIsRefusedBeforehand(t *testing.T) {
	for name, own := range map[string]func(int) dict{
		"patterns":         func(i int) dict { return expecting("a", fmt.Sprint(largePattern, i)) },
		"anchored classes": func(i int) dict { return expecting("a", fmt.Sprintf(`^\pL{900}%d$`, i)) },
		"paths":            func(i int) dict { return expecting(fmt.Sprint(strings.Repeat(".a", 5000), i), "a") },
		"ready_when":       func(i int) dict { return dict{"ready_when": fmt.Sprint(largeExpression, i)} },
		"fail_when":        func(i int) dict { return dict{"fail_when": fmt.Sprint(largeExpression, i)} },
		"patterns in CEL":  func(i int) dict { return dict{"ready_when": fmt.Sprintf("kind.matches('%s%d')", largePattern, i)} },
		"rules":            func(i int) dict { return ruled(fmt.Sprint(largeExpression, i)) },
		"selectors":        func(i int) dict { return dict{"label_selectors": fmt.Sprint(largeSelector, i)} },
	} {
		failure, allocated := readMany(1000, dict{}, own)
		if !strings.Contains(failure, "more than the limit of 256 MiB to compile") || allocated > 50<<20 {
			t.Errorf("%s: got %q, after %d MiB", name, failure, allocated>>20)
		}
	}
}

func TestTooMuchToInheritIsRefused(t *testing.T) {
	long := strings.Repeat("a", 100_000)
	for option, value := range map[string]any{
		"label_selectors": strings.Repeat("a,", 50_000) + "b", "exclude": []any{long}, "http": dict{"path": "/" + long},
		"wait_condition": dict{"type": long},
	} {
		failure, _ := readMany(1000, dict{option: value}, func(int) dict { return dict{} })
		if !strings.Contains(failure, "targets: more than the limit of 32 MiB") {
			t.Errorf("%s: got %q", option, failure)
		}
	}
}

func TestWhatIsInheritedOrRepeatedIsCompiledOnce(t *testing.T) {
	for name, options := range map[string]func() dict{
		"a pattern":  func() dict { return expecting("a", strings.Clone(largePattern)) },
		"ready_when": func() dict { return dict{"ready_when": largeExpression + "1"} },
		"rules":      func() dict { return ruled(largeExpression + "1") },
	} {
		failure, inherited := readMany(1000, options(), func(int) dict { return dict{"grace": "5"} })
		other, repeated := readMany(1000, dict{}, func(int) dict { return options() })
		if failure+other != "" || max(inherited, repeated) > 100<<20 {
			t.Errorf("%s: got %q, after %d and %d MiB", name, failure+other, inherited>>20, repeated>>20)
		}
	}
}

func TestEachOfTheMostTargetsMayHaveAPatternOfItsOwn(t *testing.T) {
	own := func(i int) dict { return expecting("status.image", fmt.Sprintf(`^web-%d:[0-9a-f]{7,40}$`, i)) }
	if failure, _ := readMany(20_000, dict{}, own); failure != "" {
		t.Error(failure)
	}
}
