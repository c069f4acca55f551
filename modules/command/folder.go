package command

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"settled.k8s/module_utils/ansible"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/text/redact"
	"settled.k8s/module_utils/text/textfile"
	"settled.k8s/modules/helmrelease"
	"settled.k8s/modules/rollout"
	"settled.k8s/modules/saving"
)

// folderIn returns the folder that -f names, or "" if it names none.
func folderIn(arguments map[string]any) string {
	path, _ := arguments["src"].(string)
	if info, err := os.Stat(textfile.ExpandPath(path)); err != nil || !info.IsDir() {
		return ""
	}
	return textfile.ExpandPath(path)
}

// The history of a folder is about the targets of its task, and lasts as long as that did.
var fixedByFolder = strings.Fields(
	"kind api_version name targets namespace all_namespaces label_selectors field_selectors timeout",
)

// explainFolder is settled explain for the evidence of a failure.
func explainFolder(ctx context.Context, path string, arguments map[string]any, call ansible.Call) any {
	changed := maps.Clone(arguments)
	maps.DeleteFunc(changed, func(name string, _ any) bool {
		return name == "src" || name == "log_lines" || !saving.Decides(name)
	})
	if slices.ContainsFunc(fixedByFolder, func(name string) bool { return changed[name] != nil }) {
		const message = "a folder of evidence has its own targets and timeout; " +
			"to choose among its objects, give its objects.yaml to -f"
		return ansible.Fail(reason.InvalidArguments.Errorf(message), call.Secrets)
	}
	call.Command = false // the task's options mean what they meant to it
	explained, err := saving.Explain(ctx, path, changed, call, rollout.Judge(), helmrelease.Judge())
	if err != nil {
		return ansible.Fail(err, call.Secrets)
	}
	return explained
}

// folderText has the report, and then how each object was judged. Anybody may have written the folder.
func folderText(e saving.Explained) string {
	text := fmt.Sprintf("Saved at %s.\n\n%s\n", e.SavedAt.Format(time.RFC3339), strings.Join(e.Report, "\n"))
	if len(e.Report) == 0 {
		text = headline(answer{Result: e.Result})
	}
	if e.Again != nil {
		text += "\nJudged again, on what the task had read:\n\n" + explanations(e.Explanations, "")
	}
	return redact.Clean(text)
}
