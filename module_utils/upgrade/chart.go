package upgrade

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chart/loader"

	"settled.k8s/module_utils/text/redact"
)

// fetched is a chart on this host.
type fetched struct {
	path string
	// digest covers the chart, its subcharts and the post-renderer's name. It is empty if only Helm can load the chart.
	digest       string
	hasSubcharts bool
}

// fetchChart downloads a chart once, so that the one which is compared is the one which is deployed.
func (t *Task) fetchChart(ctx context.Context) (c fetched, err error) {
	if t.UpdateRepositories {
		if _, err := t.helm.run(ctx, "repo", "update"); err != nil {
			return c, err
		}
	}
	info, missing := os.Stat(t.Chart)
	switch isPath := missing == nil || filepath.IsAbs(t.Chart) || strings.HasPrefix(t.Chart, "."); {
	case t.Repository != "" && !filepath.IsAbs(t.Chart), !isPath:
		c.path, err = t.pull(ctx)
	case t.UpdateDependencies && missing == nil && info.IsDir():
		c.path = t.Chart
		_, err = t.helm.run(ctx, "dependency", "update", "--", t.Chart)
	default:
		c.path = t.Chart
	}
	if err != nil {
		return c, err
	}
	loaded, err := loader.Load(c.path)
	if err != nil {
		// It may be in a later Helm's format. Otherwise Helm says what is wrong.
		c.hasSubcharts = true
		_, err = t.helm.run(ctx, "show", "chart", "--", c.path)
		return c, err
	}
	t.mask(redact.InDefaults(loaded.Values))
	c.digest, c.hasSubcharts = digestOf(chartDigest(loaded), t.PostRenderer), len(loaded.Dependencies()) > 0
	return c, nil
}

func (t *Task) pull(ctx context.Context) (string, error) {
	folder := filepath.Join(t.helm.folder, "chart")
	if err := os.Mkdir(folder, 0o700); err != nil {
		return "", err
	}
	command := slices.Concat(flags{"pull", "--destination=" + folder}, t.fetchFlags(), flags{"--", t.Chart})
	if _, err := t.helm.run(ctx, command...); err != nil {
		return "", err
	}
	files, err := os.ReadDir(folder)
	if err != nil || len(files) == 0 {
		return "", cmp.Or[error](err, helmError{"helm pull has left no chart"})
	}
	return filepath.Join(folder, files[0].Name()), nil
}

// chartDigest is the same for a folder and for each archive of it. The lock files have the time of the last download.
func chartDigest(c *chart.Chart) string {
	sorted := func(files []*chart.File) []*chart.File {
		files = slices.SortedFunc(slices.Values(files), func(a, b *chart.File) int { return cmp.Compare(a.Name, b.Name) })
		return slices.DeleteFunc(files, func(f *chart.File) bool { return f.Name == "requirements.lock" })
	}
	var subcharts []string
	for _, subchart := range c.Dependencies() {
		subcharts = append(subcharts, chartDigest(subchart))
	}
	slices.Sort(subcharts)
	values := c.Values
	if len(values) == 0 {
		values = nil
	}
	return digestOf(c.Metadata, values, c.Schema, sorted(c.Templates), sorted(c.Files), subcharts)
}

// digestOf is short enough to be a part of a label.
func digestOf(parts ...any) string {
	hash := sha256.New()
	_ = json.NewEncoder(hash).Encode(parts) // all of them were read from JSON or YAML
	return hex.EncodeToString(hash.Sum(nil)[:16])
}
