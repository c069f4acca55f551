package compat_test

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"settled.k8s/modules/catalog"
)

func TestTheVersionIsTheSameEverywhere(t *testing.T) { checkVersion(t, "../..", catalog.Version) }

func checkVersion(t *testing.T, root, version string) {
	if !strings.Contains(read(t, root+"/galaxy.yml"), "\nversion: "+version+"\n") {
		t.Errorf("galaxy.yml is not at %s", version)
	}
	newest := regexp.MustCompile(`(?m)^## (\d\S*)`).FindStringSubmatch(read(t, root+"/CHANGELOG.md"))
	if newest == nil || newest[1] != version {
		t.Errorf("the newest release in CHANGELOG.md is not %s", version)
	}
	archiveOrImage := regexp.MustCompile(`settled(?:-k8s-|:)(\d+\.\d+\.\d+)`)
	for _, pattern := range []string{"README.md", "docs/*.md", "examples/*.y*ml", "examples/Containerfile"} {
		paths, _ := filepath.Glob(root + "/" + pattern)
		for _, path := range paths {
			for _, found := range archiveOrImage.FindAllStringSubmatch(read(t, path), -1) {
				if found[1] != version {
					t.Errorf("%s has %s, and the version is %s", path, found[0], version)
				}
			}
		}
	}
}
