package live_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/types"
)

// oracle says what a repair may have done, from the story and from snapshots alone.
type oracle struct {
	t *testing.T
	story
	// recorded is when the server created each revision's record.
	recorded map[int]time.Time
	// atGood is as the good revision left things. before and after are around the repair.
	atGood, before, after map[item]sighting
	// data has the lineage of each claim and Secret before the repair.
	data map[item][]types.UID
	// named is the action that the result gives for each object.
	named map[item]string
	// rules counts the objects that the rarer rules were tried on.
	rules *tally
}

// listing returns the undone revisions that list an object, apart from those with the given fates.
func (o oracle) listing(i item, except ...fate) story {
	return slices.DeleteFunc(slices.Clone(o.undone()), func(r turn) bool {
		return r.objects[i] == nil || slices.Contains(except, r.fate)
	})
}

// added reports whether a field is one that an undone revision may have set, and the good one does not have.
func (o oracle) added(i item, path string) bool {
	has := func(r turn) bool { return leavesOf(i.with(r.objects[i]))[path] != "" }
	return !has(o.good()) && slices.ContainsFunc(o.listing(i, failsInPreHook), has)
}

// foreign reports whether the application or another release wrote a field, or the entry of a list that it is in.
func (o oracle) foreign(i item, path string) bool {
	if end := strings.LastIndex(path, "]"); end >= 0 {
		path = path[:end+1]
	}
	for _, leaf := range []string{path, path + ".value", path + ".appProtocol"} {
		value := o.before[i].leaves[leaf]
		if leaf != ".apiVersion" && (strings.HasPrefix(value, "app") || value == "other") {
			return true
		}
	}
	return false
}

// differs reports whether one of the revisions has the object, and has a field otherwise than the good one.
func (o oracle) differs(i item, path string, revisions story) bool {
	good := leavesOf(i.with(o.good().objects[i]))[path]
	return slices.ContainsFunc(revisions, func(r turn) bool {
		return r.objects[i] != nil && leavesOf(i.with(r.objects[i]))[path] != good
	})
}

const (
	replicasPath   = ".spec.replicas"
	whenScaledPath = ".spec.persistentVolumeClaimRetentionPolicy.whenScaled"
)

// mustStay says why a field of an object that is restored may not change, or returns "".
func (o oracle) mustStay(i item, path string) string {
	live, good := o.before[i].leaves, leavesOf(i.with(o.good().objects[i]))
	isKey := i.kind == "Secret" && strings.HasPrefix(path, ".data.")
	shrinks := good[whenScaledPath] == "Delete" && good[replicasPath] < live[replicasPath]
	switch {
	case live[path] == "" || live[path] == good[path]:
	case isKey && (good[path] == "" || o.foreign(i, path)):
		return "it is a key in a Secret"
	case !o.differs(i, path, o.listing(i, failsInPreHook)):
		return "no undone revision differs in it"
	case o.foreign(i, path) && !o.differs(i, path, o.story[len(o.story)-1:]):
		return "others wrote it after the revision that differs"
	case shrinks && ((path == replicasPath && live[whenScaledPath] == "Delete") || path == whenScaledPath):
		return "claims would go"
	}
	return ""
}

func (o oracle) ownsData(i item) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(o.data)), func(lineage []types.UID) bool {
		return slices.Contains(lineage[1:], o.before[i].uid)
	})
}

func (o oracle) isHook(i item) bool {
	return o.good().rollbackHooks && slices.Contains(rollbackHookItems, i)
}

// checkModel holds the repair to its contract.
func (o oracle) checkModel() {
	listed := map[item]sighting{}
	for _, i := range slices.Concat(cast, rollbackHookItems, sortedItems(o.named)) {
		listed[i] = sighting{}
	}
	for _, i := range sortedItems(listed, o.before, o.after) {
		switch before := o.before[i]; {
		case o.isHook(i):
			o.checkHook(i)
			continue
		case o.good().objects[i] == nil:
			o.checkLeftover(i)
		case before.exists() && !before.ours():
			o.mustSpare(i, "it belongs to another release")
		default:
			o.checkRestored(i)
		}
		o.checkNamed(i)
	}
}

func (o oracle) checkHook(i item) {
	want := fmt.Sprint("v", o.good().number)
	if got := o.after[i].leaves[".data.one"]; got != want || o.named[i] != "run" {
		o.t.Errorf("the hook %s is that of %q and is named %q; want %s and run", i, got, o.named[i], want)
	}
}

// checkNamed requires the result to say what happened to an object.
func (o oracle) checkNamed(i item) {
	before, after := o.before[i], o.after[i]
	var want []string
	switch {
	case !before.exists() && !after.exists():
		want = []string{""}
	case !before.exists():
		want = []string{"create"}
	case !after.exists():
		want = []string{"delete"}
	case before.same(after) && before.owners != after.owners && before.ours() && o.good().objects[i] != nil:
		// Fields that the client side wrote are handed to Helm 4's manager, or its next upgrade would meet conflicts.
		want = []string{"change"}
		o.rules.add("only managers changed")
	case before.same(after):
		if before.owners != after.owners {
			o.t.Errorf("the managers of %s were\n%sand are now\n%s", i, before.owners, after.owners)
		}
		want = []string{"", "spare"}
	default:
		want = []string{"change"}
	}
	if !slices.Contains(want, o.named[i]) {
		o.t.Errorf("%s is named %q, want one of %q", i, o.named[i], want)
	}
}

func (o oracle) mustLeave(i item, why string) {
	if before, after := o.before[i], o.after[i]; before.uid != after.uid {
		o.t.Errorf("%s was created, deleted or replaced, but %s", i, why)
	} else if !before.same(after) {
		o.t.Errorf("%s changed at %v, but %s", i, before.differences(after.leaves), why)
	}
}

func (o oracle) mustSpare(i item, why string) {
	o.rules.add("spared as " + why)
	o.mustLeave(i, why)
	if o.named[i] != "spare" {
		o.t.Errorf("%s is not named as spared: %s", i, why)
	}
}

// checkLeftover is for an object that the good revision does not list.
func (o oracle) checkLeftover(i item) {
	before, listing := o.before[i], o.listing(i, failsInPreHook)
	switch {
	case !before.exists() || len(listing) == 0:
		o.mustLeave(i, "no undone revision left it")
	case !before.ours():
		o.mustSpare(i, "it belongs to another release")
	case i.kind == claimKind:
		o.mustSpare(i, "it is a claim")
	case i.kind == "Secret":
		o.mustSpare(i, "it is a Secret")
	case o.ownsData(i) || before.leaves[".spec.persistentVolumeClaimRetentionPolicy.whenDeleted"] == "Delete":
		o.mustSpare(i, "data would go with it")
	case before.leaves[".metadata.annotations.helm.sh/resource-policy"] != "":
		o.mustSpare(i, "it has a resource policy")
	case before.created.Before(o.recorded[listing[0].number]):
		o.mustSpare(i, "it is older than the undone revisions that list it")
	case !o.after[i].exists():
	case before.uid == o.atGood[i].uid:
		// It is older, by less than the second that timestamps can show. So it may go, or stay.
		o.mustSpare(i, "it was not deleted")
	default:
		o.t.Errorf("%s is a leftover of revision %d, and is still there", i, listing[0].number)
	}
}

// checkRestored is for an object of the good revision that is missing, or is the release's own.
func (o oracle) checkRestored(i item) {
	before, after, want := o.before[i], o.after[i], leavesOf(i.with(o.good().objects[i]))
	other := func(r turn) bool { return r.objects[i] == nil || !maps.Equal(leavesOf(i.with(r.objects[i])), want) }
	wrong := func(live sighting) []string {
		return slices.DeleteFunc(want.differences(live.leaves), func(path string) bool { return want[path] == "" })
	}
	// A record does not show whether Helm died in its last pre-hook or after it, nor whether a dropped object had
	// been reached. For those, a rewrite is allowed and not required.
	must := slices.ContainsFunc(o.listing(i, failsInPreHook, killedInHook), other)
	may := slices.ContainsFunc(o.undone(), func(r turn) bool { return r.fate != failsInPreHook && other(r) })
	if before.exists() && !must && (!may || before.same(after)) {
		if slices.ContainsFunc(wrong(before), func(path string) bool { return o.foreign(i, path) }) {
			o.mustSpare(i, "it has only drifted")
		} else {
			o.mustLeave(i, "no undone revision changed it")
		}
		return
	}
	if !after.ours() || (before.exists() && before.uid != after.uid) {
		o.t.Errorf("%s is missing, was replaced, or lacks the release's marks: %v", i, after.leaves)
		return
	}
	for _, path := range wrong(after) {
		if !before.exists() || (o.mustStay(i, path) == "" && o.differs(i, path, o.listing(i, failsInPreHook))) {
			o.t.Errorf("%s %s is %q, but the good revision has %q", i, path, after.leaves[path], want[path])
		}
	}
	for _, path := range slices.Sorted(maps.Keys(before.leaves)) {
		was, is := before.leaves[path], after.leaves[path]
		switch why := o.mustStay(i, path); {
		case why != "" && (want[path] != "" || i.kind == "Secret"):
			o.rules.add("field kept as " + why)
			if is != was {
				o.t.Errorf("%s %s was %q and is now %q, but %s", i, path, was, is, why)
			}
		case want[path] != "":
		case o.foreign(i, path):
			if is != was {
				o.t.Errorf("%s %s was %q, by another writer, and is now %q", i, path, was, is)
			}
		case o.added(i, path):
			if is != "" && o.writtenByUndone(i, path) {
				o.t.Errorf("%s %s is a leftover, and is still %q", i, path, is)
			}
		case is != was:
			o.t.Errorf("%s %s was %q, by no undone revision, and is now %q", i, path, was, is)
		}
	}
}

// writtenByUndone is false for a field that was already there, as an older failed revision's leftover.
func (o oracle) writtenByUndone(i item, path string) bool {
	return o.atGood[i].leaves[path] != o.before[i].leaves[path]
}

// checkTwin explains each difference from what helm rollback made of the same story, and returns the explanations.
func (o oracle) checkTwin(twin map[item]sighting) (explained []string) {
	for _, i := range sortedItems(o.after, twin) {
		before, ours, theirs := o.before[i], o.after[i], twin[i]
		switch {
		case maps.Equal(ours.leaves, theirs.leaves):
		case o.named[i] == "spare" && ours.exists() && ours.same(before):
			explained = append(explained, "spared")
		case ours.exists() && !before.ours() && ours.same(before):
			explained = append(explained, "foreign kept")
		case !ours.exists() && before.ours() && o.good().objects[i] == nil && len(o.listing(i, failsInPreHook)) > 0:
			explained = append(explained, "leftover removed")
		case ours.exists() != theirs.exists():
			o.t.Errorf("%s exists: %t, but after helm rollback: %t", i, ours.exists(), theirs.exists())
		default:
			explained = append(explained, o.checkTwinFields(i, theirs)...)
		}
	}
	return explained
}

func (o oracle) checkTwinFields(i item, theirs sighting) (explained []string) {
	before, ours, want := o.before[i], o.after[i], leavesOf(i.with(o.good().objects[i]))
	for _, path := range ours.differences(theirs.leaves) {
		switch is := ours.leaves[path]; {
		case o.foreign(i, path) && is == before.leaves[path]:
			explained = append(explained, "foreign kept")
		case is == before.leaves[path] && (o.mustStay(i, path) != "" || !o.differs(i, path, o.listing(i, failsInPreHook))):
			explained = append(explained, "field kept")
		case is == "" && o.added(i, path) && !o.foreign(i, path):
			explained = append(explained, "leftover removed")
		case is != "" && is == before.leaves[path] && !o.writtenByUndone(i, path):
			// Helm 4 removes all that its manager owns, even what an older failure left and the good revision ran with.
			explained = append(explained, "older leftover kept")
		case is != "" && is == want[path]:
			// Helm patches a custom resource by the difference of two manifests, and so misses all other changes.
			explained = append(explained, "good field restored")
		default:
			o.t.Errorf("%s %s is %q, but after helm rollback %q", i, path, is, theirs.leaves[path])
		}
	}
	return explained
}
