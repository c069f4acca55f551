// Command settled is both Ansible modules of settled.k8s, and the same as a command.
//
// It runs a module if its first argument, its own file name or the arguments file names one:
//
//	settled rollout_status ARGS.json
//	rollout_status ARGS.json
//	settled ARGS.json
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-logr/logr"
	"k8s.io/klog/v2"

	"settled.k8s/module_utils/ansible"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/text/redact"
	"settled.k8s/modules/catalog"
	_ "settled.k8s/modules/collector"
	"settled.k8s/modules/command"
	"settled.k8s/modules/helmrelease"
	"settled.k8s/modules/rolehelper"
)

func main() {
	// Libraries log what the result says better, and their words may hold secrets.
	klog.SetLogger(logr.Discard())
	log.SetOutput(io.Discard)
	if len(os.Args) == 2 {
		if helper := rolehelper.Named(os.Args[1]); helper != nil {
			os.Exit(helper.Run(os.Stdin, os.Stdout))
		}
	}
	ctx, args := ansible.WhileWanted(), os.Args[1:]
	module := moduleNamed(strings.TrimPrefix(filepath.Base(os.Args[0]), "AnsiballZ_"))
	if len(args) > 0 {
		if named := moduleNamed(args[0]); named != nil {
			module, args = named, args[1:]
		}
	}
	askedAbout := len(args) == 1 && (args[0] == "--help" || args[0] == "--version")
	if askedAbout || (module == nil && command.Takes(args)) {
		os.Exit(command.Run(ctx, args, os.Stdout, os.Stderr))
	}
	if ansible.Print(os.Stdout, runModule(ctx, module, args)) {
		os.Exit(1)
	}
}

func moduleNamed(name string) *ansible.Module {
	if name == helmrelease.UpgradeName {
		return new(helmrelease.UpgradeModule())
	}
	for _, module := range catalog.Modules() {
		if name == module.Name || strings.HasSuffix(name, "."+module.Name) {
			return &module
		}
	}
	return nil
}

func runModule(ctx context.Context, module *ansible.Module, args []string) any {
	secrets := &redact.Secrets{}
	if len(args) != 1 {
		const message = "a module takes one argument, the path of a JSON file of its options; see --help for the command"
		return ansible.Fail(reason.InvalidArguments.Errorf(message), secrets)
	}
	invocation, err := ansible.ReadInvocation(ctx, args[0])
	if err != nil {
		return ansible.Fail(err, secrets)
	}
	if module == nil {
		module = moduleNamed(invocation.Module)
	}
	if module == nil {
		return ansible.Fail(
			reason.InvalidArguments.Errorf("no module is named: run this as rollout_status or helm_release_state"), secrets,
		)
	}
	call := ansible.Call{
		CheckMode: invocation.CheckMode, Diff: invocation.Diff, NoLog: invocation.NoLog, Secrets: secrets,
		Progress: progress(), Remote: invocation.Remote, Tentative: invocation.Tentative, Started: invocation.Started,
	}
	return module.Execute(ctx, invocation.Arguments, call)
}

// progress returns a writer of lines to where the action plugin is listening, or nil.
func progress() func(string) {
	out := os.Stderr
	switch path := os.Getenv("SETTLED_PROGRESS_FILE"); path {
	case "":
		return nil
	case "-":
	default:
		var err error
		out, err = os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
		if err != nil {
			return nil // progress is no reason to fail
		}
	}
	return func(line string) { _, _ = fmt.Fprintln(out, "settled: "+line) }
}
