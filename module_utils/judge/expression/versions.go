package expression

import (
	"fmt"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"k8s.io/apimachinery/pkg/util/version"
)

// versionFunction is compareVersions(a, b), which gives -1, 0 or 1. As text, 1.9 would come after 1.10.
func versionFunction() cel.EnvOption {
	return cel.Function("compareVersions", cel.Overload(
		"compareVersions_of", []*cel.Type{cel.StringType, cel.StringType}, cel.IntType, cel.BinaryBinding(compareVersions),
	))
}

func compareVersions(left, right ref.Val) ref.Val {
	a, errA := version.Parse(fmt.Sprint(left.Value()))
	b, errB := version.Parse(fmt.Sprint(right.Value()))
	switch {
	case errA != nil || errB != nil:
		// The parser's error quotes the text, which may be from a Secret.
		return types.NewErr("compareVersions needs two versions, such as 1.2 or v1.2.3")
	case a.LessThan(b):
		return types.IntNegOne
	case b.LessThan(a):
		return types.IntOne
	}
	return types.IntZero
}
