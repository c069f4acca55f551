package wait

import (
	"context"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"settled.k8s/module_utils/cluster/observe"
	"settled.k8s/module_utils/model/apis"
	"settled.k8s/module_utils/model/history"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/outcome"
	"settled.k8s/module_utils/model/verdict"
)

// A history keeps old states of objects in memory, so it has at most this many rounds, answers and objects in all.
const maxHistory = 50_000

// recorder notes what the goals are told. It keeps the mirrors' own objects, which nothing writes to.
type recorder struct {
	history.History
	size   int
	latest map[history.Question]*answered
	// round is where answers are noted.
	round *history.Round
}

// answered is the latest answer to a question.
type answered struct {
	history.Status
	items []object.Object
}

// record makes the loop keep its history.
func (l *loop) record() *recorder {
	r := &recorder{latest: map[history.Question]*answered{}}
	r.Address, r.Namespace, r.Began, r.Once = l.source.Address(), l.Namespace, l.started, l.Once
	l.look = func(reader *observe.Reader, now time.Time, judge func(object.View)) observe.Freshness {
		at := now.Sub(r.Began)
		switch {
		case reader == l.reader:
			r.round = &r.Causes
		case r.size > maxHistory:
			r.Cut, r.Rounds, r.round = true, nil, &history.Round{}
		case r.round == nil || r.round.At != at || r.round.TimedOut != l.timedOut:
			r.Rounds, r.size = append(r.Rounds, history.Round{At: at, TimedOut: l.timedOut}), r.size+1
			r.round = &r.Rounds[len(r.Rounds)-1]
		}
		freshness := reader.Look(func(object.View) { judge(recordingView{reader, r}) })
		r.round.ServerTime = reader.ServerTime()
		return freshness
	}
	return r
}

// note adds an answer to the round, if it is news.
func (r *recorder) note(q history.Question, status history.Status, seen object.ReadResult, f observe.Freshness) {
	status.State, status.APIVersion, status.ByName = seen.State, seen.APIVersion, seen.ByName
	status.Busy, status.Lost, status.Err = f.Busy, history.FailureOf(f.Lost), history.FailureOf(seen.Err)
	before, known := r.latest[q]
	if !known {
		before = &answered{}
		r.latest[q] = before
	}
	answer := history.Answer{Question: q, Status: status, Gone: slices.Clone(seen.Gone)}
	if seen.State != object.Loading && !slices.Equal(before.items, seen.Items) {
		answer.Put, answer.Removed = changes(before.items, seen.Items)
		before.items = slices.Clone(seen.Items)
	}
	changed := len(answer.Put) + len(answer.Removed) + len(answer.Gone)
	if changed > 0 || status != before.Status || !known {
		before.Status, r.round.Answers, r.size = status, append(r.round.Answers, answer), r.size+1+changed
	}
}

func changes(before, after []object.Object) (put []object.Object, removed []types.NamespacedName) {
	left := make(map[types.NamespacedName]object.Object, len(before))
	for _, o := range before {
		left[history.NameOf(o)] = o
	}
	for _, o := range after {
		if left[history.NameOf(o)] != o {
			put = append(put, o)
		}
		delete(left, history.NameOf(o))
	}
	return put, slices.Collect(maps.Keys(left))
}

// finish completes the history of a wait that has not succeeded, and reads the Secrets that its pods may repeat.
func (r *recorder) finish(ctx context.Context, l *loop, o outcome.Outcome) *history.History {
	if r.Cut {
		var last history.Round
		for q, latest := range r.latest {
			last.Answers = append(last.Answers, history.Answer{Question: q, Status: latest.Status, Put: latest.items})
		}
		r.Rounds = []history.Round{last}
	}
	r.Lasted, r.Logs, r.Blamed = o.Elapsed, map[history.Container]string{}, map[types.UID]bool{}
	var pods []*corev1.Pod // those that are blamed come first
	for _, result := range outcome.Flatten(o.Results) {
		if result.State == verdict.Ready {
			continue
		}
		for _, about := range result.Clues.Related {
			r.Blamed[about.UID] = true
		}
		for _, f := range result.Clues.Findings {
			if r.Blamed[f.Pod.UID] = true; f.Snapshot != nil {
				pods = append(pods, f.Snapshot)
			}
		}
		for id, log := range result.Logs {
			if log.Recent != "" {
				r.Logs[history.Container{Namespace: id.Pod.Namespace, Pod: id.Pod.Name, Name: id.Name}] = log.Recent
			}
		}
	}
	for _, answer := range r.Answers() {
		pods = append(pods, object.Items[*corev1.Pod](object.ReadResult{Items: slices.Concat(answer.Put, answer.Gone)})...)
	}
	r.Withheld = l.evidence.MaskPods(ctx, o.Results, pods)
	return &r.History
}

// recordingView is a reader whose answers are noted.
type recordingView struct {
	*observe.Reader
	recorder *recorder
}

func (v recordingView) Read(q object.Query) object.ReadResult { return v.noted(q, v.Reader.Read) }

func (v recordingView) Members(q object.Query) object.ReadResult { return v.noted(q, v.Reader.Members) }

func (v recordingView) noted(q object.Query, read func(object.Query) object.ReadResult) (seen object.ReadResult) {
	freshness := v.Measure(func() { seen = read(q) })
	v.recorder.note(history.Ask(q), history.Status{}, seen, freshness)
	return seen
}

func (v recordingView) Resolve(kind object.Kind) (object.Resource, object.ReadResult) {
	if _, known := apis.Known(kind); known {
		return v.Reader.Resolve(kind)
	}
	return v.Discover(kind)
}

func (v recordingView) Discover(kind object.Kind) (resource object.Resource, seen object.ReadResult) {
	freshness := v.Measure(func() { resource, seen = v.Reader.Discover(kind) })
	v.recorder.note(history.Question{Kind: kind}, history.Status{Resource: resource}, seen, freshness)
	return resource, seen
}

func (v recordingView) Proxy(request object.ProxyRequest) (response object.ProxyResponse, seen object.ReadResult) {
	freshness := v.Measure(func() { response, seen = v.Reader.Proxy(request) })
	v.recorder.note(history.Question{Request: request}, history.Status{Response: response}, seen, freshness)
	return response, seen
}
