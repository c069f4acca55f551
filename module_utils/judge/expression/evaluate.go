package expression

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/google/cel-go/interpreter"
	"google.golang.org/protobuf/types/known/structpb"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"settled.k8s/module_utils/text/lazy"
)

// Variables are what an expression can read.
type Variables map[string]any

// Over returns the fields of an object, with self for all of it. A status that is not there yet is empty.
func Over(fields map[string]any) Variables {
	variables := Variables(maps.Clone(fields))
	if variables["status"] == nil {
		variables["status"] = map[string]any{}
	}
	variables["self"] = fields
	return variables
}

// ErrTooCostly is for an evaluation that was stopped at MaxCost.
var ErrTooCostly = fmt.Errorf("costs more to evaluate than the limit of %d steps", MaxCost)

// MissingError is for a field that an expression reads, and that the object does not have yet.
type MissingError struct {
	Field string
	// Computed is set if the expression does not spell the field out, whose name may then be one of the values.
	Computed bool
}

func (e MissingError) Error() string { return "has no " + e.Field + " yet" }

// Test evaluates an expression of CompileTest.
func (e *Expression) Test(variables Variables) (bool, error) { return evaluate[bool](e, variables) }

// Text evaluates an expression of CompileText.
func (e *Expression) Text(variables Variables) (string, error) { return evaluate[string](e, variables) }

// Value evaluates an expression of CompileValue, and returns the result as JSON would be decoded.
func (e *Expression) Value(variables Variables) (any, error) {
	value, _, err := e.program.Eval(map[string]any(variables))
	if err != nil {
		return nil, err
	}
	native, err := value.ConvertToNative(reflect.TypeFor[*structpb.Value]())
	converted, _ := native.(*structpb.Value)
	return converted.AsInterface(), err
}

var noSuchField = lazy.Regexp(`^no such (?:key|attribute\(s\)): (.*)`)

func evaluate[T any](e *Expression, variables Variables) (result T, _ error) {
	value, _, err := e.program.Eval(map[string]any(variables))
	if _, stopped := errors.AsType[interpreter.EvalCancelledError](err); stopped {
		return result, ErrTooCostly
	}
	if err != nil {
		if missing := noSuchField().FindStringSubmatch(err.Error()); missing != nil {
			return result, MissingError{e.pathTo(missing[1], variables), !strings.Contains(e.source, missing[1])}
		}
		return result, err
	}
	result, is := value.Value().(T)
	if !is {
		return result, fmt.Errorf("gives a value of the type %s, not %T", value.Type().TypeName(), result)
	}
	return result, nil
}

// pathTo returns the whole path of a key that is missing, where the expression spells one out.
func (e *Expression) pathTo(key string, variables Variables) string {
	for _, path := range e.paths {
		if _, found := variables.at(path); !found && slices.Contains(strings.Split(path, "."), key) {
			return path
		}
	}
	return key
}

func (v Variables) at(path string) (any, bool) {
	value, found, _ := unstructured.NestedFieldNoCopy(v, strings.Split(path, ".")...)
	return value, found
}

// Values reads `status.phase is "Pending"`, for each single value that the expression names.
func (e *Expression) Values(variables Variables) (values []string) {
	for _, path := range e.paths {
		value, _ := variables.at(path)
		switch value := value.(type) {
		case string:
			values = append(values, fmt.Sprintf("%s is %q", path, value))
		case bool, int64, float64:
			values = append(values, fmt.Sprintf("%s is %v", path, value))
		}
	}
	return values
}

// Reads reports whether the text is one of those values.
func (e *Expression) Reads(variables Variables, text string) bool {
	return slices.ContainsFunc(e.paths, func(path string) bool {
		value, _ := variables.at(path)
		return value == text
	})
}
