// Package expression compiles CEL, and evaluates it over one object, whose top-level fields are the variables.
package expression

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/ext"
	"github.com/google/cel-go/interpreter"

	"settled.k8s/module_utils/text/phrase"
)

const (
	// MaxLength is the longest expression, in bytes.
	MaxLength = 20_000
	// MaxCost bounds one evaluation, in CEL's units: about one for each value visited. It is Kubernetes' own limit.
	MaxCost = 1_000_000
)

// The options are those of Flux's health checks (fluxcd/pkg runtime/cel), and a few more.
var environment = sync.OnceValues(func() (*cel.Env, error) {
	return cel.NewEnv(
		cel.OptionalTypes(), cel.CrossTypeNumericComparisons(true), cel.DefaultUTCTimeZone(true),
		ext.Strings(), ext.Sets(), ext.Encoders(), ext.Lists(), ext.Bindings(), cel.Lib(conditionLibrary{}),
		versionFunction(), emptyFunction(),
	)
})

// CEL's own names for types, which cannot be variables.
var typeNames = []string{
	"bool", "bytes", "double", "int", "list", "map", "null_type", "optional_type", "string", "type", "uint", "google",
}

// Expression is a compiled one.
type Expression struct {
	program cel.Program
	source  string
	// paths are the fields that it reads, such as status.phase.
	paths []string
}

// CompileTest compiles an expression that gives true or false.
func CompileTest(source string) (*Expression, error) { return compile(source, cel.BoolType) }

// CompileText compiles an expression that gives a string.
func CompileText(source string) (*Expression, error) { return compile(source, cel.StringType) }

// CompileValue compiles an expression that gives any value.
func CompileValue(source string) (*Expression, error) { return compile(source, cel.DynType) }

func compile(source string, want *cel.Type) (*Expression, error) {
	if len(source) > MaxLength {
		return nil, fmt.Errorf("is longer than the limit of %d bytes", MaxLength)
	}
	env, err := environment()
	if err != nil {
		return nil, err
	}
	parsed, issues := env.Parse(source)
	if issues.Err() != nil {
		return nil, located(issues)
	}
	variables, err := variablesOf(parsed)
	if err == nil {
		env, err = env.Extend(variables...)
	}
	if err != nil {
		return nil, err
	}
	paths := pathsOf(parsed)
	checked, issues := env.Check(parsed)
	if issues.Err() != nil {
		return nil, located(issues)
	}
	if got := checked.OutputType(); want != cel.DynType && !got.IsAssignableType(want) {
		return nil, fmt.Errorf("gives a value of the type %s, not %s", got, want)
	}
	program, err := env.Program(checked, cel.CostLimit(MaxCost), cel.OptimizeRegex(interpreter.MatchesRegexOptimization))
	if err != nil {
		return nil, err
	}
	return &Expression{program, source, paths}, nil
}

// Patterns returns the regular expressions that are compiled with an expression.
func Patterns(source string) (patterns []string) {
	if !strings.Contains(source, "matches") {
		return nil
	}
	env, err := environment()
	if err != nil {
		return nil
	}
	parsed, issues := env.Parse(source)
	if issues.Err() != nil {
		return nil
	}
	for _, call := range ast.MatchDescendants(ast.NavigateAST(parsed.NativeRep()), ast.FunctionMatcher("matches")) {
		if arguments := call.AsCall().Args(); len(arguments) > 0 && arguments[len(arguments)-1].Kind() == ast.LiteralKind {
			patterns = append(patterns, fmt.Sprint(arguments[len(arguments)-1].AsLiteral()))
		}
	}
	return patterns
}

func located(issues *cel.Issues) error {
	first := issues.Errors()[0]
	message := strings.TrimSuffix(first.Message, " (in container '')")
	return fmt.Errorf("line %d, column %d: %s", first.Location.Line(), max(first.Location.Column(), 0)+1, message)
}

func identifiers(parsed *cel.Ast) []ast.NavigableExpr {
	return ast.MatchDescendants(ast.NavigateAST(parsed.NativeRep()), ast.KindMatcher(ast.IdentKind))
}

// variablesOf declares each name as a field of any type, since objects differ in their top-level fields.
// It refuses a name that is surely a slip, which would otherwise be waited for until the timeout.
func variablesOf(parsed *cel.Ast) (variables []cel.EnvOption, _ error) {
	declared := slices.Clone(typeNames)
	for _, identifier := range identifiers(parsed) {
		name := identifier.AsIdent()
		if slices.Contains(declared, name) || isBound(identifier) {
			continue
		}
		if hint := slip(name); hint != "" {
			at := parsed.NativeRep().SourceInfo().GetStartLocation(identifier.ID())
			return nil, fmt.Errorf("line %d, column %d: no object has a field %s; %s", at.Line(), at.Column()+1, name, hint)
		}
		declared, variables = append(declared, name), append(variables, cel.Variable(name, cel.DynType))
	}
	return variables, nil
}

// isBound reports whether the name is a macro's own, as c is in conditions.exists(c, ...).
func isBound(identifier ast.NavigableExpr) bool {
	name := identifier.AsIdent()
	for above, has := identifier.Parent(); has; above, has = above.Parent() {
		if above.Kind() != ast.ComprehensionKind {
			continue
		}
		if loop := above.AsComprehension(); loop.IterVar() == name || loop.AccuVar() == name {
			return true
		}
	}
	return false
}

func slip(name string) string {
	switch {
	case name == "True" || name == "False":
		return fmt.Sprintf("write %s, or '%s' for the status of a condition", strings.ToLower(name), name)
	case unicode.IsUpper(rune(name[0])):
		return fmt.Sprintf("write '%s' if it is text", name)
	case name == "object":
		return "its fields are the variables, and self is all of it"
	}
	for _, usual := range []string{"status", "metadata"} {
		if hint := phrase.Suggest(name, []string{usual}); hint != "" && name != usual && name != "state" && name != "stats" {
			return strings.TrimPrefix(hint, "; ")
		}
	}
	return ""
}

func pathsOf(parsed *cel.Ast) (paths []string) {
	for _, node := range identifiers(parsed) {
		if isBound(node) {
			continue
		}
		path := node.AsIdent()
		for above, has := node.Parent(); has; above, has = above.Parent() {
			field := selected(above)
			if field == "" {
				break
			}
			path += "." + field
		}
		if !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	}
	return paths
}

// selected is the field that a.field or a.?field selects, or "".
func selected(e ast.Expr) string {
	switch {
	case e.Kind() == ast.SelectKind:
		return e.AsSelect().FieldName()
	case e.Kind() == ast.CallKind && e.AsCall().FunctionName() == "_?._":
		return fmt.Sprint(e.AsCall().Args()[1].AsLiteral())
	}
	return ""
}
