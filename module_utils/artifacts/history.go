package artifacts

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	kubejson "k8s.io/apimachinery/pkg/util/json"

	"settled.k8s/module_utils/model/history"
	"settled.k8s/module_utils/model/object"
)

// encodeHistory returns the text of history.jsonl, or false if that would pass its limit.
func (b *builder) encodeHistory() (string, bool) {
	var text strings.Builder
	out := json.NewEncoder(&text)
	out.SetEscapeHTML(false)
	ids, byContent := map[object.Object]int{}, map[string]int{}
	number := func(objects []object.Object) (numbers []int) {
		for _, o := range objects {
			if ids[o] == 0 {
				data, _ := json.Marshal(b.masked(o)) // it came from JSON
				if byContent[string(data)] == 0 {
					byContent[string(data)] = len(byContent) + 1
					_, partial := o.(*metav1.PartialObjectMetadata)
					_ = out.Encode(line{ID: len(byContent), Object: data, OnlyMetadata: partial})
				}
				ids[o] = byContent[string(data)]
			}
			numbers = append(numbers, ids[o])
		}
		return numbers
	}
	for i, round := range append(slices.Clip(b.History.Rounds), b.History.Causes) {
		stored := line{
			Nanoseconds: round.At, ServerTime: round.ServerTime.UTC(), TimedOut: round.TimedOut,
			Causes: i == len(b.History.Rounds),
		}
		for _, a := range round.Answers {
			each := b.encodeAnswer(a)
			each.Put, each.Gone = number(a.Put), number(a.Gone)
			stored.Answers = append(stored.Answers, each)
		}
		if _ = out.Encode(stored); text.Len() > maxHistoryBytes {
			return "", false
		}
	}
	return text.String(), true
}

func (b *builder) encodeAnswer(a history.Answer) answer {
	q, r := a.Query, a.Request
	masked := func(f history.Failure) failure {
		return failure{b.scrub(f.Message), f.OfKind, f.Misspelt, f.GroupIsDown, f.Booting, f.Suggests}
	}
	stored := answer{
		Query: query{
			resource(q.Resource), q.Namespace, q.Name, q.Selector, q.Fields, details[q.Detail], q.After, q.Once, q.ByName,
		},
		Kind:    kind(a.Kind),
		Request: request{resource(r.Resource), r.Namespace, r.Name, r.Scheme, r.Port, b.scrub(r.Path), r.Once},
		State:   states[a.State], Busy: a.Busy, Lost: masked(a.Lost), Err: masked(a.Err),
		APIVersion: a.APIVersion, ByName: a.ByName, Resource: resource(a.Resource),
		Response: response{a.Response.Status, b.scrub(a.Response.Failure), b.scrub(a.Response.Body)},
	}
	if a.Response.Body != "" && (b.NoLogs || b.anyWithheld) {
		stored.Response.Body = leftOut
	}
	for _, name := range a.Removed {
		stored.Removed = append(stored.Removed, [2]string{name.Namespace, name.Name})
	}
	return stored
}

// decodeHistory adds the rounds of history.jsonl to h.
func decodeHistory(data []byte, h *history.History) error {
	objects, number, ended := map[int]object.Object{}, 0, false
	for text := range bytes.Lines(data) {
		if number++; len(bytes.TrimSpace(text)) == 0 {
			continue
		}
		var stored line
		err := json.Unmarshal(text, &stored)
		switch {
		case err != nil:
		case stored.ID != 0:
			var fields map[string]any
			if err = kubejson.Unmarshal(stored.Object, &fields); err == nil {
				objects[stored.ID], err = restore(fields, stored.OnlyMetadata)
			}
		case stored.Causes:
			ended = true
			h.Causes, err = stored.round(objects)
		default:
			h.Rounds = append(h.Rounds, history.Round{})
			h.Rounds[len(h.Rounds)-1], err = stored.round(objects)
		}
		if err != nil {
			return fmt.Errorf("line %d: %w", number, err)
		}
	}
	if !ended || len(h.Rounds) == 0 {
		return fmt.Errorf("it is cut short after line %d", number)
	}
	return nil
}

func (stored line) round(objects map[int]object.Object) (round history.Round, err error) {
	round = history.Round{At: stored.Nanoseconds, ServerTime: stored.ServerTime, TimedOut: stored.TimedOut}
	find := func(ids []int) (found []object.Object) {
		for _, id := range ids {
			if found = append(found, objects[id]); objects[id] == nil {
				err = fmt.Errorf("no line before it has the object %d", id)
			}
		}
		return found
	}
	for _, a := range stored.Answers {
		if !slices.Contains(states, a.State) {
			return round, fmt.Errorf("%.40q is not the state of an answer", a.State)
		}
		decoded := a.decode()
		decoded.Put, decoded.Gone = find(a.Put), find(a.Gone)
		round.Answers = append(round.Answers, decoded)
	}
	return round, err
}

func (a answer) decode() (decoded history.Answer) {
	q, r := a.Query, a.Request
	decoded.Query = object.Query{
		Resource: object.Resource(q.Resource), Namespace: q.Namespace, Name: q.Name, Selector: q.Selector, Fields: q.Fields,
		Detail: object.Detail(slices.Index(details, q.Detail)), After: q.After, Once: q.Once, ByName: q.ByName,
	}
	decoded.Kind = object.Kind(a.Kind)
	decoded.Request = object.ProxyRequest{
		Resource: object.Resource(r.Resource), Namespace: r.Namespace, Name: r.Name,
		Scheme: r.Scheme, Port: r.Port, Path: r.Path, Once: r.Once,
	}
	decoded.Status = history.Status{
		State: object.ReadState(slices.Index(states, a.State)), Busy: a.Busy, Lost: a.Lost.decode(), Err: a.Err.decode(),
		APIVersion: a.APIVersion, ByName: a.ByName,
		Resource: object.Resource(a.Resource), Response: object.ProxyResponse(a.Response),
	}
	for _, name := range a.Removed {
		decoded.Removed = append(decoded.Removed, types.NamespacedName{Namespace: name[0], Name: name[1]})
	}
	return decoded
}

func (f failure) decode() history.Failure {
	return history.Failure{OfKind: f.OfKind, NotServed: object.NotServed{
		Message: f.Message, Misspelt: f.Misspelt, GroupIsDown: f.GroupIsDown, Booting: f.Booting, Suggests: f.Suggests,
	}}
}
