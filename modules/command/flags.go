package command

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"settled.k8s/module_utils/ansible"
	"settled.k8s/module_utils/text/lazy"
	"settled.k8s/module_utils/text/phrase"
	"settled.k8s/module_utils/text/redact"
)

// kubectlNames has kubectl's flags for the options that it names otherwise. Both names work.
var kubectlNames = map[string]string{
	"host": "server", "api_key": "token", "ca_cert": "certificate-authority", "client_cert": "client-certificate",
	"impersonate_user": "as", "impersonate_groups": "as-group", "label_selectors": "selector", "src": "filename",
	"field_selectors": "field-selector",
}

var shorthands = map[string]string{
	"namespace":       "n",
	"host":            "s",
	"label_selectors": "l",
	"all_namespaces":  "A",
	"src":             "f",
}

// flags gathers what is given into a module's arguments, which the module then checks as it would Ansible's.
type flags struct {
	*pflag.FlagSet
	arguments      map[string]any
	output         string
	follow, dryRun bool
	insecure       bool
}

func dashed(name string) string { return strings.ReplaceAll(name, "_", "-") }

func newFlags(options []ansible.Option) *flags {
	f := &flags{FlagSet: pflag.NewFlagSet("settled", pflag.ContinueOnError), arguments: map[string]any{}}
	f.SortFlags, f.Usage = false, func() {}
	f.SetOutput(io.Discard)
	aliases := map[string]string{}
	for _, option := range options {
		name, usage := dashed(option.Name), strings.ReplaceAll(option.Doc, "`", "")
		for _, alias := range option.Aliases {
			aliases[dashed(alias)] = name
		}
		if theirs := kubectlNames[option.Name]; theirs != "" {
			aliases[theirs], usage = name, fmt.Sprintf("%s Also --%s.", usage, theirs)
		}
		flag := f.VarPF(value{option, f.arguments}, name, shorthands[option.Name], usage)
		if option.Type == ansible.Bool {
			flag.NoOptDefVal = "true"
		}
	}
	f.BoolVar(&f.insecure, "insecure-skip-tls-verify", false, "The same as --validate-certs=false.")
	f.StringVarP(&f.output, "output", "o", "text", "text, or json for the module's result.")
	f.BoolVar(&f.follow, "follow", false, "Never exit on a verdict; print a line at each change of phase.")
	f.BoolVar(&f.dryRun, "dry-run", false, "Say what a repair would do, and write nothing.")
	f.SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		name = dashed(name)
		return pflag.NormalizedName(cmp.Or(aliases[name], name))
	})
	return f
}

func (f *flags) parse(args []string) error {
	err := f.Parse(args)
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		word := "-" + cmp.Or(unknown.GetSpecifiedShortnames(), "-"+unknown.GetSpecifiedName())
		var names []string
		f.VisitAll(func(flag *pflag.Flag) { names = append(names, "--"+flag.Name) })
		return fmt.Errorf("unknown flag %s%s", redact.Quote(withoutValue(word)), phrase.Suggest(word, names))
	}
	// pflag quotes the argument in these two. A PEM text starts with dashes, and so is taken for a flag.
	if syntax, ok := errors.AsType[*pflag.InvalidSyntaxError](err); ok {
		return fmt.Errorf("bad flag syntax: %s", redact.Quote(syntax.GetSpecifiedFlag()))
	}
	if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		return fmt.Errorf("--%s: expected true or false, got %s", invalid.GetFlag().Name, redact.Quote(invalid.GetValue()))
	}
	if err != nil {
		return err
	}
	if f.output != "text" && f.output != "json" {
		return fmt.Errorf("--output: expected text or json, got %s", redact.Quote(f.output))
	}
	if f.insecure {
		f.arguments["validate_certs"] = false
	}
	for _, word := range f.Args() {
		if _, err := strconv.ParseBool(word); err == nil && len(word) > 1 {
			return fmt.Errorf("%q stands alone; a switch takes its value after =, as in --wait=false", word)
		}
	}
	return nil
}

// withoutValue cuts --flag=value down to the flag, which may be --token.
func withoutValue(word string) string {
	if name, _, _ := strings.Cut(word, "="); strings.HasPrefix(word, "-") {
		return name
	}
	return word
}

// value is one option as a flag. Lists grow with each use. A dict is key=value pairs, or YAML in braces.
type value struct {
	option    ansible.Option
	arguments map[string]any
}

func (v value) String() string {
	if v.option.Default == nil {
		return ""
	}
	return fmt.Sprint(v.option.Default)
}

func (v value) IsBoolFlag() bool { return v.option.Type == ansible.Bool }

func (v value) Type() string {
	return map[ansible.Type]string{
		ansible.String: "string", ansible.Raw: "string", ansible.Path: "path", ansible.Bool: "bool",
		ansible.Int: "int", ansible.Duration: "duration", ansible.List: "list", ansible.Dict: "key=value",
	}[v.option.Type]
}

func (v value) Set(word string) error {
	name := v.option.Name
	switch list, _ := v.arguments[name].([]any); {
	case v.option.OneOrMore:
		v.arguments[name] = addToLast(list, dict(word))
	case v.option.Type == ansible.Dict:
		next, isDict := dict(word).(map[string]any)
		if earlier, _ := v.arguments[name].(map[string]any); isDict && earlier != nil {
			maps.Copy(earlier, next)
		} else {
			v.arguments[name] = dict(word)
		}
	case v.option.Type != ansible.List:
		v.arguments[name] = word
	case v.option.Options != nil && (isPairs(word) || strings.HasPrefix(word, "{")):
		v.arguments[name] = append(list, dict(word))
	case v.option.Whole, redact.IsContent(word):
		v.arguments[name] = append(list, word)
	default:
		appendAll(v.arguments, name, strings.Split(word, ","))
	}
	return nil
}

// addToLast adds pairs to the last dict of a list, unless it has one of their keys: then they begin the next.
func addToLast(list []any, next any) []any {
	pairs, isDict := next.(map[string]any)
	if several, isList := ansible.Structured(next).([]any); isList {
		return append(list, several...)
	}
	if len(list) == 0 || !isDict {
		return append(list, next)
	}
	last, _ := list[len(list)-1].(map[string]any)
	for key := range pairs {
		if _, has := last[key]; has || last == nil {
			return append(list, next)
		}
	}
	maps.Copy(last, pairs)
	return list
}

// A comma ends a pair only if a key follows, so that a value may hold one.
var nextPair = lazy.Regexp(`,([\w.-]+=)`)

// isPairs tells key=value from base64 and PEM, which have the sign too.
func isPairs(word string) bool {
	key, _, found := strings.Cut(word, "=")
	return found && !redact.IsContent(key)
}

// dict reads key=value pairs, in which a dotted key nests, or YAML. What is neither stays text, for the
// module to refuse.
func dict(word string) any {
	if strings.HasPrefix(word, "{") || !isPairs(word) {
		return ansible.Structured(word)
	}
	pairs := map[string]any{}
	for pair := range strings.SplitSeq(nextPair().ReplaceAllString(word, "\x00$1"), "\x00") {
		key, item, _ := strings.Cut(pair, "=")
		into, path := pairs, strings.Split(key, ".")
		for _, step := range path[:len(path)-1] {
			inner, exists := into[step].(map[string]any)
			if !exists {
				inner = map[string]any{}
			}
			into[step], into = inner, inner
		}
		into[path[len(path)-1]] = item
	}
	return pairs
}
