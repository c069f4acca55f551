package command

import (
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"

	"settled.k8s/module_utils/ansible"
	"settled.k8s/module_utils/report"
	"settled.k8s/modules/helmrelease"
	"settled.k8s/modules/rollout"
)

// answer is any result: that of helm_release_state has all the keys of the others.
type answer = helmrelease.Result

func answerOf(result any) answer {
	switch result := result.(type) {
	case helmrelease.Result:
		return result
	case rollout.Result:
		return answer{Result: result.Result}
	case rollout.Explained:
		return answer{Result: result.Result}
	case ansible.Failure:
		return answer{Result: report.Result{Answer: result.Answer}}
	}
	panic(fmt.Sprintf("a module has returned a %T", result))
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

type printer struct {
	stdout, stderr io.Writer
	json           bool
}

func (p printer) print(w io.Writer, s string) { _, _ = io.WriteString(w, s) } // there is nowhere else to say it

func (p printer) warn(warning string) { p.print(p.stderr, "Warning: "+warning+"\n") }

func (p printer) result(result any) answer {
	a := answerOf(result)
	if p.json {
		ansible.Print(p.stdout, result)
		return a
	}
	for _, warning := range a.Warnings {
		p.warn(warning)
	}
	explained, isExplained := result.(rollout.Explained)
	switch code := exitCode(a); {
	case code == exitMisuse || code == exitNoAnswer:
		p.print(p.stderr, fmt.Sprintf("settled: %s: %s\n", a.Reason, a.Msg))
	case isExplained:
		p.print(p.stdout, explanations(explained.Explanations, ""))
	default:
		p.print(p.stdout, headline(a)+diagnosis(a))
	}
	return a
}

// headline reads "degraded (CrashLoop): deployment/web ...".
func headline(a answer) string {
	word := a.State
	if a.Phase != "" {
		word = a.Phase
	}
	if a.Reason != "" {
		word += " (" + string(a.Reason) + ")"
	}
	return word + ": " + a.Msg + "\n"
}

// diagnosis has the logs and the warning events that the message had no room for.
func diagnosis(a answer) string {
	var b strings.Builder
	for _, target := range a.Targets {
		for _, f := range target.Findings {
			if f.Log != "" {
				fmt.Fprintf(
					&b, "\nLog of pod %s, container %s:\n  %s\n", f.Pod, f.Container, strings.ReplaceAll(f.Log, "\n", "\n  "),
				)
			}
		}
		title := fmt.Sprintf("\nEvents of %s/%s:\n", strings.ToLower(target.Kind), target.Name)
		for _, event := range target.Events {
			if event.Type == "Warning" {
				fmt.Fprintf(&b, "%s  %s %s (x%d): %s\n", title, event.Object, event.Reason, event.Count, event.Msg)
				title = ""
			}
		}
	}
	return b.String()
}
