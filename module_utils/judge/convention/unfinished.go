package convention

import (
	"slices"
	"strings"

	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/model/apis"
	"settled.k8s/module_utils/model/object"
)

// readUnfinished looks for what is still to come of an object against which nothing speaks. The CRD is read only if
// the status leaves that open. It reports whether the CRD is still being read.
func (r *reading) readUnfinished(c *rule.Context, anyGood bool) (loading bool) {
	// Kinds that come from no CRD have zeros in their status from the start, and often for ever.
	if r.arrived || r.resting || apis.BuiltIn(c.Resource.Spelling()) || apis.IsAggregated(c.Resource.Group) {
		return false
	}
	if !anyGood && r.onlyBegun() {
		r.silence("its status has only begun")
		return false
	}
	crd, seen := readSchema(c)
	task, told := crd.runsToAnEnd()
	noun := taskNoun(c.Resource.Kind)
	running := r.running != "" && (task || (!told && (r.started || noun != "")))
	key, phases := crd.phases()
	phase := firstText(r.status.Fields, key)
	switch column := r.emptyColumn(crd, anyGood); {
	case seen.State == object.Loading:
		return true
	case hasEnded(r.status.Fields):
	case running:
		r.add(underway, firm, "%s, and it has not finished", r.running)
	case task && split(phase).has(restWords):
		r.add(underway, firm, "status.%s is %s, and it has not finished", key, phase)
	case column != "":
		r.silence("the column " + column + " of its CRD is empty")
	case anyGood:
	case phase != "" && slices.ContainsFunc(phases, isGoal):
		r.add(underway, firm, "status.%s is %s, and its CRD lists a goal beyond that", key, phase)
	case phase != "" && isStep(split(phase)):
		r.add(good, firm, "status.%s is %s, and its CRD lists no goal beyond that", key, phase)
	case isStep(split(firstText(r.status.Fields, "phase"))):
		r.add(underway, firm, "status.phase is %s, which is only a step", r.status.Fields["phase"])
	case task || (!told && surelyTasks[noun]):
		r.silence("it runs to an end, and has not reported one")
	}
	return false
}

// silence adds a sign that an operator has yet to speak.
func (r *reading) silence(why string) {
	r.add(underway, firm, "%s", why)
	r.silent = r.status.Empty() || r.onlyBegun()
}

var (
	// surelyTasks end the name of a kind that runs to an end. So do oftenTasks, which also name templates.
	surelyTasks = setOf(`backup restore run job`)
	oftenTasks  = setOf(`task workflow build migration upgrade experiment trial analysis test scan
		export import operation ops`)
	// endlessWords make a schedule or a service of a task.
	endlessWords = setOf(`cron scheduled periodic recurring scaled session stream streaming`)
)

// taskNoun returns the word by which a kind's name says that it is a task, or "". A JobSet is one as a Job is.
func taskNoun(kind string) string {
	name := split(kind)
	if slices.Contains([]string{"set", "request", "session"}, name.last()) {
		name = name[:len(name)-1]
	}
	if name.has(endlessWords) || (!surelyTasks[name.last()] && !oftenTasks[name.last()]) {
		return ""
	}
	return name.last()
}

// bookkeeping is what a controller writes when it first sees an object, before it has done anything.
var bookkeeping = setOf(`generation time timestamp at updated selector name namespace`)

// onlyBegun reports whether a status that says nothing of readiness looks as if more will follow: it has only names,
// times and zeros, an empty state or list of conditions, or conditions of which none reports an outcome.
func (r *reading) onlyBegun() bool {
	fields := r.status.Fields
	conditions := r.status.ConditionsIn(fields["conditions"])
	awaited := len(conditions) > 0
	for _, c := range conditions {
		name := split(c.Type)
		outcome := name.sense() != unknown || strings.HasSuffix(name.last(), "ed") || !c.Is("True")
		awaited = awaited && (!outcome || strings.HasPrefix(name.last(), "initiali"))
	}
	for key, value := range fields {
		// One that has seen this generation and written more has had its chance to fill these in.
		empty := (key == "conditions" || stateKeys[key]) && blank(value) && !r.status.NamesGeneration()
		awaited = awaited || empty
	}
	return len(fields) > 0 && r.spec["replicas"] != int64(0) && (awaited || hollow(fields, bookkeeping))
}

// blank reports whether a value is no more than the zero value of its type.
func blank(value any) bool { return hollow(value, nil) }

// hollow is blank, apart from the fields whose names end in one of the words. A lastSyncTime still tells of work done.
func hollow(value any, ignored set) bool {
	switch value := value.(type) {
	case map[string]any:
		return !slices.ContainsFunc(sortedKeys(value), func(key string) bool {
			name := split(key)
			done := name.has(goalWords) || slices.Contains(name, "schedule") || namesEnd(key)
			return (done || !ignored[name.last()]) && !hollow(value[key], ignored)
		})
	case []any:
		// A list of bare names is an inventory of what was made, where zeros beside them are counts to come.
		return !slices.ContainsFunc(value, func(item any) bool {
			fields, _ := item.(map[string]any)
			zeros := slices.ContainsFunc(sortedKeys(fields), func(key string) bool { return blank(fields[key]) })
			return !zeros || !hollow(item, ignored)
		})
	}
	return value == nil || value == "" || value == false || value == int64(0)
}
