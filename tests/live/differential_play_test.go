package live_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
)

var (
	helmPrograms      = map[int]string{3: helm3, 4: helm4}
	rollbackHookItems = []item{{"ConfigMap", "pre-rollback"}, {"ConfigMap", "post-rollback"}}
	// scratchItem is a pre-rollback hook too, and exists before the repair.
	scratchItem = item{claimKind, "scratch"}
)

// manifest renders a revision, with whatever it takes to meet its fate.
func (r turn) manifest() (objects []args) {
	for _, i := range sortedItems(r.objects) {
		objects = append(objects, i.with(r.objects[i]))
	}
	if r.rollbackHooks {
		for _, i := range rollbackHookItems {
			objects = append(objects, asHook(i.with(slots{"one": fmt.Sprint("v", r.number)}), i.name, ""))
		}
		objects = append(objects, asHook(unlisted(scratchItem.with(nil)), "pre-rollback", ""))
	}
	// Only the server sees what is wrong with this label, so Helm gets as far as creating the object.
	invalid := slots{"label": "not valid"}
	hook := item{"ConfigMap", "migrate"}
	switch r.fate {
	case failsInPreHook:
		objects = append(objects, asHook(hook.with(invalid), "pre-upgrade", ""))
	case failsInPostHook:
		objects = append(objects, asHook(hook.with(invalid), "post-upgrade", ""))
	case killedInHook:
		objects = append(objects, asHook(hook.with(nil), "pre-upgrade", ""))
	case failsInApply:
		// Helm applies by kind, so the kind decides how far it gets.
		objects = append(objects, item{cast[r.at%len(cast)].kind, "invalid"}.with(invalid))
	}
	return objects
}

// fatal says at which write a killed revision's Helm dies.
func (r turn) fatal() func([]string) bool {
	switch r.fate {
	case killedInHook:
		// The new record, and the note in it that the hook has started, are written first.
		return func(writes []string) bool { return strings.Contains(writes[len(writes)-1], "/configmaps") }
	case killedInApply:
		// The record and at least one object are written. The client side skips objects that have not changed.
		nth := 3 + r.at/3
		if r.serverSide {
			nth = 3 + r.at*2/3
		}
		return func(writes []string) bool { return len(writes) == nth || atRecordUpdate(1)(writes) }
	default:
		// After the first update, the old revision is superseded and none is deployed.
		return atRecordUpdate(1 + r.at%2)
	}
}

// play makes the story happen. It returns the ingredients that took effect, and the objects as the good revision
// left them.
func (s site) play(h story) (ingredients []string, atGood map[item]sighting) {
	s.t.Helper()
	for _, r := range h {
		if r.number == h.good().number+1 {
			s.outliveOrphans(h, atGood)
		}
		s.playHelm(r)
		if r.number == h.good().number {
			atGood = s.snapshot()
		} else {
			s.snapshotOf(claimKind) // a deleted claim lingers until a controller lets it go
		}
		if r.number > h.good().number {
			ingredients = append(ingredients, r.ingredients...)
		}
		for _, m := range r.then {
			if s.meddle(m) && r.number >= h.good().number {
				ingredients = append(ingredients, m.ingredient)
			}
		}
		if r.number < len(h) && slices.Contains(kills, r.fate) {
			// Helm would not go on otherwise.
			s.state(args{"state": "unlocked", "repair": "mark_failed", "stale_after": 0}, "ready")
		}
	}
	if h.good().rollbackHooks {
		ingredients = append(ingredients, "rollback hooks")
		scratch := &unstructured.Unstructured{Object: unlisted(scratchItem.with(nil))}
		_, err := s.resource(claimKind).Create(s.t.Context(), scratch, metav1.CreateOptions{})
		check(s.t, err)
	}
	if h.good().number > 1 {
		ingredients = append(ingredients, string(succeeds))
	}
	return ingredients, atGood
}

// outliveOrphans lets the second end in which an object that the good revision does not list was created.
// Timestamps could not otherwise show that it is older than the undone revisions.
func (s site) outliveOrphans(h story, atGood map[item]sighting) {
	for i, o := range atGood {
		if h.good().objects[i] == nil {
			s.until("a new second begins", func() bool { return time.Since(o.created) > time.Second })
		}
	}
}

func (s site) playHelm(r turn) {
	s.t.Helper()
	words := s.deploying("shop", r.manifest())
	if r.serverSide {
		words = append(words, "--server-side=true", "--force-conflicts")
	} else if r.helm == 4 {
		words = append(words, "--server-side=false")
	}
	var err error
	want := "failed"
	if slices.Contains(kills, r.fate) {
		s.killHelm(helmPrograms[r.helm], r.fatal(), words...)
		want = "pending-upgrade"
	} else if err = s.run(helmPrograms[r.helm], words...); r.fate == succeeds {
		want = "deployed"
	}
	if err != nil && strings.Contains(err.Error(), "cannot be imported into the current release") {
		s.t.Skip("Helm refuses this history: a revision lists an object that another release has taken")
	}
	if got := s.statusOf(r.number); got != want {
		s.t.Fatalf("the history went astray: revision %d is %q, want %s: %v", r.number, got, want, err)
	}
}

// meddle reports whether there was an object to meddle with.
func (s site) meddle(m meddling) bool {
	s.t.Helper()
	if m.taken {
		name := strings.ToLower("other-" + m.kind + "-" + m.name)
		check(s.t, s.run(helm3, s.deploying(name, []args{m.with(m.slots)}, "--take-ownership")...))
		return true
	}
	if m.owns.name != "" {
		return s.createBelow(m.item, item{"ConfigMap", m.owns.name}.with(nil), m.owns.with(nil))
	}
	patch, err := json.Marshal(m.patch(m.slots))
	check(s.t, err)
	how := types.StrategicMergePatchType
	if m.kind == "Gadget" {
		how = types.MergePatchType
	}
	_, err = s.resource(m.kind).Patch(s.t.Context(), m.name, how, patch, metav1.PatchOptions{FieldManager: "app"})
	if !apierrors.IsNotFound(err) {
		check(s.t, err)
	}
	return err == nil
}

// rollBackWithHelm tries the Helm of the last revision, then the other, then force. It returns the number of the try
// that worked, from 1, or 0.
func (s site) rollBackWithHelm(h story) int {
	s.t.Helper()
	last := h[len(h)-1].helm
	words := []string{"rollback", "shop", fmt.Sprint(h.good().number)}
	for try, helm := range []int{last, 7 - last, 4} {
		if try == 2 {
			words = append(words, "--server-side=true", "--force-conflicts")
		}
		if s.run(helmPrograms[helm], words...) == nil {
			return try + 1
		}
		// The next try must start from the killed revision's manifest too, and not from that of this one.
		name := fmt.Sprint(recordPrefix, "shop.v", len(h)+1)
		if err := s.resource("Secret").Delete(s.t.Context(), name, metav1.DeleteOptions{}); !apierrors.IsNotFound(err) {
			check(s.t, err)
		}
		s.snapshotOf(claimKind)
	}
	return 0
}
