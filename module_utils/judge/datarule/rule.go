package datarule

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"settled.k8s/module_utils/judge/expression"
	"settled.k8s/module_utils/judge/registry"
	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/status"
	"settled.k8s/module_utils/model/verdict"
	"settled.k8s/module_utils/text/phrase"
)

// compiled is a rule whose expressions are ready to run.
type compiled struct {
	expressions   map[string]*expression.Expression
	judge         verdict.Authority
	ownGeneration bool
}

type compiler func(string) (*expression.Expression, error)

func ruleExpressions() map[string]compiler {
	compilers := map[string]compiler{"message": expression.CompileText, "warning": expression.CompileText}
	for _, key := range append(tests, routine) {
		compilers[key] = expression.CompileTest
	}
	return compilers
}

// compileAll compiles those of the words that there is a compiler for.
func compileAll(words map[string]string, compilers map[string]compiler) (map[string]*expression.Expression, error) {
	all := map[string]*expression.Expression{}
	for _, key := range slices.Sorted(maps.Keys(compilers)) {
		if words[key] == "" {
			continue
		}
		e, err := compilers[key](words[key])
		if err != nil {
			return nil, fmt.Errorf("%s: %w", key, err)
		}
		all[key] = e
	}
	return all, nil
}

// Judges is false for a rule that has only links.
func (s Spec) Judges() bool { return s.expressions[current] != "" }

// HasLinks reports whether it has sources or products.
func (s Spec) HasLinks() bool { return s.links != nil }

// Compile returns the rule, or nil if it does not judge. judge says whose it is: the user's, or built in.
func (s Spec) Compile(judge verdict.Authority) (rule.Func, error) {
	expressions, err := compileAll(s.expressions, ruleExpressions())
	if err != nil || !s.Judges() {
		return nil, err
	}
	return compiled{expressions, judge, s.ownGeneration}.apply, nil
}

func (r compiled) apply(c *rule.Context, o object.Object) verdict.Verdict {
	v := c.Base
	v.JudgedBy = r.judge
	whole := object.Fields(o)
	fields, behind := currentFields(o)
	var variables expression.Variables
	for _, key := range tests {
		variables = expression.Over(whole)
		switch {
		case !behind || key == paused: // a controller that is paused may never see the change
		case r.ownGeneration:
			variables["self"] = withoutObservedGeneration(whole)
		case fields == nil || key == current:
			return v.Progress(verdict.Unobserved)
		case key == inProgress:
			continue
		default:
			variables = expression.Over(fields)
		}
		test := r.expressions[key]
		if test == nil {
			continue
		}
		holds, err := ask(c, &v, key, test, variables)
		_, missing := errors.AsType[expression.MissingError](err)
		// An error's own field is usually absent while all is well.
		if err != nil && (!missing || key == inProgress || key == current) {
			return undecided(c, v, key, err)
		}
		if holds {
			return r.conclude(c, v, key, o, variables)
		}
	}
	return r.conclude(c, v, "", o, variables)
}

// currentFields returns the object. Of a status that is behind it keeps only the conditions of the current
// generation, and if there are none it returns nil.
func currentFields(o object.Object) (fields map[string]any, behind bool) {
	s := status.Of(o)
	if !s.Behind() {
		return object.Fields(o), false
	}
	if conditions := s.CurrentConditions(); len(conditions) > 0 {
		fields = maps.Clone(object.Fields(o))
		fields["status"] = map[string]any{"conditions": conditions}
	}
	return fields, true
}

// withoutObservedGeneration returns a copy in which each condition is stale only by its own generation.
func withoutObservedGeneration(fields map[string]any) map[string]any {
	reported, _ := fields["status"].(map[string]any)
	fields, reported = maps.Clone(fields), maps.Clone(reported)
	delete(reported, "observedGeneration")
	fields["status"] = reported
	return fields
}

// conclude gives the verdict for the test that has decided, or for "" if none has.
func (r compiled) conclude(
	c *rule.Context, v verdict.Verdict, key string, o object.Object, variables expression.Variables,
) verdict.Verdict {
	variables["verdict"] = key
	if key == current {
		if warning := r.text(c, "warning", variables); warning != "" {
			v = v.Warn("%s", warning)
		}
		return v.Pass("is ready")
	}
	if test := r.expressions[routine]; test != nil {
		v.Hints.Routine, _ = test.Test(variables) // false if a field is not there
	}
	detail := cmp.Or(r.text(c, "message", variables), tellingStatus(o))
	if detail == "" && key == "" && r.judge == verdict.ByRule && status.Of(o).Empty() {
		return v.Progress("has no status yet")
	}
	if detail == "" {
		detail = valuesOf(c, r.expressions[cmp.Or(key, current)], variables)
	}
	switch key {
	case paused:
		return v.Fail(reason.Paused, "is paused").Because(detail)
	case inProgress:
		return v.Progress("is in progress").Because(detail)
	case failed:
		if r.judge == verdict.ByUser {
			return v.Fail(reason.ConditionFailed, "has failed").Because(detail)
		}
		return v.Fail(reason.OperationFailed, "has failed").Because(detail)
	case stalled:
		return v.Fail(reason.Stalled, "has stalled").Because(detail)
	case awaitingApproval:
		return c.FailAfterGrace(v.Wait(reason.AwaitingApproval, "awaits approval").Because(detail), key)
	case degraded:
		return v.Wait(reason.Degraded, "is degraded").Because(detail)
	}
	v.Hints.Starting = true
	return v.Wait(reason.NotReady, "is not ready").Because(detail)
}

// text is empty for an expression that is absent or fails: no verdict depends on one.
func (r compiled) text(c *rule.Context, key string, variables expression.Variables) string {
	if r.expressions[key] == nil || private(c) {
		return ""
	}
	text, _ := r.expressions[key].Text(variables)
	return strings.TrimSpace(text)
}

func private(c *rule.Context) bool { return registry.Of(c.Resource).Private }

func valuesOf(c *rule.Context, e *expression.Expression, variables expression.Variables) string {
	if private(c) {
		return ""
	}
	return phrase.Some(e.Values(variables), 4)
}

// ask evaluates a test, and notes the answer for a user who wants the verdict explained.
func ask(
	c *rule.Context, v *verdict.Verdict, name string, test *expression.Expression, variables expression.Variables,
) (bool, error) {
	holds, err := test.Test(variables)
	field, missing := errors.AsType[expression.MissingError](err)
	switch {
	case err == nil || !private(c):
	case missing && field.Computed:
		err = expression.MissingError{Field: "such key"}
	case !missing:
		err = cmp.Or(costError(err), errors.New("its values do not fit"))
	}
	if c.Explain {
		line := fmt.Sprintf("%s is %t", name, holds)
		if err != nil {
			line = fmt.Sprintf("%s has no answer: %s", name, err)
		} else if values := valuesOf(c, test, variables); values != "" {
			line += " (" + values + ")"
		}
		v.Clues.Basis = append(v.Clues.Basis, line)
	}
	return holds, err
}

func costError(err error) error {
	if errors.Is(err, expression.ErrTooCostly) {
		return err
	}
	return nil
}

// undecided is the verdict for a test that has no answer. It may have one once the status has changed.
func undecided(c *rule.Context, v verdict.Verdict, name string, err error) verdict.Verdict {
	if _, missing := errors.AsType[expression.MissingError](err); missing {
		return v.Progress("%s", err)
	}
	if costError(err) != nil && v.JudgedBy == verdict.ByUser {
		v.Err = reason.InvalidArguments.Errorf("%s: on %s it %w", name, c.Base.Subject, err)
	}
	return v.Wait(reason.NotReady, "cannot be judged by %s", name).Because(err)
}

// tellingStatus quotes the condition or the phase that best says why an object is not ready.
func tellingStatus(o object.Object) string {
	s := status.Of(o)
	for _, name := range []string{"Stalled", "Failed", "Failing", "Degraded", "Error"} {
		if c := s.Condition(name); c.Is("True") {
			return c.String()
		}
	}
	for _, name := range []string{"Ready", "Succeeded", "Available", "Reconciled", "Synced"} {
		if c := s.Condition(name); c != nil && !strings.EqualFold(c.Status, "True") {
			return c.String()
		}
	}
	var words []string
	for _, key := range []string{"phase", "state", "reason", "message"} {
		if word, _ := s.Fields[key].(string); word != "" {
			words = append(words, word)
		}
	}
	return strings.Join(words, ": ")
}
