package live_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"settled.k8s/tests/kit"
)

// makeDist packs the binaries that are built already. It passes on nothing of the make that runs the tests.
func makeDist(dir string, words ...string) (string, error) {
	all := []string{"-s", "-C", kit.Root(), "dist", "DIST=" + dir, "-o", "tools", "-o", "FORCE"}
	return kit.Command("", []string{"MAKEFLAGS="}, "make", append(all, words...)...)
}

func TestDistKeepsTheRepositoryAsText(t *testing.T) {
	t.Parallel()
	const url = "https://example.test/a$(words)$$b${c}'d'`e`;f&g%20h"
	first, second := t.TempDir(), t.TempDir()
	for _, dir := range []string{first, second} {
		output, err := makeDist(dir, "REPOSITORY="+url)
		check(t, err)
		lacks(t, output, "Galaxy will refuse")
	}
	u := unpack(t, archive(t, first))
	if u.Info.Repository != url {
		t.Errorf("the repository is %s", u.Info.Repository)
	}
	if read(t, u.path) != read(t, archive(t, second)) {
		t.Error("a second build has other bytes")
	}
	if read(t, u.root+"README.md") != read(t, kit.Root("README.md")) {
		t.Error("the links were changed, for a host whose layout is not known")
	}
}

func TestDistPointsLinksAtAKnownForge(t *testing.T) {
	t.Parallel()
	for host, route := range map[string]string{"github": "/blob/HEAD/", "gitlab": "/-/blob/HEAD/"} {
		dir, url := t.TempDir(), "https://"+host+".example.test/team/settled"
		_, err := makeDist(dir, "REPOSITORY="+url+".git")
		check(t, err)
		u := unpack(t, archive(t, dir))
		contains(t, read(t, u.root+"README.md"), "]("+url+route+"docs/install.md)")
		contains(t, read(t, u.root+"roles/helm_upgrade/README.md"), "]("+url+route+"docs/roles.md#helm_upgrade)")
		for _, page := range append(u.glob("docs/*.md"), u.glob("*.md")...) {
			lacks(t, read(t, page), "](docs/", "](../", route+"..", route+"#", route+"http")
		}
		u.checkFiles(t)
	}
}

func TestDistPacksTheSourcesAndNothingElse(t *testing.T) {
	t.Parallel()
	root, dir := t.TempDir(), t.TempDir()
	folders := []string{"docs", "examples", "meta", "module_utils", "modules", "plugins", "roles"}
	files := []string{"CHANGELOG.md", "CONTRIBUTING.md", "LICENSE", "README.md", "SECURITY.md", "galaxy.yml", "go.mod", "go.sum"}
	for _, name := range slices.Concat(folders, files, []string{"tools"}) {
		command(t, nil, "cp", "-r", kit.Root(name), root)
	}
	// The sources are told from the tests by name, so that this needs no git either.
	want := slices.Concat(files, []string{"MANIFEST.json", "FILES.json", "prebuilt/index.json"})
	for _, name := range strings.Fields(command(t, nil, "sh", "-c", `cd "$0" && find `+strings.Join(folders, " ")+" -type f", root)) {
		if !strings.HasSuffix(name, "_test.go") && !strings.Contains(name, "/testdata/") && !strings.Contains(name, "/__pycache__/") {
			want = append(want, name)
		}
	}
	for _, stray := range []string{
		".env", "kubeconfig.yml", "notes.md", ".venv/lib/site.py", "examples/demo/kubeconfig.yml", "modules/.cache/a.go",
		"roles/helm_upgrade/vars/vault.yml", "plugins/action/run.py.orig",
	} {
		check(t, os.MkdirAll(filepath.Dir(filepath.Join(root, stray)), 0o755))
		write(t, filepath.Join(root, stray), "hunter2")
	}
	check(t, os.Symlink("../.env", root+"/docs/link.md"))
	command(t, []string{"SETTLED_REPOSITORY=https://github.example.test/team/settled"}, "python3", root+"/tools/dist.py", dir)

	packed := strings.Fields(command(t, nil, "tar", "tzf", archive(t, dir)))
	for _, name := range packed {
		if !strings.HasSuffix(name, "/") && !slices.Contains(want, name) {
			t.Errorf("%s is packed", name)
		}
	}
	for _, name := range want {
		if name != "galaxy.yml" && !slices.Contains(packed, name) { // MANIFEST.json takes its place
			t.Errorf("%s is not packed: if it is a source, add it to SOURCES in tools/dist.py", name)
		}
	}
	lacks(t, read(t, unpack(t, archive(t, dir)).root+"CHANGELOG.md"), "](docs/")
}

func TestDistRefuses(t *testing.T) {
	t.Parallel()
	for given, want := range map[string]string{
		"REPOSITORY=git@example.test:team/settled.git":                 "REPOSITORY is not a web address",
		"REPOSITORY=ssh://example.test/settled":                        "REPOSITORY is not a web address",
		"REPOSITORY=example.test/settled":                              "REPOSITORY is not a web address",
		"REPOSITORY=../settled":                                        "REPOSITORY is not a web address",
		"REPOSITORY=https:///settled":                                  "REPOSITORY is not a web address",
		"REPOSITORY=https://example.test/a b":                          "REPOSITORY is not a web address",
		"REPOSITORY=https://example.test/$(error expanded)":            "REPOSITORY is not a web address",
		"REPOSITORY=https://me:hunter2@example.test/settled":           "could publish a token",
		"REPOSITORY=https://example.test/settled?token=hunter2":        "could publish a token",
		"REPOSITORY=https://example.test/" + strings.Repeat("a", 2000): "longer than",
		"DIST_LIMIT=1000000":                                           "the archive is over 1000000 bytes",
	} {
		dir := t.TempDir()
		output, err := makeDist(dir, given)
		left, _ := os.ReadDir(dir)
		if err == nil || len(left) > 0 {
			t.Errorf("%s: the error is %v, and %v is left", given, err, left)
		}
		contains(t, output, want)
		lacks(t, output, "hunter2")
	}
}

func TestDistTakesTheGitRemote(t *testing.T) {
	t.Parallel()
	const web = "https://example.test/team/settled"
	for name, c := range map[string]struct{ remotes, given, want string }{
		"origin":             {"fork=https://example.test/fork origin=" + web + ".git", "", web},
		"the only one":       {"upstream=" + web, "", web},
		"with credentials":   {"origin=https://me:hunter2@example.test/team/settled.git?token=hunter2", "", web},
		"a broken password":  {"origin=https://hunter2#x@example.test/team/settled", "", ""},
		"ssh":                {"origin=git@example.test:team/settled.git", "", ""},
		"a path":             {"origin=../settled", "", ""},
		"none":               {"", "", ""},
		"what is given wins": {"origin=https://example.test/fork", web, web},
	} {
		t.Run(name, func(t *testing.T) {
			root, dir := t.TempDir(), t.TempDir()
			command(t, nil, "cp", "-r", kit.Root("tools"), kit.Root("galaxy.yml"), kit.Root("README.md"), root)
			command(t, nil, "git", "init", "-q", root)
			for remote := range strings.FieldsSeq(c.remotes) {
				name, url, _ := strings.Cut(remote, "=")
				command(t, nil, "git", "-C", root, "remote", "add", name, url)
			}
			output := command(t, []string{"SETTLED_REPOSITORY=" + c.given}, "python3", filepath.Join(root, "tools", "dist.py"), dir)
			got := unpack(t, archive(t, dir)).Info.Repository
			if got != c.want || strings.Contains(output, "Galaxy will refuse") != (c.want == "") {
				t.Errorf("the repository is %q, after:\n%s", got, output)
			}
			lacks(t, output, "hunter2")
		})
	}
}
