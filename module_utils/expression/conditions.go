package expression

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"settled.k8s/module_utils/status"
)

// conditionLibrary has the functions that read conditions. isTrue('Ready') reads the object's own,
// and isTrue(listener, 'Accepted') those of any map that has some.
type conditionLibrary struct{}

func (conditionLibrary) ProgramOptions() []cel.ProgramOption { return nil }

func (conditionLibrary) CompileOptions() []cel.EnvOption {
	return slices.Concat(
		conditionFunction("isTrue", cel.BoolType, func(c *status.Condition) any { return c.Is("True") }),
		conditionFunction("isFalse", cel.BoolType, func(c *status.Condition) any { return c.Is("False") }),
		conditionFunction("hasCondition", cel.BoolType, func(c *status.Condition) any { return c != nil }),
		conditionFunction("isStale", cel.BoolType, func(c *status.Condition) any { return c != nil && c.Stale }),
		conditionFunction("describe", cel.StringType, func(c *status.Condition) any {
			if c == nil {
				return ""
			}
			return c.String()
		}),
		conditionFunction("condition", cel.MapType(cel.StringType, cel.StringType), func(c *status.Condition) any {
			c = cmp.Or(c, &status.Condition{})
			return map[string]string{"type": c.Type, "status": c.Status, "reason": c.Reason, "message": c.Message}
		}),
	)
}

func conditionFunction(name string, result *cel.Type, read func(*status.Condition) any) []cel.EnvOption {
	ofSelf := func(factory cel.MacroExprFactory, _ ast.Expr, args []ast.Expr) (ast.Expr, *cel.Error) {
		return factory.NewCall(name, factory.NewIdent("self"), args[0]), nil
	}
	binding := cel.BinaryBinding(func(holder, conditionType ref.Val) ref.Val {
		fields, _ := holder.Value().(map[string]any)
		if fields["metadata"] == nil {
			fields = map[string]any{"status": fields}
		}
		condition := status.Of(&unstructured.Unstructured{Object: fields}).Condition(fmt.Sprint(conditionType.Value()))
		return types.DefaultTypeAdapter.NativeToValue(read(condition))
	})
	return []cel.EnvOption{
		cel.Macros(cel.GlobalMacro(name, 1, ofSelf)),
		cel.Function(name, cel.Overload(name+"_of", []*cel.Type{cel.DynType, cel.StringType}, result, binding)),
	}
}
