package live_test

import (
	"fmt"
	"strings"
	"testing"

	"settled.k8s/tests/kit"
)

var leftGadget = item{"Gadget", "left"}

// killedBetween installs the good objects, and kills an upgrade once it has applied the undone ones.
func (s site) killedBetween(program string, good, undone []args) {
	s.t.Helper()
	check(s.t, s.run(program, s.deploying("shop", append(good, settingsItem.with(nil)))...))
	s.killHelm(program, atRecordUpdate(1), s.deploying("shop", append(undone, settingsItem.with(nil)))...)
}

// asUserWithout returns the option for a user who may do all in the namespace, but nothing with one resource.
func (s site) asUserWithout(resource string) args {
	const all = "configmaps,secrets,pods,persistentvolumeclaims,statefulsets.apps,gadgets." + gadgetGroup + ","
	s.kubectl("create", "role", "mender", "--verb=*", "--resource="+strings.Replace(all, resource+",", "", 1)+"services")
	s.kubectl("create", "rolebinding", "mender", "--role=mender", "--user=mender")
	s.until("the role is in force", func() bool {
		_, err := kit.Command("", nil, "kubectl", "-n", s.Namespace, "auth", "can-i", "update", "secrets", "--as=mender")
		return err == nil
	})
	return args{"impersonate_user": "mender"}
}

func TestARepairCostsNoData(t *testing.T) {
	t.Parallel()
	needGadgets(t)
	set := func(replicas, when, policy string) args {
		return setItem.with(slots{"replicas": replicas, when: policy})
	}
	sized := func(size int) args { return merged(leftGadget.with(nil), args{"spec": args{"size": size}}) }
	hook := func(i item, policy string) []args { return []args{asHook(i.with(nil), "pre-rollback", policy)} }
	autoscaler := func(most int) args {
		return args{"apiVersion": "autoscaling/v2", "kind": "HorizontalPodAutoscaler", "metadata": args{"name": "db"}, "spec": args{
			"maxReplicas": most, "scaleTargetRef": args{"apiVersion": "apps/v1", "kind": "StatefulSet", "name": "db"},
		}}
	}
	link, gadget := item{"ConfigMap", "link"}.with(nil), []args{leftGadget.with(nil)}
	for name, c := range map[string]struct {
		good, undone []args
		// below is made under the Gadget or, without one, under the ConfigMap that both revisions have.
		below []args
		// without is a resource that the user has no right to.
		without, want, says string
	}{
		"a Secret beside its claim": {
			undone: []args{loginItem.with(slots{"one": "generated"}), dataItem.with(nil)},
			want:   "spare persistentvolumeclaim/data, spare secret/login", says: "only key to data",
		},
		"the owner of a set that deletes": {undone: gadget, below: []args{set("1", "whenDeleted", "Delete")}, want: "spare gadget/left", says: "Claims would go"},
		"the owner of a set that retains": {undone: gadget, below: []args{set("1", "whenDeleted", "Retain")}, want: "delete gadget/left"},
		"the owner of a Secret":           {undone: gadget, below: []args{link, loginItem.with(nil)}, want: "spare gadget/left", says: "Secrets would go"},
		"an owner that may not be read": {
			undone: gadget, below: []args{set("0", "whenDeleted", "Retain"), dataItem.with(nil)}, without: "statefulsets.apps",
			want: "spare gadget/left", says: "no right to get statefulsets.apps",
		},
		"claims that may not be listed": {
			undone: gadget, below: []args{dataItem.with(nil)}, without: "persistentvolumeclaims",
			want: "spare gadget/left", says: "no right to list persistentvolumeclaims",
		},
		"a set that was scaled up": {
			good: []args{set("1", "whenScaled", "Delete")}, undone: []args{set("2", "whenScaled", "Delete")},
			want: "spare statefulset/db", says: "spec.replicas",
		},
		"that, and it retained meanwhile": {
			good: []args{set("1", "whenScaled", "Delete")}, undone: []args{set("2", "whenScaled", "Retain")},
			want: "change statefulset/db", says: "Spared: statefulset/db",
		},
		"its owner was scaled up": {
			good: []args{sized(1)}, undone: []args{sized(2)}, below: []args{set("2", "whenScaled", "Delete")},
			want: "spare gadget/left", says: "spec.size",
		},
		"an autoscaler of such a set": {
			good: []args{set("2", "whenScaled", "Delete"), autoscaler(1)}, undone: []args{set("2", "whenScaled", "Delete"), autoscaler(3)},
			want: "spare horizontalpodautoscaler/db", says: "risk to storage",
		},
		"an autoscaler of a set that retains": {
			good: []args{set("2", "whenScaled", "Retain"), autoscaler(1)}, undone: []args{set("2", "whenScaled", "Retain"), autoscaler(3)},
			want: "change horizontalpodautoscaler/db",
		},
		"a hook owns a claim that may not be listed": {
			good: hook(extraItem, ""), below: []args{extraItem.with(nil), dataItem.with(nil)}, without: "persistentvolumeclaims",
			want: "spare configmap/extra, run configmap/extra", says: "but not what it owns",
		},
		"a claim is a hook":         {good: hook(dataItem, ""), below: []args{dataItem.with(nil)}, want: "spare persistentvolumeclaim/data"},
		"a Secret is a hook":        {good: hook(loginItem, ""), below: []args{loginItem.with(nil)}, want: "spare secret/login"},
		"a hook owns a claim":       {good: hook(extraItem, ""), below: []args{extraItem.with(nil), dataItem.with(nil)}, want: "spare configmap/extra"},
		"a hook's claim would go":   {good: hook(dataItem, "hook-succeeded"), want: "run persistentvolumeclaim/data, spare persistentvolumeclaim/data"},
		"a hook that owns no claim": {good: hook(extraItem, ""), below: []args{extraItem.with(nil)}, want: "run configmap/extra"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, given := newSite(t), unlocking(nil)
			s.killedBetween(helm3, c.good, c.undone)
			if !s.createBelow(leftGadget, c.below...) {
				s.createBelow(settingsItem, c.below...)
			}
			if c.without != "" {
				given = unlocking(s.asUserWithout(c.without))
			}
			before := s.data()
			if got := actions(s.state(given, "ready", "rolled back", c.says)); got != c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
			s.mustStillHave(before)
		})
	}
}

func TestARepairDeletesTheOwnerOfAnEphemeralVolume(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	volume := args{"name": "tmp", "ephemeral": args{"volumeClaimTemplate": args{"spec": dataItem.with(nil)["spec"]}}}
	web := merged(webItem.with(nil), args{"spec": args{"replicas": 1, "template": args{"spec": args{"volumes": []any{volume}}}}})
	s.killedBetween(helm3, nil, []args{web})
	s.until("the pod has its claim", func() bool { return s.kubectl("get", "pvc", "-o=name") != "" })
	if got := actions(s.state(unlocking(nil), "ready")); got != "delete deployment/web" {
		t.Errorf("got %s", got)
	}
}

func TestARepairRefusesAHookThatOwnsAClaim(t *testing.T) {
	t.Parallel()
	s := shop{newSpace(t), helm3}
	job := hookJob("name: migrate", "helm.sh/hook: pre-rollback", "true")
	s.install("shop", settings, job)
	s.killAfterApply(settings)
	s.apply(job)
	owner := fmt.Sprintf("name: data, ownerReferences: [{apiVersion: batch/v1, kind: Job, name: migrate, uid: %s}]", s.get("job/migrate", ".metadata.uid"))
	s.apply(strings.Replace(dataClaim, "name: data", owner, 1))
	if s.state(unlocking(nil), "ReleaseStuck", "wrote nothing", "job/migrate", "Claims would go").Changed {
		t.Error("it wrote")
	}
}

func TestARepairChangesOnlyTheFieldsThatDiffer(t *testing.T) {
	withEachHelm(t, func(t *testing.T, shop shop) {
		dns := func(tcp, udp int) args {
			return merged(item{"Service", "dns"}.with(nil), args{"spec": args{"clusterIP": nil, "ports": []any{
				args{"name": "tcp", "port": 53, "protocol": "TCP", "targetPort": tcp},
				args{"name": "udp", "port": 53, "protocol": "UDP", "targetPort": udp},
			}}})
		}
		s := site{shop: shop}
		s.killedBetween(
			s.program, []args{dns(1, 2), loginItem.with(slots{"blank": "", "label": "v1"})},
			[]args{dns(3, 4), loginItem.with(slots{"blank": "", "label": "v2", "two": "added"})},
		)
		s.meddle(meddling{item: loginItem, slots: slots{"blank": "app"}})
		s.state(unlocking(nil), "ready", "Spared: secret/login", "data.blank", "data.two")
		got := s.get("svc/dns", ".spec.ports[*].targetPort") + s.get("secret/login", ".data") + s.get("secret/login", ".metadata.labels.label")
		if got != `1 2{"blank":"YXBw","two":"YWRkZWQ="}v1` {
			t.Errorf("got %s", got)
		}
	})
}
