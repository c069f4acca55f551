package live_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
)

// fate is how a revision ends.
type fate string

const (
	succeeds         fate = "good"
	failsInPreHook   fate = "failed in a pre-hook"
	failsInApply     fate = "failed in mid-apply"
	failsInPostHook  fate = "failed in a post-hook"
	killedInHook     fate = "killed in a hook"
	killedInApply    fate = "killed in mid-apply"
	killedAfterApply fate = "killed after the apply"
)

var (
	kills = []fate{killedInHook, killedInApply, killedAfterApply}
	fates = append([]fate{succeeds, failsInPreHook, failsInApply, failsInPostHook}, kills...)

	keptItem, setItem = item{"ConfigMap", "kept"}, item{setKind, "db"}
	// cast has every object that a revision may list, in the order in which Helm applies them.
	cast = []item{
		{"Secret", "login"}, {"Secret", "token"}, {"ConfigMap", "extra"}, keptItem, {"ConfigMap", "settings"},
		{claimKind, "cache"}, {claimKind, "data"}, {"Service", "web"}, {"Deployment", "web"}, {"Deployment", "worker"},
		setItem, {"Gadget", "left"}, {"Gadget", "right"},
	}
	chartSlots = []string{"one", "two", "label", "note"}
)

// turn is one run of Helm, and what others do before the next.
type turn struct {
	number, helm int
	serverSide   bool
	fate         fate
	// at chooses where an apply fails or is killed.
	at            int
	objects       map[item]slots
	rollbackHooks bool
	then          []meddling
	ingredients   []string
}

// meddling is a write by the application, or another release taking an object, which it creates if it must.
// The values that they write begin with "app" and "other", and the chart's with "v", so each field shows its writer.
type meddling struct {
	item
	taken bool
	// owns, if set, is a claim or a Secret that an operator creates two levels below the object.
	owns       item
	slots      slots
	ingredient string
}

// story is a release's history. It starts with a good revision and ends with a killed one.
type story []turn

// good returns the revision to go back to.
func (h story) good() turn {
	for _, r := range slices.Backward(h) {
		if r.fate == succeeds {
			return r
		}
	}
	return turn{}
}

func (h story) undone() story { return h[h.good().number:] }

func (h story) String() string {
	var lines []string
	for _, r := range h {
		lines = append(lines, fmt.Sprintf("v%d, Helm %d, server-side %t: %s (%d)", r.number, r.helm, r.serverSide,
			r.fate, r.at))
		for _, i := range sortedItems(r.objects) {
			lines = append(lines, fmt.Sprintf("    %s %v", i, r.objects[i]))
		}
		for _, m := range r.then {
			lines = append(lines, fmt.Sprintf("  then %s: %s %v", m.ingredient, m.item, m.slots))
		}
	}
	return strings.Join(lines, "\n")
}

// allIngredients is what the default histories must cover between them.
func allIngredients() []string {
	all := []string{
		"Helm 3", "Helm 4", "Helm 3 after server-side apply", "added", "dropped", "changed", "rollback hooks",
		"added claim", "added keep", "taken", "app key in ConfigMap", "app key in Secret", "app key in Gadget",
		"app key in Deployment", "app label", "app annotation", "app over the chart",
		"app fills a blank", "added Secret", "scaled up", "owned " + claimKind, "owned Secret",
	}
	for _, f := range fates {
		all = append(all, string(f))
	}
	return all
}

// author makes up a story.
type author struct {
	*rand.Rand
	story
	taken map[item]bool
}

func oneOf[T any](a *author, from []T) T { return from[a.IntN(len(from))] }

func newStory(seed uint64) story {
	a := &author{Rand: rand.New(rand.NewPCG(seed, 0)), taken: map[item]bool{}}
	a.revise(succeeds)
	for range a.IntN(4) {
		a.revise(oneOf(a, fates))
	}
	a.revise(oneOf(a, kills))
	return a.story
}

func (a *author) revise(end fate) {
	r := turn{number: len(a.story) + 1, helm: 3 + a.IntN(2), fate: end, rollbackHooks: a.IntN(3) == 0}
	r.objects, r.serverSide = map[item]slots{}, r.helm == 4
	r.ingredients = []string{string(end), fmt.Sprint("Helm ", r.helm)}
	if r.number == 1 {
		for _, i := range cast {
			if a.IntN(2) == 0 || i.name == "settings" {
				r.objects[i] = a.fresh(i, r.number)
			}
		}
	} else {
		last := a.story[len(a.story)-1]
		// Helm 4 goes on as the last revision did, unless it is told otherwise.
		r.serverSide = r.serverSide && (last.serverSide || a.IntN(3) == 0)
		if last.serverSide && r.helm == 3 {
			r.ingredients = append(r.ingredients, "Helm 3 after server-side apply")
		}
		a.edit(&r, oneOf(a, []turn{last, a.good()}))
	}
	r.at = a.IntN(len(r.objects) + 1)
	a.story = append(a.story, r)
	for range a.IntN(4) {
		a.meddle(&a.story[r.number-1])
	}
}

func (a *author) fresh(i item, number int) slots {
	made := slots{}
	for _, slot := range chartSlots {
		if a.IntN(2) == 0 {
			made[slot] = fmt.Sprint("v", number)
		}
	}
	if i == keptItem {
		made["policy"] = "keep"
	}
	switch i.kind {
	case "ConfigMap", "Secret":
		made["blank"] = "" // for the application to fill in
	case setKind:
		made["replicas"] = fmt.Sprint(1 + a.IntN(3))
		made["whenScaled"] = oneOf(a, []string{"Retain", "Delete", "Delete"})
		made["whenDeleted"] = oneOf(a, []string{"Retain", "Delete"})
	}
	return made
}

// edit gives r the objects of base, with some added, dropped and changed.
func (a *author) edit(r *turn, base turn) {
	for _, i := range cast {
		old, had := base.objects[i]
		_, deployed := a.good().objects[i]
		did := ""
		switch roll := a.IntN(10); {
		case a.taken[i] && !deployed:
			// Helm would refuse to adopt it, and write no record.
		case !had && roll < 3:
			r.objects[i], did = a.fresh(i, r.number), "added"
			if i.kind == claimKind {
				r.ingredients = append(r.ingredients, "added claim")
			} else if i.kind == "Secret" {
				r.ingredients = append(r.ingredients, "added Secret")
			} else if i == keptItem {
				r.ingredients = append(r.ingredients, "added keep")
			}
		case had && roll < 2:
			did = "dropped"
		case had && roll < 6:
			r.objects[i], did = a.fresh(i, r.number), "changed"
			for _, slot := range chartSlots {
				if old[slot] != "" && a.IntN(2) == 0 {
					r.objects[i][slot] = old[slot]
				}
			}
		case had:
			r.objects[i] = old
		}
		if good := a.good().objects[i]; good["whenScaled"] == "Delete" && r.objects[i]["replicas"] > good["replicas"] {
			r.ingredients = append(r.ingredients, "scaled up")
		}
		if did != "" {
			r.ingredients = append(r.ingredients, did)
		}
	}
}

func (a *author) meddle(r *turn) {
	m := meddling{item: oneOf(a, sortedItems(a.good().objects, r.objects))}
	value := fmt.Sprint("app", r.number)
	switch roll := a.IntN(16); {
	case roll < 2 && !a.taken[m.item]:
		a.taken[m.item], m.taken, m.ingredient = true, true, "taken"
		m.slots = slots{"other": "other", "other-label": "other"}
		maps.Copy(m.slots, r.objects[m.item])
	case roll >= 14 && (m.kind == "ConfigMap" || m.kind == "Secret"):
		m.slots, m.ingredient = slots{"blank": value}, "app fills a blank"
	case roll >= 12 && m.kind != "Service":
		m.owns = item{oneOf(a, []string{claimKind, "Secret"}), fmt.Sprint("owned-", r.number, "-", len(r.then))}
		m.ingredient = "owned " + m.owns.kind
	case roll < 4:
		m.slots, m.ingredient = slots{oneOf(a, chartSlots): value}, "app over the chart"
	case roll < 5:
		m.slots, m.ingredient = slots{"app-label": value}, "app label"
	case roll < 6 || m.kind == claimKind:
		m.slots, m.ingredient = slots{"app-note": value}, "app annotation"
	default:
		m.slots, m.ingredient = slots{"app": value}, "app key in "+m.kind
	}
	r.then = append(r.then, m)
}
