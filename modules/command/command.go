// Package command runs the modules from a shell, with their options as flags.
package command

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"settled.k8s/module_utils/ansible"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/text/phrase"
	"settled.k8s/module_utils/text/redact"
	"settled.k8s/modules/catalog"
	"settled.k8s/modules/helmrelease"
	"settled.k8s/modules/options"
	"settled.k8s/modules/rollout"
)

// The exit codes.
const (
	exitReady = iota
	exitFailed
	exitMisuse
	exitNotYet
	exitNoAnswer
	exitInterrupted = 130
)

const overview = `settled says whether a rollout has finished, and if not, why.

Usage:
  settled rollout KIND/NAME... [flags]    wait for workloads and other objects
  settled helm RELEASE... [flags]         read, wait on or repair Helm releases
  settled explain KIND/NAME... [flags]    say which rule judges an object, and on what evidence
  settled COMMAND --help                  list a command's flags
  settled --version
`

const exitCodes = `
Exit codes: 0 ready, 1 failed, 2 misuse, 3 timed out (or not ready, with --wait=false),
4 no answer (credentials, rights, or an unreachable server with --wait=false), 130 interrupted.
`

// subcommand is a module, and how its operands become options.
type subcommand struct {
	module   func() ansible.Module
	operands string
	place    func(words []string, arguments map[string]any)
}

var subcommands = map[string]subcommand{
	"rollout": {rollout.Module, "[KIND/NAME... | KIND NAME... | KIND [-l SELECTOR] | -f FILE]", placeTargets},
	"explain": {rollout.Explain, "[KIND/NAME... | KIND NAME... | KIND [-l SELECTOR]] [-f SAVED]", placeTargets},
	"helm": {
		helmrelease.Module, "RELEASE...",
		func(words []string, arguments map[string]any) { placeNames(words, arguments, "releases") },
	},
}

// placeTargets takes the forms of kubectl rollout status, the word "status" included.
func placeTargets(words []string, arguments map[string]any) {
	if len(words) > 0 && words[0] == "status" {
		words = words[1:]
	}
	// One word is a kind, as for kubectl.
	if len(words) > 0 && words[0] != "" && !strings.Contains(words[0], "/") && arguments["kind"] == nil {
		arguments["kind"], words = words[0], words[1:]
	}
	placeNames(words, arguments, "targets")
}

// placeNames makes one word the name, and several the entries of the list option.
func placeNames(words []string, arguments map[string]any, list string) {
	if len(words) == 1 && arguments["name"] == nil && arguments[list] == nil {
		arguments["name"], words = words[0], nil
	}
	appendAll(arguments, list, words)
}

func appendAll(arguments map[string]any, name string, words []string) {
	for _, word := range words {
		list, _ := arguments[name].([]any)
		arguments[name] = append(list, word)
	}
}

// Takes reports whether args are for the command, as opposed to the path of a module's arguments file.
func Takes(args []string) bool {
	if len(args) != 1 {
		return true
	}
	_, isSubcommand := subcommands[args[0]]
	_, err := os.Stat(args[0])
	return isSubcommand || (args[0] != "-" && err != nil && !strings.ContainsAny(args[0], "/."))
}

// subcommandIndex finds the first word that names a subcommand and is no flag's value, or returns -1.
// Like kubectl, the command takes flags before it too.
func subcommandIndex(args []string) int {
	for at, word := range args {
		sub, isSubcommand := subcommands[word]
		if !isSubcommand {
			continue
		}
		before := newFlags(append(sub.module().Options, options.CommandConnection()...))
		if _, lacksValue := errors.AsType[*pflag.ValueRequiredError](before.Parse(args[:at])); !lacksValue {
			return at
		}
	}
	return -1
}

// Run runs the command and returns its exit code.
func Run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	say := func(w io.Writer, code int, format string, args ...any) int {
		_, _ = fmt.Fprintf(w, format, args...) // there is nowhere else to say it
		return code
	}
	at := subcommandIndex(args)
	switch {
	case len(args) == 0:
		return say(stderr, exitMisuse, "%s", overview)
	case args[0] == "--version" || args[0] == "version":
		return say(stdout, exitReady, "settled %s\n", catalog.Version)
	case at < 0 && slices.Contains([]string{"-h", "--help", "help"}, args[0]):
		return say(stdout, exitReady, "%s%s", overview, exitCodes)
	case at < 0:
		return say(stderr, exitMisuse, "settled: unknown command %s%s\n\n%s",
			redact.Quote(withoutValue(args[0])), phrase.Suggest(args[0], slices.Sorted(maps.Keys(subcommands))), overview)
	}
	name := args[at]
	sub := subcommands[name]
	module := sub.module()
	module.Options = append(module.Options, options.CommandConnection()...)
	flags := newFlags(module.Options)
	flags.Lookup("follow").Hidden, flags.Lookup("dry-run").Hidden = name == "explain", name == "explain"
	err := flags.parse(slices.Delete(slices.Clone(args), at, at+1))
	if errors.Is(err, pflag.ErrHelp) || args[0] == "help" {
		return say(
			stdout, exitReady, "%s.\n\nUsage:\n  settled %s %s [flags]\n\nFlags:\n%s%s", module.Summary, name, sub.operands,
			flags.FlagUsagesWrapped(110), exitCodes,
		)
	}
	if err != nil {
		return say(stderr, exitMisuse, "settled: %s\nSee settled %s --help.\n", redact.Clean(err.Error()), name)
	}
	sub.place(flags.Args(), flags.arguments)
	out := printer{stdout: stdout, stderr: stderr, json: flags.output == "json", logs: flags.Changed("log-lines")}
	call := ansible.Call{Command: true, CheckMode: flags.dryRun, Secrets: &redact.Secrets{}}
	if folder := folderIn(flags.arguments); folder != "" && name == "explain" {
		return exitCode(out.result(explainFolder(ctx, folder, flags.arguments, call)))
	}
	if flags.follow && name != "explain" {
		return follow(ctx, module, flags.arguments, call, out)
	}
	if isTerminal(stderr) || flags.Changed("progress") {
		call.Progress = func(line string) { say(stderr, 0, "%s\n", line) }
	}
	return exitCode(out.result(module.Execute(ctx, flags.arguments, call)))
}

func exitCode(a answer) int {
	switch {
	case a.Reason == reason.Interrupted:
		return exitInterrupted
	case a.State == "ready":
		return exitReady
	case a.TimedOut:
		return exitNotYet
	case a.Reason == reason.InvalidArguments, a.Reason == reason.UnknownKind && a.State == "failed":
		return exitMisuse
	case a.Reason == reason.Unauthorized, a.Reason == reason.Forbidden,
		a.Reason == reason.Unreachable, a.Reason == reason.Internal:
		return exitNoAnswer
	case a.State == "failed":
		return exitFailed
	}
	return exitNotYet
}
