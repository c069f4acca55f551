package command

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"

	"settled.k8s/module_utils/ansible"
	"settled.k8s/module_utils/explain/report"
	"settled.k8s/module_utils/text/redact"
	"settled.k8s/modules/helmrelease"
	"settled.k8s/modules/rollout"
	"settled.k8s/modules/saving"
)

// answer is any result: that of helm_release_state has all the keys of the others.
type answer = helmrelease.Result

func answerOf(result any) answer {
	switch result := result.(type) {
	case helmrelease.Result:
		return result
	case rollout.Result:
		return answer{Result: result.Result, Logs: result.Logs}
	case rollout.Explained:
		return answer{Result: result.Result}
	case saving.Explained:
		return answer{Result: result.Result}
	case saving.Result:
		a := answerOf(result.Result)
		if result.Warning != "" {
			a.Warnings = append(a.Warnings, result.Warning)
		}
		return a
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
	// logs is set if the user has asked for some lines of each.
	logs bool
}

func (p printer) print(w io.Writer, s string) { _, _ = io.WriteString(w, s) } // there is nowhere else to say it

func (p printer) warn(warning string) { p.print(p.stderr, "Warning: "+redact.Clean(warning)+"\n") }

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
	folder, isFolder := result.(saving.Explained)
	switch code := exitCode(a); {
	case isFolder:
		p.print(p.stdout, folderText(folder))
	case code == exitMisuse || code == exitNoAnswer:
		p.print(p.stderr, fmt.Sprintf("settled: %s: %s\n", a.Reason, a.Msg))
	case isExplained:
		p.print(p.stdout, explanations(explained.Explanations, ""))
	case a.Layout.Title != "":
		p.print(p.stdout, strings.Join(a.Layout.Lines(stateWord(a), a.Reason, p.paint), "\n")+"\n")
	default:
		p.print(p.stdout, headline(a))
	}
	if p.logs {
		p.print(p.stdout, redact.Clean(logs(a)))
	}
	for _, each := range a.Logs {
		p.print(p.stdout, indentedLog(each.Pod, each.Container, each.Log))
	}
	if saved, _ := result.(saving.Result); saved.Path != "" {
		p.print(p.stderr, "The evidence is in "+saved.Path+"\n")
	}
	return a
}

// paint colours a part of a report, for a terminal whose user has not asked for none.
func (p printer) paint(style report.Style, text string) string {
	if !isTerminal(p.stdout) || os.Getenv("NO_COLOR") != "" || os.Getenv("TERM") == "dumb" {
		return text
	}
	const boldRed, bold, cyan = "1;31", "1", "36"
	code := map[report.Style]string{report.Alarm: boldRed, report.Label: bold, report.Command: cyan}[style]
	return "\x1b[" + code + "m" + text + "\x1b[0m"
}

// stateWord prefers a release's phase, but that is ready again after on_failure has rolled back.
func stateWord(a answer) string {
	if a.Phase == "ready" {
		return a.State
	}
	return cmp.Or(a.Phase, a.State)
}

// headline reads "degraded (CrashLoop): deployment/web ...".
func headline(a answer) string {
	word := stateWord(a)
	if a.Reason != "" {
		word += " (" + string(a.Reason) + ")"
	}
	return word + ": " + a.Msg + "\n"
}

func indentedLog(pod, container, log string) string {
	return fmt.Sprintf("\nLog of pod %s, container %s:\n  %s\n", pod, container, strings.ReplaceAll(log, "\n", "\n  "))
}

func logs(a answer) string {
	var b strings.Builder
	for _, target := range a.Targets {
		for _, f := range target.Findings {
			if f.Log != "" {
				b.WriteString(indentedLog(f.Pod, f.Container, f.Log))
			}
		}
	}
	return b.String()
}
