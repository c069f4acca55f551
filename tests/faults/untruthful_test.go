package faults_test

import (
	"cmp"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"settled.k8s/module_utils/cluster/kube"
	whole "settled.k8s/module_utils/cluster/resources"
	"settled.k8s/module_utils/explain/report"
	_ "settled.k8s/module_utils/judge/kinds"
	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/judge/target"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/verdict"
	"settled.k8s/module_utils/text/redact"
	"settled.k8s/module_utils/wait"
)

const (
	shop   = "projects.project.openshift.io/shop"
	tag    = "imagestreamtags.image.openshift.io/app:v2"
	widget = "widgets.cache.test/w"
)

var openShift = []string{"build.openshift.io", "image.openshift.io", "project.openshift.io"}

func inPhase(phase string) dict { return dict{"status": dict{"phase": phase}} }

func objects() map[string]dict {
	imported := dict{"image": dict{"dockerImageReference": "app@sha256:2"}}
	return map[string]dict{
		shop: inPhase("Active"), "projects.project.openshift.io/other": inPhase("Active"),
		"projects.config.openshift.io/cluster": {}, "builds.config.openshift.io/cluster": {},
		"builds.build.openshift.io/web-1": inPhase("Complete"), "builds.build.openshift.io/web-2": inPhase("Running"),
		tag: imported, "imagestreamtags.image.openshift.io/app:v1": imported,
		"imagetags.image.openshift.io/app:v2": {"status": dict{"items": []dict{{"generation": 1}}}},
		"imagestreams.image.openshift.io/app": {"spec": dict{}, "status": dict{}},
		widget:                                inPhase("Ready"), "widgets.other.test/o": inPhase("Ready"),
	}
}

// goalFor reads "kind/name" or "kind?fields", after a "-" if it is to be absent.
func goalFor(ask string) verdict.Goal {
	t := target.Target{Namespace: "shop"}
	t.FailFast, t.KeepObject, t.Secrets = true, true, &redact.Secrets{}
	ask, absent := strings.CutPrefix(ask, "-")
	if absent {
		t.State = rule.Absent
	}
	if kind, fields, selects := strings.Cut(ask, "?"); selects {
		t.Kind.Name = kind
		return &target.Selection{Target: t, Fields: fields, MinCount: 1}
	}
	kind, name, _ := strings.Cut(ask, "/")
	t.Kind, t.Name = object.Kind{Name: kind}, name
	return t.Goal()
}

func connect(t *testing.T, m *mock) *kube.Client {
	t.Helper()
	m.objects = objects()
	server := httptest.NewTLSServer(m)
	t.Cleanup(server.Close)
	client, err := kube.Connect(kube.Connection{Host: server.URL, APIKey: "any", ValidateCerts: new(false)}, &redact.Secrets{})
	if err != nil {
		t.Fatal(err)
	}
	return client
}

func expect(t *testing.T, m *mock, options wait.Options, ask, want string) {
	t.Helper()
	outcome := wait.Run(t.Context(), connect(t, m), []verdict.Goal{goalFor(ask)}, options)
	result := report.Reporter{Secrets: &redact.Secrets{}, Once: options.Once}.Result(outcome)
	if got := cmp.Or(string(result.Reason), "ready"); got != want || (!options.Once && outcome.TimedOut) {
		t.Errorf("%s: got %s, want %s: %s", ask, got, want, result.Msg)
	}
}

func TestOneLookAtAnUntruthfulServer(t *testing.T) {
	outage := map[string]string{
		"-project/shop": "Unreachable", "project/cluster": "Unreachable", "build/cluster": "Unreachable",
		"is/app": "Unreachable", "-is/app": "Unreachable", "-projects.project.openshift.io/shop": "Unreachable",
		"-project?": "Unreachable", "projects.config.openshift.io/cluster": "ready", "widget/w": "ready",
		"-widget/none": "ready", "wodget/w": "UnknownKind",
	}
	for name, c := range map[string]struct {
		server func(*mock)
		wants  map[string]string
	}{
		"usual names": {func(*mock) {}, map[string]string{
			"istag/app:v2": "ready", "-istag/app:v2": "StillExists", "istag/app:v3": "NotFound", "-istag/app:v3": "ready",
			"itag/app:v2": "ready", "-imagetags/app:v2": "StillExists", "is/app": "ready", "build/web-1": "ready",
			"build/web-2": "Progressing", "project/shop": "ready", "-project/cluster": "ready", "widget/o": "NotFound",
		}},
		"field selectors": {func(*mock) {}, map[string]string{
			"istag?metadata.name=app:v2": "ready", "-istag?metadata.name=app:v2": "StillExists",
			"-istag?metadata.name!=app:v2": "StillExists", "-istag?metadata.name=app:v3": "ready",
			"project?metadata.name=none": "NotFound", "-project?metadata.name=none": "ready",
			"project?status.phase=Terminating": "NotFound", "-project?status.phase=Terminating": "ready",
			"project?status.phase=Active": "ready", "-widget?status.phase!=Ready": "ready",
			"build?status.phase=Complete": "ready", "-build?status=Running": "StillExists",
		}},
		"a list that lags": {func(m *mock) { m.unlisted = []string{"shop", "w"} }, map[string]string{
			"project/shop": "ready", "-project/shop": "StillExists", "-project?metadata.name=shop": "StillExists",
			"widget/w": "ready", "-widget/w": "StillExists", "-widget?metadata.name=w": "StillExists",
			"-widget/none": "ready", "widget/none": "NotFound",
		}},
		"no right to get": {func(m *mock) {
			m.unlisted, m.forbidden = []string{"shop"}, []string{"shop", "other", "none"}
		}, map[string]string{
			"-project/shop": "Forbidden", "-project?metadata.name=shop": "Forbidden", "project/other": "ready",
			"-widget/none": "ready",
		}},
		"stale groups":   {func(m *mock) { m.down = openShift }, outage},
		"missing groups": {func(m *mock) { m.down, m.omitsDown = openShift, true }, outage},
		"an unknown group is down": {func(m *mock) { m.down = []string{"cache.test"} }, map[string]string{
			"-widget/w": "Unreachable", "widget/o": "ready", "-widgets.other.test/w": "ready", "-project/none": "ready",
		}},
	} {
		for ask, want := range c.wants {
			t.Run(name+"/"+ask, func(t *testing.T) {
				t.Parallel()
				m := &mock{}
				c.server(m)
				expect(t, m, wait.Options{Once: true, Timeout: time.Minute}, ask, want)
			})
		}
	}
}

func TestAWaitOutlastsTheLie(t *testing.T) {
	type changes = map[int]func(*mock)
	remove := func(key string) func(*mock) { return func(m *mock) { delete(m.objects, key) } }
	noRoute, routed := func(m *mock) { m.noRoute = true }, func(m *mock) { m.noRoute = false }
	onlyGet := func(m *mock) { m.onlyGet = true }
	const build = "builds.build.openshift.io/web-2"
	complete := func(m *mock) { m.noRoute, m.objects[build] = false, inPhase("Complete") }
	for name, c := range map[string]struct {
		ask, want string
		// last is the number of the change that lets the wait end.
		last    int
		changes changes
	}{
		"a tag appears": {"istag/app:v2", "ready", 5, changes{1: remove(tag), 5: func(m *mock) { m.objects = objects() }}},
		"a tag goes":    {"-istag/app:v2", "ready", 5, changes{5: remove(tag)}},
		"a project leaves the list first": {"-project?status.phase=Active", "ready", 9, changes{
			1: remove("projects.project.openshift.io/other"), 4: func(m *mock) { m.unlisted = []string{"shop"} }, 9: remove(shop),
		}},
		"an outage ends": {"build/web-1", "ready", 6, changes{
			1: func(m *mock) { m.down = openShift }, 6: func(m *mock) { m.down = nil },
		}},
		"no route at the start":            {"build/web-1", "ready", 6, changes{1: noRoute, 6: routed}},
		"no route to an absence":           {"-project/shop", "ready", 12, changes{4: noRoute, 10: routed, 12: remove(shop)}},
		"no route in mid-wait, with get":   {"build/web-2", "ready", 12, changes{1: onlyGet, 6: noRoute, 12: complete}},
		"a deletion in mid-wait, with get": {"build/web-2", "Deleted", 6, changes{1: onlyGet, 6: remove(build)}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := &mock{changes: c.changes}
			expect(t, m, wait.Options{Timeout: time.Minute}, c.ask, c.want)
			m.mu.Lock()
			defer m.mu.Unlock()
			if len(m.requests) < c.last {
				t.Errorf("it ended too soon, after %q", m.requests)
			}
		})
	}
}

func TestARepairIsToldOfAGroupThatIsDown(t *testing.T) {
	client := connect(t, &mock{down: openShift, omitsDown: true})
	for group, want := range map[string]int{"image.openshift.io": 1, "never.test": 0} {
		if all, down, err := client.Served(t.Context(), group); err != nil || len(all) > 0 || len(down) != want {
			t.Errorf("%s has %v, and %v are down: %v", group, all, down, err)
		}
	}
}

func TestTagsOfOneStreamAreReturnedApart(t *testing.T) {
	m := &mock{}
	client := connect(t, m)
	goals := []verdict.Goal{goalFor("istag/app:v1"), goalFor("istag/app:v2")}
	outcome := wait.Run(t.Context(), client, goals, wait.Options{Timeout: time.Minute})
	m.mu.Lock()
	if len(m.requests) != 2+len(goals) {
		t.Errorf("beside discovery, each should take one request: %q", m.requests)
	}
	m.mu.Unlock()
	if found, err := whole.Read(t.Context(), client, outcome.Results, whole.Options{}); err != nil || len(found) != 2 {
		t.Errorf("got %v: %v", found, err)
	}
}
