package command

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// The folders of testdata/evidence were saved on the test cluster. Never rewrite one: every release must open them.
func TestFoldersOfEveryFormatStillOpen(t *testing.T) {
	t.Setenv("KUBECONFIG", filepath.Join(t.TempDir(), "none"))
	for folder, cause := range map[string]string{
		"format1-rollout": "FATAL: cannot log in with ********", "format1-release": "FATAL: the database refused ********",
	} {
		var out strings.Builder
		code := Run(t.Context(), []string{"explain", "-f", "testdata/evidence/" + folder, "-o", "json"}, &out, &out)
		type verdict struct{ State, Reason, Msg string }
		var got struct {
			verdict
			Again verdict `json:"judged_again"`
		}
		if err := json.Unmarshal([]byte(out.String()), &got); err != nil || code != exitFailed {
			t.Fatalf("%s: exit %d, %v: %s", folder, code, err, &out)
		}
		for _, v := range []verdict{got.verdict, got.Again} {
			if v.State != "failed" || v.Reason != "CrashLoop" || !strings.Contains(v.Msg, cause) {
				t.Errorf("%s: %+v", folder, v)
			}
		}
	}
}

func TestAFolderThatHasBeenChanged(t *testing.T) {
	t.Setenv("KUBECONFIG", filepath.Join(t.TempDir(), "none"))
	replace := func(oldAndNew ...string) func(string) string { return strings.NewReplacer(oldAndNew...).Replace }
	half := func(text string) string { return text[:strings.LastIndex(text[:len(text)/2], "\n")] }
	for _, c := range []struct {
		name, file string
		// change is nil to remove the file.
		change func(string) string
		args   []string
		code   int
		says   string
	}{
		{"a newer format", "task.json", replace(`"format": 1`, `"format": 2, "wait": []`), nil, exitMisuse, "has format 2"},
		{"no format", "task.json", replace(`"format": 1,`, ""), nil, exitMisuse, "does not say its format"},
		{"any folder", "task.json", nil, nil, exitMisuse, "has no task.json"},
		{"a damaged result", "result.json", half, nil, exitMisuse, "result.json"},
		{"no logs", "logs", nil, nil, exitFailed, "Judged again"},
		{"no history", "history.jsonl", nil, nil, exitFailed, "cannot be judged again"},
		{"half a history", "history.jsonl", half, nil, exitFailed, "cut short"},
		{"half a history, and other options", "history.jsonl", half, []string{"--grace=1"}, exitMisuse, "cut short"},
		{"Windows' line ends", "history.jsonl", replace("\n", "\r\n"), nil, exitFailed, "Judged again"},
		{"another verdict", "task.json", replace(`"grace": "5s"`, `"grace": "1h"`), nil, exitFailed, "it is progressing"},
		{"a file of this machine", "task.json", replace(`"grace"`, `"src": "a.yml", "grace"`), nil, exitFailed, "as a file's name"},
		{"a terminal's escape", "result.json", replace("FATAL", `\u001b[31mFATAL`), nil, exitFailed, "Log:     FATAL"},
		{"another target", "logs", nil, []string{"deploy/api"}, exitMisuse, "its own targets"},
	} {
		t.Run(c.name, func(t *testing.T) {
			folder := t.TempDir()
			path := filepath.Join(folder, c.file)
			err := os.CopyFS(folder, os.DirFS("testdata/evidence/format1-rollout"))
			if data, _ := os.ReadFile(path); err == nil && c.change != nil {
				err = os.WriteFile(path, []byte(c.change(string(data))), 0o600)
			} else if err == nil {
				err = os.RemoveAll(path)
			}
			if err != nil {
				t.Fatal(err)
			}
			var out strings.Builder
			code := Run(t.Context(), append([]string{"explain", "-f", folder}, c.args...), &out, &out)
			if code != c.code || !strings.Contains(out.String(), c.says) || strings.Contains(out.String(), "\x1b") {
				t.Errorf("exit %d, want %d with %q:\n%s", code, c.code, c.says, &out)
			}
		})
	}
}
