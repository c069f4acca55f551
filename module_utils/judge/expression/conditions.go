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

	"settled.k8s/module_utils/model/status"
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
		return factory.NewCall(name, factory.NewIdent("self"), factory.NewIdent("self"), args[0]), nil
	}
	ofPart := func(factory cel.MacroExprFactory, _ ast.Expr, args []ast.Expr) (ast.Expr, *cel.Error) {
		return factory.NewCall(name, factory.NewIdent("self"), args[0], args[1]), nil
	}
	binding := cel.FunctionBinding(func(args ...ref.Val) ref.Val {
		whole, _ := args[0].Value().(map[string]any)
		fields, _ := args[1].Value().(map[string]any)
		if fields["metadata"] == nil || fields["conditions"] != nil {
			// A part's conditions are stale by the generation of the whole object.
			fields = map[string]any{"metadata": whole["metadata"], "status": fields}
		}
		condition := status.Of(&unstructured.Unstructured{Object: fields}).Condition(fmt.Sprint(args[2].Value()))
		return types.DefaultTypeAdapter.NativeToValue(read(condition))
	})
	return []cel.EnvOption{
		cel.Macros(cel.GlobalMacro(name, 1, ofSelf), cel.GlobalMacro(name, 2, ofPart)),
		cel.Function(name, cel.Overload(name+"_of", []*cel.Type{cel.DynType, cel.DynType, cel.StringType}, result, binding)),
	}
}
