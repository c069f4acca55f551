package cause

import (
	"slices"
	"time"

	"golang.org/x/time/rate"
	corev1 "k8s.io/api/core/v1"

	"settled.k8s/module_utils/judge/release"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/verdict"
)

const (
	// One look reads this many objects of each resource, and the events of as many, each with a request of its own.
	// Those that are asked for first get them.
	fewWhileWaiting, fewAtTheEnd = 4, 30
	// While a wait goes on, one of them gives way to another this often at most.
	newStreamEvery = 15 * time.Second
	// It reads the warnings of this many namespaces.
	fewNamespaces = 8
	// It remembers a refusal for this many, since namespaces may come and go.
	mostDenied = 100
	// A pod that has been stuck for this long is worth requests of its own. Most are ready sooner.
	lingering = 10 * time.Second
)

// Finder reads what explains verdicts, within a budget that does not depend on their number.
// While a wait goes on it watches the warnings of each namespace, so that it learns of a cause at once and pods that
// come and go cost nothing. At the end it reads each thing once.
type Finder struct {
	view  object.View
	final bool
	// read has the queries of this look and readBefore those of the last, by their category.
	read, readBefore map[object.Query][]object.Query
	turnover         map[object.Query]*rate.Limiter
	// denied has the namespaces in which a resource may not be read, and allowed the resources that have been read.
	denied  map[object.Resource][]string
	allowed map[object.Resource]bool
	// warnings has those of each namespace, by the name of the object that they are about.
	warnings map[string]map[string][]*corev1.Event
	// passed has the messages that one object has got over. They are not believed of another on its warnings alone.
	passed map[string]bool
	// undone counts the verdicts of this look that a way back was sought for.
	undone   int
	releases release.Histories
}

// Look begins a look through view. final is set for the one at the end of the wait.
func (f *Finder) Look(view object.View, final bool) {
	// The first look at the end asks again, so that a missing right gets its warning.
	if f.denied == nil || final != f.final {
		f.denied, f.allowed = map[object.Resource][]string{}, map[object.Resource]bool{}
		f.turnover, f.releases = map[object.Query]*rate.Limiter{}, release.Histories{}
	}
	f.readBefore, f.undone = f.read, 0
	f.view, f.final, f.passed = view, final, map[string]bool{}
	f.read, f.warnings = map[object.Query][]object.Query{}, map[string]map[string][]*corev1.Event{}
}

// within makes the query unless that would pass the budget for its category.
func (f *Finder) within(budget int, category, q object.Query) (seen object.ReadResult, made bool) {
	if f.refused(q.Resource, q.Namespace) {
		return object.ReadResult{State: object.Denied}, false
	}
	if !slices.Contains(f.read[category], q) {
		if len(f.read[category]) >= budget || !f.mayBegin(category, q, budget) {
			return seen, false
		}
		f.read[category] = append(f.read[category], q)
	}
	q.Advisory, q.Once, q.Quiet = true, f.final, !f.final || q.Resource != object.Events
	seen = f.view.Read(q)
	if seen.State == object.Denied {
		denied := append(f.denied[q.Resource], q.Namespace)
		f.denied[q.Resource] = denied[max(0, len(denied)-mostDenied):]
	}
	f.allowed[q.Resource] = f.allowed[q.Resource] || seen.State == object.Loaded
	return seen, true
}

// refused takes a resource that several namespaces have refused, and none has allowed, to be refused in all.
func (f *Finder) refused(resource object.Resource, namespace string) bool {
	denied := f.denied[resource]
	return slices.Contains(denied, namespace) || (len(denied) >= fewNamespaces && !f.allowed[resource])
}

// mayBegin keeps the pods of a large rollout, which come and go, from each getting a stream in turn.
func (f *Finder) mayBegin(category, q object.Query, budget int) bool {
	if f.final || slices.Contains(f.readBefore[category], q) {
		return true
	}
	if f.turnover[category] == nil {
		f.turnover[category] = rate.NewLimiter(rate.Every(newStreamEvery), budget)
	}
	return f.turnover[category].AllowN(f.view.ServerTime(), 1)
}

// few is the budget for a resource. It is small until a read has shown that the others will not be refused.
func (f *Finder) few(resource object.Resource) int {
	if f.final && f.allowed[resource] {
		return fewAtTheEnd
	}
	return fewWhileWaiting
}

// get reads one object. Unless the answer is Loaded, nothing is known of it.
func (f *Finder) get(resource object.Resource, namespace, name string) object.ReadResult {
	q := object.Query{Resource: resource, Namespace: namespace, Name: name}
	seen, _ := f.within(f.few(resource), object.Query{Resource: resource}, q)
	return seen
}

// Events returns the events about an object, the oldest first. Past the budget, it has only the warnings.
func (f *Finder) Events(about verdict.Involved) []*corev1.Event { return f.events(about, true) }

// events returns nothing while a wait goes on, unless all are asked for or the object has a warning.
func (f *Finder) events(about verdict.Involved, all bool) []*corev1.Event {
	concerning := func(events []*corev1.Event) []*corev1.Event {
		events = slices.DeleteFunc(slices.Clone(events), func(event *corev1.Event) bool { return !about.Concerns(event) })
		slices.SortStableFunc(events, chronologically)
		return events
	}
	warnings := func() []*corev1.Event { return concerning(f.warningsIn(about.Namespace)[about.Name]) }
	// Objects with a warning have a budget of their own: only their other events can show that it has passed.
	category := object.Query{Resource: object.Events}
	if !f.final && len(warnings()) > 0 {
		category.Name = "warned"
	} else if !f.final && !all {
		return nil
	}
	seen, made := f.within(f.few(object.Events), category, about.Events())
	if !made {
		return slices.DeleteFunc(warnings(), func(event *corev1.Event) bool { return f.passed[event.Message] })
	}
	events := concerning(object.Items[*corev1.Event](seen))
	if latest := unresolved(events); latest == nil || !isWarning(latest) {
		for _, event := range events {
			f.passed[event.Message] = true
		}
	}
	return events
}

func (f *Finder) readWarnings(namespace string) object.ReadResult {
	category := object.Query{Resource: object.Events, Fields: "type=" + corev1.EventTypeWarning}
	q := category
	q.Namespace = namespace
	seen, _ := f.within(fewNamespaces, category, q)
	return seen
}

func (f *Finder) warningsIn(namespace string) map[string][]*corev1.Event {
	if byName, known := f.warnings[namespace]; known || namespace == "" {
		return byName
	}
	byName := map[string][]*corev1.Event{}
	for _, event := range object.Items[*corev1.Event](f.readWarnings(namespace)) {
		byName[event.InvolvedObject.Name] = append(byName[event.InvolvedObject.Name], event)
	}
	f.warnings[namespace] = byName
	return byName
}

// lingers reports whether the finding's pod is worth requests of its own.
func (f *Finder) lingers(finding verdict.Finding) bool {
	return f.final || f.view.ServerTime().Sub(finding.Snapshot.CreationTimestamp.Time) >= lingering
}

func (f *Finder) podEvents(finding verdict.Finding) []*corev1.Event {
	return f.events(finding.Pod, f.lingers(finding))
}
