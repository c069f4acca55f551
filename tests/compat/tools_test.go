package compat_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"settled.k8s/modules/catalog"
)

// scratch is a repository with the files that a release touches. Scripts in standIns take the place of programs.
type scratch struct {
	t              *testing.T
	root, standIns string
}

func newScratch(t *testing.T) scratch {
	s := scratch{t, t.TempDir(), t.TempDir()}
	source, _ := filepath.Abs("../..")
	s.must(`(cd "$1" && tar cf - Makefile .gitignore galaxy.yml *.md docs examples modules/catalog tools tests/tools) | tar xf -
		grep -qx '## Unreleased' CHANGELOG.md || sed -i '2a ## Unreleased' CHANGELOG.md
		git init -q && git add . && git commit -qm start`, source)
	return s
}

func (s scratch) standIn(program, script string) {
	if err := os.WriteFile(filepath.Join(s.standIns, program), []byte("#!/bin/sh\n"+script), 0o755); err != nil {
		s.t.Fatal(err)
	}
}

// run runs a script, in which $REAL_MAKE is never a stand-in.
func (s scratch) run(script string, args ...string) (string, error) {
	realMake, _ := exec.LookPath("make")
	command := exec.Command("sh", append([]string{"-ec", script, "sh"}, args...)...)
	command.Dir = s.root
	command.Env = []string{
		"PATH=" + s.standIns + ":" + os.Getenv("PATH"), "HOME=" + s.standIns, "REAL_MAKE=" + realMake, "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=test", "GIT_COMMITTER_NAME=test", "EMAIL=test@example.test",
	}
	output, err := command.CombinedOutput()
	return string(output), err
}

func (s scratch) must(script string, args ...string) string {
	s.t.Helper()
	output, err := s.run(script, args...)
	if err != nil {
		s.t.Fatalf("%s: %v: %s", script, err, output)
	}
	return output
}

func TestVulncheck(t *testing.T) {
	s := newScratch(t)
	for name, c := range map[string]struct {
		says, status      string
		passes, unchecked bool
	}{
		"nothing is found":       {"No vulnerabilities found.", "0", true, false},
		"a finding":              {"Vulnerability #1: GO-0000-0001", "3", false, false},
		"no database":            {"govulncheck: fetching vulnerabilities: dial tcp: no such host", "1", true, true},
		"the code does not load": {"govulncheck: loading packages: undefined: x", "1", false, false},
	} {
		s.standIn("go", "echo '"+c.says+"' >&2; exit "+c.status)
		output, err := s.run(`"$REAL_MAKE" vulncheck`)
		if (err == nil) != c.passes || strings.Contains(output, "NOT checked") != c.unchecked || !strings.Contains(output, c.says) {
			t.Errorf("%s: %v: %s", name, err, output)
		}
	}
}

func TestRelease(t *testing.T) {
	s := newScratch(t)
	s.standIn("make", `mkdir dist && { echo "$@"; grep ^version: galaxy.yml; } >dist/built`)
	s.must(`"$REAL_MAKE" release VERSION=99.10.0`)
	checkVersion(t, s.root, "99.10.0")
	got := s.must(`cat dist/built; git status --porcelain; git describe; git log --format=%s
		grep -h '^const Version' modules/catalog/catalog.go; grep -c '^## Unreleased' CHANGELOG.md || true`)
	if want := "bundle\nversion: 99.10.0\nv99.10.0\nRelease 99.10.0\nstart\nconst Version = \"99.10.0\"\n0\n"; got != want {
		t.Errorf("got:\n%swant:\n%s", got, want)
	}
}

func TestARefusedReleaseChangesNothing(t *testing.T) {
	for name, c := range map[string]struct{ before, version, says string }{
		"no version":       {"", "", "give the version"},
		"not a version":    {"", "99.0.0; touch x", "give the version"},
		"the same version": {"", catalog.Version, "does not come after"},
		"an older version": {"", "0.9.0", "does not come after"},
		"an edit":          {"echo x >>README.md", "99.0.0", "not committed"},
		"a new file":       {"touch docs/new.md", "99.0.0", "not committed"},
		"its tag exists":   {"git tag v99.0.0", "99.0.0", "v99.0.0 exists"},
		"nothing is new":   {"sed -i '/^## Unreleased/d' CHANGELOG.md; git commit -qam x", "99.0.0", "no section Unreleased"},
		"the build fails":  {"", "99.0.0", "as they were"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScratch(t)
			s.standIn("make", "exit 2")
			const state = "git status --porcelain; git diff; git show-ref"
			before := s.must(c.before + "\n" + state)
			output, err := s.run(`"$REAL_MAKE" release "VERSION=$1"`, c.version)
			if after := s.must(state); err == nil || !strings.Contains(output, c.says) || after != before {
				t.Errorf("%v: %s\nbefore:\n%safter:\n%s", err, output, before, after)
			}
		})
	}
}
