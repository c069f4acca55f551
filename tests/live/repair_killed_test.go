package live_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
)

var (
	settingsItem, extraItem = item{"ConfigMap", "settings"}, item{"ConfigMap", "extra"}
	loginItem, webItem      = item{"Secret", "login"}, item{"Deployment", "web"}
	dataItem                = item{claimKind, "data"}
	sceneKinds              = []string{"ConfigMap", "Secret", "Deployment", claimKind}

	uninstallRepair = merged(rollbackRepair, args{"allow_uninstall": true})
)

// passingHook is a hook that a killed run leaves in the way of the next, since only its success deletes it.
func passingHook(event string) args {
	return asHook(item{"ConfigMap", event}.with(nil), event, "hook-succeeded")
}

// killedUpgrade leaves a revision 2 that has changed, added and dropped an object, over one with rollback hooks.
func (s site) killedUpgrade(program string) {
	s.t.Helper()
	first := []args{
		settingsItem.with(slots{"one": "v1"}), loginItem.with(slots{"one": "v1"}),
		passingHook("pre-rollback"), passingHook("post-rollback"),
	}
	check(s.t, s.run(program, s.deploying("shop", first)...))
	second := []args{settingsItem.with(slots{"one": "v2", "two": "v2"}), extraItem.with(slots{"one": "v2"})}
	s.killHelm(program, atRecordUpdate(1), s.deploying("shop", second)...)
	s.meddle(meddling{item: settingsItem, slots: slots{"app": "app"}})
}

// killedInstall leaves a revision 1 that has created all its objects.
func (s site) killedInstall(program string, more ...args) {
	s.t.Helper()
	objects := append(more, settingsItem.with(slots{"one": "v1"}), loginItem.with(slots{"one": "v1"}))
	s.killHelm(program, atRecordUpdate(1), s.deploying("shop", objects)...)
}

// brokenUpgrade leaves a deployed revision 3 whose pods are refused, over two good ones.
func (s site) brokenUpgrade(program string) {
	s.t.Helper()
	for _, version := range []string{"v1", "v2", "v3"} {
		objects := []args{settingsItem.with(slots{"one": version}), webItem.with(slots{"one": version})}
		if version == "v3" {
			refused := args{"replicas": 1, "template": args{"spec": args{"serviceAccountName": "missing"}}}
			objects = []args{objects[0], merged(objects[1], args{"spec": refused}), extraItem.with(nil)}
		}
		check(s.t, s.run(program, s.deploying("shop", objects)...))
	}
}

// mustHold requires exactly these objects, with these values in the slot "one".
func (s site) mustHold(want map[item]string) {
	s.t.Helper()
	got := map[item]string{}
	for i, o := range s.snapshot() {
		got[i] = o.leaves[".data.one"] + o.leaves[".spec.template.spec.containers[app].env[one].value"]
	}
	if !reflect.DeepEqual(got, want) {
		s.t.Errorf("the namespace holds %v, want %v", got, want)
	}
}

// together runs subtests all at once. They spend their time waiting for a dead repair to be recognised, so they are
// not counted against -parallel.
func together(t *testing.T, count int, name string, test func(t *testing.T, n int)) {
	var group sync.WaitGroup
	for n := 1; n <= count; n++ {
		group.Go(func() { t.Run(fmt.Sprint(name, " ", n), func(t *testing.T) { test(t, n) }) })
	}
	group.Wait()
}

type killedRepairCase struct {
	prepare func(site)
	options args
	// word is the module's answer, and holds what it leaves, when it is not killed.
	word  string
	holds map[item]string
	// hooks must have been run to their end, by one repair or the other.
	hooks []string
}

func TestARepairKilledAtEveryWriteIsFinished(t *testing.T) {
	t.Parallel()
	rollback := func(program string) killedRepairCase {
		return killedRepairCase{
			prepare: func(s site) { s.killedUpgrade(program) }, options: rollbackRepair, word: "ready",
			holds: map[item]string{settingsItem: "v1", loginItem: "v1"},
			hooks: []string{"pre-rollback", "post-rollback"},
		}
	}
	for name, c := range map[string]killedRepairCase{
		"rollback of Helm 3": rollback(helm3),
		"rollback of Helm 4": rollback(helm4),
		"on_failure": {
			prepare: func(s site) { s.brokenUpgrade(helm3) },
			options: args{"on_failure": "rollback", "repair": "rollback", "stale_after": "24h", "grace": 0},
			holds:   map[item]string{settingsItem: "v2", webItem: "v2"},
		},
		"uninstall": {
			prepare: func(s site) {
				s.killedInstall(helm4, dataItem.with(nil), passingHook("pre-delete"), passingHook("post-delete"))
			},
			options: uninstallRepair, word: "ready",
			holds: map[item]string{dataItem: "", loginItem: "v1"}, hooks: []string{"pre-delete", "post-delete"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c.killAtEveryWrite(t)
		})
	}
}

func (c killedRepairCase) killAtEveryWrite(t *testing.T) {
	model := newSite(t, sceneKinds...)
	c.prepare(model)
	whole := model.attempt(nil, c.options)
	if !whole.Changed || (c.word != "" && whole.Word() != c.word) {
		t.Fatalf("without a kill: %s", whole.Raw)
	}
	model.mustHold(c.holds)
	objects, records := model.snapshot(), model.ending()
	t.Logf("%d writes", len(whole.writes))

	together(t, len(whole.writes), "write", func(t *testing.T, n int) {
		s := newSite(t, sceneKinds...)
		c.prepare(s)
		first := s.attempt(atWrite(n), c.options)
		// It may escape at the last few, if the run without a kill was slow enough to renew its heartbeat.
		arrived := first.writes
		if first.killed {
			arrived = arrived[:n-1]
		}
		next := s.attempt(nil, c.options)
		// on_failure fails a task that it has rolled back, so there the phase tells.
		if (c.word != "" && next.Word() != c.word) || next.Phase != whole.Phase {
			t.Errorf("the next repair is %s, in the phase %s: %s", next.Word(), next.Phase, next.Msg)
		}
		for _, line := range contrast(s.snapshot(), objects) {
			t.Error(line)
		}
		if got := s.ending(); !reflect.DeepEqual(got, records) {
			t.Errorf("the records end as %+v, want %+v", got, records)
		}
		arrived = slices.Concat(arrived, next.writes)
		for _, hook := range c.hooks {
			if !slices.Contains(arrived, "DELETE /api/v1/namespaces/"+s.Namespace+"/configmaps/"+hook) {
				t.Errorf("the %s hook was not run to its end", hook)
			}
		}
		if t.Failed() {
			t.Logf("killed at the last of:\n%s\nand then:\n%s", strings.Join(first.writes, "\n"),
				strings.Join(next.writes, "\n"))
		}
	})
}
