package live_test

import (
	"flag"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// These histories have every ingredient between them. A change to the generator may need another seed.
const defaultHistories, defaultSeed = 8, 55

var (
	historyCount = flag.Int("histories", defaultHistories, "how many histories TestRepairAgainstHelmRollback makes up")
	firstSeed    = flag.Uint64("seed", defaultSeed, "the seed of its first history; the next has the next number")

	rollbackRepair = args{"state": "unlocked", "repair": "rollback", "stale_after": 0}
)

const gadgetDefinition = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition,
  metadata: {name: gadgets.` + gadgetGroup + `},
  spec: {group: ` + gadgetGroup + `, scope: Namespaced, names: {kind: Gadget, plural: gadgets}, versions: [{name: v1,
    served: true, storage: true,
    schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}`

// gadgetUsers counts the tests that need the definition. The last removes it.
var gadgetUsers struct {
	sync.Mutex
	count int
}

func needGadgets(t *testing.T) {
	home := newSpace(t)
	gadgetUsers.Lock()
	defer gadgetUsers.Unlock()
	if gadgetUsers.count == 0 {
		home.apply(gadgetDefinition)
		home.kubectl("wait", "--for=condition=Established", "--timeout=3m", "crd/gadgets."+gadgetGroup)
	}
	gadgetUsers.count++
	t.Cleanup(func() {
		gadgetUsers.Lock()
		defer gadgetUsers.Unlock()
		if gadgetUsers.count--; gadgetUsers.count == 0 {
			home.kubectl("delete", "crd/gadgets."+gadgetGroup)
		}
	})
}

// tally counts how often things happened. One call of add counts each once.
type tally struct {
	mu     sync.Mutex
	counts map[string]int
}

func newTally() *tally { return &tally{counts: map[string]int{}} }

func (c *tally) add(things ...string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, thing := range slices.Compact(slices.Sorted(slices.Values(things))) {
		c.counts[thing]++
	}
}

func (c *tally) String() string {
	var parts []string
	for _, thing := range slices.Sorted(maps.Keys(c.counts)) {
		parts = append(parts, fmt.Sprint(thing, " ", c.counts[thing]))
	}
	return strings.Join(parts, ", ")
}

// Each history is played in two namespaces. The module repairs one, and helm rollback its twin.
// To play one again, give the seed in its name: -seed N -histories 1.
func TestRepairAgainstHelmRollback(t *testing.T) {
	t.Parallel()
	needGadgets(t)
	ingredients, outcomes, rules := newTally(), newTally(), newTally()
	t.Cleanup(func() {
		played := outcomes.counts["played"]
		t.Logf("%d histories from seed %d. Outcomes: %s. %d ingredients: %s. Objects: %s.", played, *firstSeed,
			outcomes, len(ingredients.counts), ingredients, rules)
		for _, ingredient := range allIngredients() {
			if played >= defaultHistories && *firstSeed == defaultSeed && ingredients.counts[ingredient] == 0 {
				t.Errorf("no history had the ingredient %q", ingredient)
			}
		}
	})
	for n := range uint64(*historyCount) {
		t.Run(fmt.Sprint("seed ", *firstSeed+n), func(t *testing.T) {
			t.Parallel()
			kinds := slices.Sorted(maps.Keys(siteResources))
			compareWithHelm(t, newStory(*firstSeed+n), kinds, ingredients, outcomes, rules)
		})
	}
}

func compareWithHelm(t *testing.T, h story, kinds []string, ingredients, outcomes, rules *tally) {
	ours, twin := newSite(t, kinds...), newSite(t, kinds...)
	var repair attempt
	defer func() {
		if t.Failed() {
			t.Logf("the history:\n%s\nthe repair: %s\n%+v", h, repair.Msg, repair.named)
		}
	}()
	had, atGood := ours.play(h)
	twin.play(h)
	o := oracle{t: t, story: h, atGood: atGood, before: ours.snapshot(), recorded: map[int]time.Time{}, rules: rules}
	if unlike := contrast(o.before, twin.snapshot()); unlike != nil {
		t.Fatalf("the twins differ before the repair: %q", unlike)
	}
	for _, r := range h {
		record, _ := ours.record(r.number)
		o.recorded[r.number] = record.CreationTimestamp.Time
	}
	ingredients.add(had...)
	outcomes.add("played")

	o.data = ours.data()
	repair = ours.planAndRepair(h)
	ours.mustStillHave(o.data)
	o.after, o.named = ours.snapshot(), map[item]string{}
	for _, n := range repair.named {
		i := item{n.Kind, n.Name}
		if i == scratchItem && n.Action == "spare" {
			continue
		}
		if o.named[i] != "" || n.Namespace != ours.Namespace || (n.Action == "spare" && n.Why == "") {
			t.Errorf("named twice, in the wrong namespace, or spared without a reason: %+v", n)
		}
		o.named[i] = n.Action
	}
	o.checkModel()
	if again := ours.attempt(nil, rollbackRepair); again.Changed || again.Failed || again.writes != nil {
		t.Errorf("a second run wrote %q: %s", again.writes, again.Raw)
	}

	try := twin.rollBackWithHelm(h)
	outcomes.add([]string{"model alone", "twin at once", "twin by the other Helm", "twin by force"}[try])
	if try > 0 {
		outcomes.add(o.checkTwin(twin.snapshot())...)
	}

	// The next upgrade is the killed one again, without what another release now owns.
	next := turn{objects: maps.Clone(h[len(h)-1].objects)}
	maps.DeleteFunc(next.objects, func(i item, _ slots) bool { return o.after[i].exists() && !o.after[i].ours() })
	helms := []int{3 + len(h)%2, 4 - len(h)%2}
	if done, err := ours.upgradeWithEach(helms, next); err != nil {
		// Helm 4 stops at a field that the application has taken. A forced rollback takes it back, and a repair does not.
		if strings.Contains(err.Error(), `conflict with "app"`) && strings.Contains(repair.Msg, "Spared: ") {
			outcomes.add("upgrade meets spared drift")
			return
		}
		if twinDone, _ := twin.upgradeWithEach(helms, next); twinDone > done {
			t.Errorf("Helm %d can upgrade the twin, but not the repaired release: %v", helms[done], err)
		}
		outcomes.add("upgrade fails on both")
	}
}

// planAndRepair runs check mode and then the repair, which must agree, and must end at the good revision.
func (s site) planAndRepair(h story) attempt {
	s.t.Helper()
	plan := s.attempt(nil, rollbackRepair, args{"_ansible_check_mode": true})
	if plan.writes != nil || !plan.Changed || plan.Failed {
		s.t.Errorf("check mode wrote %q: %s", plan.writes, plan.Raw)
	}
	repair := s.attempt(nil, rollbackRepair)
	if to := repair.Repair.ToRevision; repair.Failed || !repair.Changed || to == nil || *to != h.good().number {
		s.t.Fatalf("not rolled back to revision %d: %s", h.good().number, repair.Raw)
	}
	if !reflect.DeepEqual(plan.named, repair.named) {
		s.t.Errorf("check mode named other objects: %+v", plan.named)
	}
	_, good := s.record(h.good().number)
	if end := s.ending(); end.status != "deployed" || end.manifest != good["manifest"] || end.unsettled != nil {
		s.t.Errorf("the records are not those of a finished rollback: %+v", end)
	}
	return repair
}

// upgradeWithEach returns how many of the Helms, in turn, could upgrade the release.
func (s site) upgradeWithEach(helms []int, r turn) (done int, err error) {
	for done, helm := range helms {
		if err := s.run(helmPrograms[helm], s.deploying("shop", r.manifest())...); err != nil {
			return done, err
		}
	}
	return len(helms), nil
}
