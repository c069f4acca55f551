package expression

import (
	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
)

// emptyFunction is withoutEmpty(value), which drops at any depth the fields that Go's omitempty would. A controller's
// copy of a spec lacks them.
func emptyFunction() cel.EnvOption {
	return cel.Function("withoutEmpty", cel.Overload(
		"withoutEmpty_of", []*cel.Type{cel.DynType}, cel.DynType, cel.UnaryBinding(withoutEmpty),
	))
}

func withoutEmpty(value ref.Val) ref.Val {
	switch value := value.(type) {
	case traits.Mapper:
		fields := map[ref.Val]ref.Val{}
		for keys := value.Iterator(); keys.HasNext() == types.True; {
			key := keys.Next()
			field := withoutEmpty(value.Get(key))
			if zero, can := field.(traits.Zeroer); !can || !zero.IsZeroValue() {
				fields[key] = field
			}
		}
		return types.NewRefValMap(types.DefaultTypeAdapter, fields)
	case traits.Lister:
		var items []ref.Val
		for each := value.Iterator(); each.HasNext() == types.True; {
			items = append(items, withoutEmpty(each.Next()))
		}
		return types.NewRefValList(types.DefaultTypeAdapter, items)
	}
	return value
}
