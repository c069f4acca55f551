package compat_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	relativeLink = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	heading      = regexp.MustCompile(`(?m)^#+ (.*)$`)
	punctuation  = regexp.MustCompile(`[^\w -]`)
)

// anchors are spelled as GitHub and GitLab spell them.
func anchors(page string) (all []string) {
	for _, title := range heading.FindAllStringSubmatch(page, -1) {
		all = append(all, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(title[1]), ""), " ", "-"))
	}
	return all
}

func TestEveryLinkLeadsSomewhere(t *testing.T) {
	var links int
	for _, pattern := range []string{"*.md", "docs/*.md", "roles/*/README.md"} {
		pages, _ := filepath.Glob("../../" + pattern)
		for _, page := range pages {
			for _, link := range relativeLink.FindAllStringSubmatch(read(t, page), -1) {
				links++
				target := page
				if link[1] != "" {
					target = filepath.Join(filepath.Dir(page), link[1])
				}
				if _, err := os.Stat(target); err != nil || (link[2] != "" && !slices.Contains(anchors(read(t, target)), link[2])) {
					t.Errorf("%s: %s leads nowhere", page, link[0])
				}
			}
		}
	}
	if links == 0 {
		t.Error("no link was found")
	}
}
