package artifacts

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"settled.k8s/module_utils/model/history"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/text/redact"
)

// Format is the version of the folder's format. It rises only when an older release could misread a folder.
const Format = 1

// The limit of each file.
const (
	maxHistoryBytes = 8 << 20
	maxObjectsBytes = 2 << 20
	maxLogsBytes    = 2 << 20 // all together
	maxResultBytes  = 1 << 20
	maxOptionsBytes = 2 << 20
	maxEventsBytes  = 512 << 10
)

// Failure is a task that has failed. Nothing in it needs to be masked yet.
type Failure struct {
	Module string
	// Options are the task's, without those of its connection, and with the content of the files that they name.
	Options map[string]any
	// Result is the module's.
	Result map[string]any
	// History is nil if the task failed before it had read anything.
	History *history.History
	Secrets *redact.Secrets
	// NoLogs is set if nothing may be kept that a container has said.
	NoLogs bool
}

// task is task.json.
type task struct {
	Format  int       `json:"format"`
	Module  string    `json:"module"`
	SavedAt time.Time `json:"saved_at"`
	// LeftOut says what a limit has kept out of the folder.
	LeftOut []string        `json:"left_out,omitempty"`
	Options json.RawMessage `json:"options,omitempty"`
	// Wait is set if there is a history.
	Wait *waitRecord `json:"wait,omitempty"`
	Logs []logRecord `json:"logs,omitempty"`
}

type waitRecord struct {
	Server      string        `json:"server"`
	Namespace   string        `json:"default_namespace"`
	Began       time.Time     `json:"began"`
	Nanoseconds time.Duration `json:"lasted_ns"`
	Once        bool          `json:"once,omitempty"`
}

type logRecord struct {
	File      string `json:"file"`
	Namespace string `json:"namespace"`
	Pod       string `json:"pod"`
	Container string `json:"container"`
}

// builder makes the files of one folder.
type builder struct {
	Failure
	*masker
	task  task
	files map[string]string
	// fields has the states of objects that there is room for, and copies those that have been masked.
	fields, copies map[object.Object]map[string]any
	// anyWithheld is set if some pod's Secrets are unknown, and readsSecrets if a target may be a Secret.
	anyWithheld, readsSecrets bool
}

// Build masks and bounds the evidence of a failure.
func Build(f Failure) Folder {
	b := &builder{
		Failure: f, masker: newMasker(f.Secrets), files: map[string]string{},
		task:   task{Format: Format, Module: f.Module, SavedAt: time.Now().UTC().Truncate(time.Second)},
		fields: map[object.Object]map[string]any{}, copies: map[object.Object]map[string]any{},
	}
	if f.History != nil {
		b.addWait()
	}
	b.addResult()
	b.files[taskFile] = indented(b.task)
	return Folder{Label: label(f.Result), Files: b.files}
}

func (b *builder) leaveOut(format string, args ...any) {
	b.task.LeftOut = append(b.task.LeftOut, fmt.Sprintf(format, args...))
}

func (b *builder) addWait() {
	h := b.History
	for _, withheld := range h.Withheld {
		b.anyWithheld = b.anyWithheld || withheld
	}
	if b.anyWithheld {
		b.leaveOut("what some containers have said, since their Secrets could not be read")
	}
	last, all := statesOf(h)
	complete := b.learnStates(slices.Concat(last, all)) && !h.Cut
	b.learnOptions(b.Options)
	b.addObjects(last)
	b.addLogs()
	options, _ := json.Marshal(b.options(b.Options)) // they came from JSON
	var text string
	if complete = complete && len(options) <= maxOptionsBytes; complete {
		text, complete = b.encodeHistory()
	}
	if !complete {
		const message = "%s and the options, which are past their limits of %d and %d MiB, so nothing can be judged again"
		b.leaveOut(message, historyFile, maxHistoryBytes>>20, maxOptionsBytes>>20)
		return
	}
	b.files[historyFile], b.task.Options = text, options
	b.task.Wait = &waitRecord{b.scrub(h.Address), h.Namespace, h.Began.UTC(), h.Lasted, h.Once}
}

// state is an object at one time.
type state struct {
	object.Object
	resource object.Resource
	deleted  bool
}

// statesOf returns the last state of each object, those that are blamed first, and all the states.
func statesOf(h *history.History) (last, all []state) {
	places := map[object.Ref]int{}
	for _, answer := range h.Answers() {
		for i, o := range slices.Concat(answer.Put, answer.Gone) {
			s := state{o, answer.Query.Resource, i >= len(answer.Put)}
			all = append(all, s)
			ref := s.resource.Ref(o.GetNamespace(), o.GetName())
			_, partial := o.(*metav1.PartialObjectMetadata)
			switch at, known := places[ref]; {
			case !known:
				places[ref], last = len(last), append(last, s)
			case !partial || s.deleted || last[at].GetResourceVersion() != o.GetResourceVersion():
				last[at] = s
			}
		}
	}
	rank := func(s state) int {
		if h.Blamed[s.GetUID()] || s.resource == object.Events {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(last, func(a, b state) int {
		return cmp.Or(
			cmp.Compare(rank(a), rank(b)), cmp.Compare(a.resource.Kind, b.resource.Kind),
			cmp.Compare(a.GetNamespace(), b.GetNamespace()), cmp.Compare(a.GetName(), b.GetName()),
		)
	})
	return last, all
}

// learnStates takes the states in their order while there is room, and reports whether there was for all.
func (b *builder) learnStates(states []state) bool {
	size := 0
	for _, s := range states {
		if b.fields[s.Object] != nil {
			continue
		}
		fields := fieldsOf(s.resource, s.Object)
		data, _ := json.Marshal(fields) // it came from JSON
		if size += len(data); size > maxHistoryBytes {
			return false
		}
		b.fields[s.Object] = fields
		b.learnObject(fields)
	}
	return true
}

// masked returns a state that has been learned.
func (b *builder) masked(o object.Object) map[string]any {
	if b.copies[o] == nil {
		fields := b.fields[o]
		if worded := b.withContainersWords(o); worded != o {
			own := object.Fields(worded)
			own["apiVersion"], own["kind"], fields = fields["apiVersion"], fields["kind"], own
		}
		b.copies[o] = b.object(fields)
	}
	return b.copies[o]
}

func indented(value any) string {
	var text strings.Builder
	out := json.NewEncoder(&text)
	out.SetEscapeHTML(false)
	out.SetIndent("", "  ")
	_ = out.Encode(value) // it came from JSON
	return text.String()
}
