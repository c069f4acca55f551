package live_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"settled.k8s/tests/cluster"
	"settled.k8s/tests/kit"
)

var (
	fenced     = regexp.MustCompile("(?s)```(\\w+)\n(.*?)```")
	fileName   = regexp.MustCompile(`^# ([\w/]+\.yml)\n`)
	givenImage = regexp.MustCompile(`([="])busybox:`)
)

// manualPage has a page's examples, by how they are run.
type manualPage struct {
	// files are the YAML blocks that begin with a file's name, for the page's sessions.
	files map[string]string
	// sessions are the console blocks.
	sessions []string
	plays    string
	roles    []string
}

func readPage(t *testing.T, path string) manualPage {
	t.Helper()
	page := manualPage{files: map[string]string{}}
	text := givenImage.ReplaceAllString(read(t, path), "${1}"+os.Getenv("SETTLED_TEST_REGISTRY")+"busybox:")
	for _, block := range fenced.FindAllStringSubmatch(text, -1) {
		switch language, example := block[1], block[2]; {
		case language == "console":
			page.sessions = append(page.sessions, example)
		case language != "yaml", strings.HasPrefix(example, "# Before"): // how it is done without this collection
		case fileName.MatchString(example):
			page.files[fileName.FindStringSubmatch(example)[1]] = example
		case strings.Contains(example, "kind: Role\n"):
			page.roles = append(page.roles, example)
		case strings.Contains(example, "\n  hosts: "):
			page.plays += example
		default:
			page.plays += "- hosts: localhost\n  gather_facts: false\n  tasks:\n    " + strings.ReplaceAll(example, "\n", "\n    ") + "\n"
		}
	}
	return page
}

// typeIn runs the page's sessions in dir. Each command must print the lines below it, in which "..." is any text, and
// may fail only if there are some.
func (p manualPage) typeIn(t *testing.T, dir string, env ...string) {
	t.Helper()
	for name, content := range p.files {
		write(t, filepath.Join(dir, name), content)
	}
	setUp := `cd "$0"; PATH=$PATH:` + kit.Root("bin") + "\n"
	for _, step := range strings.Split("\n"+strings.Join(p.sessions, ""), "\n$ ")[1:] {
		lines := strings.Split(strings.TrimSuffix(step, "\n"), "\n")
		typed, shown := lines[0], lines[1:]
		for ; len(shown) > 0 && strings.HasPrefix(shown[0], "> "); shown = shown[1:] {
			typed += "\n" + shown[0][2:]
		}
		if strings.HasPrefix(typed, "export ") {
			setUp += typed + "\n"
		}
		output, err := kit.Command("", env, "sh", "-c", setUp+typed, dir)
		if err != nil && len(shown) == 0 {
			t.Fatal(err)
		}
		for _, line := range shown {
			if !regexp.MustCompile(strings.ReplaceAll(regexp.QuoteMeta(line), `\.\.\.`, ".*")).MatchString(output) {
				t.Fatalf("%s\nprinted no line %q:\n%s", typed, line, output)
			}
		}
	}
}

func TestTutorial(t *testing.T) {
	t.Parallel()
	needContainers(t)
	dir, released := t.TempDir(), archive(t, kit.Root("dist"))
	check(t, os.Symlink(released, filepath.Join(dir, filepath.Base(released))))
	readPage(t, kit.Root("docs", "tutorial.md")).typeIn(t, dir, "ANSIBLE_COLLECTIONS_PATH="+dir+"/collections")
}

// TestExamples runs the other pages, and before them the playbooks of the last release's manual.
func TestExamples(t *testing.T) {
	t.Parallel()
	needOwnNode(t)
	needHealthyNodes(t)
	s, dir := stageManual(t)
	run := func(name, plays string) string {
		return s.playbook(
			"ansible", write(t, filepath.Join(dir, name), plays), nil, "-e", "web_image="+kit.Image(1),
			"-e", "ansible_python_interpreter="+cluster.Tool("ansible", "bin", "python3"),
		)
	}
	output := run("released.yml", "- import_playbook: "+kit.Root("examples", "rancher-upgrade.yml")+"\n"+
		strings.TrimPrefix(read(t, "testdata/playbooks/released-1.1.0.yml"), "---\n"))
	contains(t, output, "Verify that the component runs that version", "Follow a k3s HelmChart", "failed=0")
	contains(t, command(t, nil, "kubectl", "get", "setting/server-version", "-o=jsonpath={.value}"), "v2.12.1")

	docs, _ := filepath.Glob(kit.Root("docs", "*.md"))
	roles, _ := filepath.Glob(kit.Root("roles", "*", "README.md"))
	plays := ""
	for _, path := range slices.Concat(docs, []string{kit.Root("README.md")}, roles) {
		page := readPage(t, path)
		plays += page.plays
		if filepath.Base(path) != "tutorial.md" {
			page.typeIn(t, t.TempDir(), "MOLECULE_EPHEMERAL_DIRECTORY="+t.TempDir())
		}
	}
	contains(t, run("examples.yml", plays), "Wait for an OpenShift router", "settled.k8s.helm_chart_upgrade : ", "failed=0")
}

func TestTheRolesOfTheManualAreEnough(t *testing.T) {
	t.Parallel()
	needContainers(t)
	needKind(t, "DeploymentConfig")
	s := shop{newSpace(t), helm3}
	s.apply(readPage(t, kit.Root("docs", "rbac.md")).roles...)
	s.upgrade("1.0.0", 1)
	crash := strings.Replace(kit.PodSpec(1, "echo FATAL: $KEY is refused; exit 3"), "command:", "envFrom: [{secretRef: {name: login}}], command:", 1)
	s.apply(plainObject("v1", "Secret", "login", "", "stringData: {KEY: opensesame}"))
	kinds := []string{"Deployment", "StatefulSet", "DaemonSet", "Job", "DeploymentConfig"}
	for _, kind := range kinds {
		s.apply(kit.Workload(kind, strings.ToLower(kind), crash, ""))
	}
	reader := args{"impersonate_user": s.Namespace}
	grant := func(role string) { s.kubectl("create", "rolebinding", role, "--role", role, "--user", s.Namespace) }
	grant("wait-for-workloads")
	for _, kind := range kinds {
		result := s.rollout(plus(reader, args{"kind": kind, "name": strings.ToLower(kind)}), "", "FATAL: ******** is refused")
		if !result.Failed || result.TimedOut || len(result.Warnings) > 0 {
			t.Errorf("%s: %s", kind, result.Raw)
		}
	}
	grant("wait-for-releases")
	lacks(t, s.state(reader, "ready").Raw, "may not")
}
