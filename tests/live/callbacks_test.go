package live_test

import (
	"encoding/xml"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"settled.k8s/tests/cluster"
	"settled.k8s/tests/kit"
)

// tasksOf maps the name of each task to what the console has under its banner.
func tasksOf(output string) map[string]string {
	tasks := map[string]string{}
	for _, section := range strings.Split(output, "\nTASK [")[1:] {
		name, _, _ := strings.Cut(section, "]")
		_, tasks[name], _ = strings.Cut(section, "\n")
	}
	return tasks
}

type junitCase struct {
	Name    string `xml:"name,attr"`
	Failure struct {
		Message string `xml:"message,attr"`
		Text    string `xml:",chardata"`
	} `xml:"failure"`
}

func junitCases(t *testing.T, folder string) (cases map[string]junitCase, text map[string]string) {
	t.Helper()
	files, _ := filepath.Glob(folder + "/*.xml")
	if len(files) != 1 {
		t.Fatalf("want one JUnit file, found %v", files)
	}
	var document struct {
		Cases []struct {
			junitCase
			XML string `xml:",innerxml"`
		} `xml:"testsuite>testcase"`
	}
	check(t, xml.Unmarshal([]byte(read(t, files[0])), &document))
	cases, text = map[string]junitCase{}, map[string]string{}
	for _, each := range document.Cases {
		name := strings.TrimSpace(each.Name[strings.LastIndex(each.Name, ": ")+1:])
		cases[name], text[name] = each.junitCase, each.XML
	}
	return cases, text
}

func TestCallbacksGetTheCauseAndTheConsoleStaysShort(t *testing.T) {
	t.Parallel()
	needContainers(t)
	const cause = "FATAL: DB_URL is not set"
	s := newSpace(t)
	manifest := kit.Workload("Job", "bad", kit.PodSpec(1, "echo '"+cause+"'; exit 3"), "")
	for i := range 9 {
		manifest += kit.Workload("Deployment", fmt.Sprint("good-", i), good, "replicas: 0")
	}
	s.apply(manifest)
	s.rollout(args{"name": "job/bad"}, "JobFailed", cause)
	python := "ansible_python_interpreter=" + cluster.Tool("ansible", "bin", "python3")
	for version, ansible := range ansibles {
		for _, format := range []string{"json", "yaml"} {
			t.Run(version+" "+format, func(t *testing.T) {
				t.Parallel()
				folder := t.TempDir()
				env := []string{
					"ANSIBLE_CALLBACK_RESULT_FORMAT=" + format, "ANSIBLE_CALLBACKS_ENABLED=junit", "JUNIT_OUTPUT_DIR=" + folder,
					"JUNIT_HIDE_TASK_ARGUMENTS=true", "JUNIT_FAIL_ON_IGNORE=true",
				}
				console := tasksOf(space{s.Stage, t}.playbook(ansible, "testdata/playbooks/callbacks.yml", env, "-e", python))
				cases, text := junitCases(t, folder)

				for _, task := range []string{"Registered", "Looped"} {
					contains(t, console[task], "[localhost] failed (JobFailed): job/bad", "  Log:     "+cause)
					_, after, _ := strings.Cut(console[task], "  Next:  ")
					if len(after) > 800 || strings.Count(after, "\n") > 15 {
						t.Errorf("%s: the report is buried under:\n%s", task, after)
					}
					lacks(t, after, "good-")
				}
				contains(t, console["Without progress"], "DB_URL")
				lacks(t, console["Without progress"], "Next:", "good-")
				contains(t, console["In the background"], "DB_URL", "Next:")
				for _, task := range []string{"Overruled", "Tried again"} {
					contains(t, console[task], "[localhost] not ready (JobFailed): job/bad")
					lacks(t, console[task], "failed (")
				}
				lacks(t, console["Overruled"], "ERROR", "fatal")
				lacks(t, console["Hidden"]+text["Hidden"], "DB_URL", "job/bad")

				for _, task := range []string{"Registered", "Without progress"} {
					contains(t, cases[task].Failure.Message, "job/bad", "exit 3", cause)
				}
				for _, task := range []string{"Registered", "Looped", "Without progress"} {
					contains(t, cases[task].Failure.Text, "DB_URL", "Next:", "good-8")
					lacks(t, text[task], "traceback")
				}
				contains(t, text["In the background"], cause)
			})
		}
	}
	t.Run("a JSON callback", func(t *testing.T) {
		t.Parallel()
		env := []string{"ANSIBLE_STDOUT_CALLBACK=ansible.posix.jsonl"}
		events := space{s.Stage, t}.playbook("ansible", "testdata/playbooks/callbacks.yml", env, "-e", python)
		_, failure, _ := strings.Cut(events, `"v2_runner_on_failed"`)
		failure, _, _ = strings.Cut(failure, "\n")
		contains(t, failure, `"report"`, "Log:     "+cause, `"findings"`, "good-8")
	})
}
