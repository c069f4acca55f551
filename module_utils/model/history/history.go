// Package history is all that the goals of one wait were told, and when. Rules do no I/O and read no clock, so it is
// enough to judge them again.
package history

import (
	"time"

	"k8s.io/apimachinery/pkg/types"

	"settled.k8s/module_utils/model/object"
)

// History is the record of one wait.
type History struct {
	// Address is the server's, and Namespace that of the targets which name none.
	Address, Namespace string
	// Began is on the local clock. Once is set for a single look.
	Began  time.Time
	Lasted time.Duration
	Once   bool
	Rounds []Round
	// Causes has what was read after the verdict, to explain it.
	Causes Round
	// Logs has the end of each log that was read.
	Logs map[Container]string
	// Cut is set if there was too much to keep. There is then one round, with the last answers.
	Cut bool
	// Blamed are the objects that the verdicts which are not ready rest on.
	Blamed map[types.UID]bool
	// Withheld are the pods whose Secrets could not be read. What their containers have said cannot be masked.
	Withheld map[types.UID]bool
}

// Container names one of a pod.
type Container struct{ Namespace, Pod, Name string }

// Round is a moment at which goals were judged.
type Round struct {
	// At counts from when the wait began.
	At         time.Duration
	ServerTime time.Time
	TimedOut   bool
	// Answers has those that differ from the one before to the same question.
	Answers []Answer
}

// Question is one call of an object.View. Only one of its fields is set.
type Question struct {
	Query   object.Query
	Kind    object.Kind
	Request object.ProxyRequest
}

// Ask returns a query as a question, without what only says how best to read it.
func Ask(q object.Query) Question {
	asked := object.Query{
		Resource: q.Resource, Name: q.Name, Selector: q.Selector, Fields: q.Fields,
		Detail: q.Detail, After: q.After, Once: q.Once, ByName: q.ByName,
	}
	if q.Namespaced {
		asked.Namespace = q.Namespace
	}
	return Question{Query: asked}
}

// Answer is a change in what a question is answered with.
type Answer struct {
	Question
	Status
	// Put are the objects that are new or changed, and Removed those that no longer match.
	Put     []object.Object
	Removed []types.NamespacedName
	// Gone has the last states of those that were deleted.
	Gone []object.Object
}

// Status is all of an answer but its objects.
type Status struct {
	State object.ReadState
	// Busy is set while the question is asked afresh, and Lost is why the answer may be old.
	Busy      bool
	Lost, Err Failure
	// APIVersion and ByName are those of an object.ReadResult.
	APIVersion string
	ByName     bool
	// Resource answers a Kind, and Response a Request.
	Resource object.Resource
	Response object.ProxyResponse
}

// Answers returns those of all the rounds, and then those for the causes.
func (h *History) Answers() (all []Answer) {
	for _, round := range h.Rounds {
		all = append(all, round.Answers...)
	}
	return append(all, h.Causes.Answers...)
}

// NameOf identifies an object among those of one answer.
func NameOf(o object.Object) types.NamespacedName {
	return types.NamespacedName{Namespace: o.GetNamespace(), Name: o.GetName()}
}
