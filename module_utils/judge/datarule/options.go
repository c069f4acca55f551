package datarule

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"settled.k8s/module_utils/judge/expression"
	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/status"
	"settled.k8s/module_utils/model/verdict"
	"settled.k8s/module_utils/text/phrase"
)

// ReadyWhen compiles the option ready_when.
func ReadyWhen(source string) (rule.Func, error) {
	test, err := expression.CompileTest(source)
	return func(c *rule.Context, o object.Object) verdict.Verdict {
		v := c.Base
		v.JudgedBy = verdict.ByUser
		if status.Of(o).Behind() {
			return v.Progress(verdict.Unobserved)
		}
		variables := expression.Over(object.Fields(o))
		holds, err := ask(c, &v, "ready_when", test, variables)
		switch {
		case err != nil:
			return undecided(c, v, "ready_when", err)
		case holds:
			return v.Pass("meets ready_when")
		}
		v.Hints.Starting = true
		return v.Wait(reason.ConditionNotMet, "does not meet ready_when").Because(because(c, test, o, variables))
	}, err
}

// FailWhen compiles the option fail_when. Its verdict is Ready if it has no objection.
func FailWhen(source string) (rule.Func, error) {
	test, err := expression.CompileTest(source)
	return func(c *rule.Context, o object.Object) verdict.Verdict {
		v := c.Base
		v.JudgedBy = verdict.ByUser
		fields, behind := currentFields(o)
		if fields == nil {
			return v.Progress(verdict.Unobserved)
		}
		variables := expression.Over(fields)
		holds, err := ask(c, &v, "fail_when", test, variables)
		_, missing := errors.AsType[expression.MissingError](err)
		switch {
		case err != nil && !missing:
			return undecided(c, v, "fail_when", err)
		case holds:
			return v.Fail(reason.ConditionFailed, "meets fail_when").Because(because(c, test, o, variables))
		case behind:
			return v.Progress(verdict.Unobserved)
		}
		return v.Pass("does not meet fail_when")
	}, err
}

func because(c *rule.Context, test *expression.Expression, o object.Object, variables expression.Variables) string {
	values, said := valuesOf(c, test, variables), tellingStatus(o)
	if values != "" && test.Reads(variables, said) {
		said = "" // it is a phase, and among the values
	}
	return phrase.Join("; ", values, said)
}

// UserRules compiles the option rules. Of two for one kind, the later counts.
func UserRules(specs []Spec) (map[schema.GroupKind]rule.UserRule, error) {
	rules := map[schema.GroupKind]rule.UserRule{}
	for i, spec := range specs {
		judge, err := spec.Compile(verdict.ByUser)
		links, linksErr := spec.CompileLinks()
		if err := cmp.Or(err, linksErr); err != nil {
			return nil, fmt.Errorf("rule %d: %w", i+1, err)
		}
		for _, kind := range spec.Kinds {
			kind.Kind = strings.ToLower(kind.Kind)
			rules[kind] = rule.UserRule{Judge: judge, Links: links, OwnsNothing: spec.OwnsNothing, Position: i + 1}
		}
	}
	return rules, nil
}
