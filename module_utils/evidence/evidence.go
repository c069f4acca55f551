// Package evidence gathers the logs and events that explain a verdict. All of it is bounded,
// and none of it can change the verdict: what cannot be read is left out.
package evidence

import (
	"context"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metainternalversion "k8s.io/apimachinery/pkg/apis/meta/internalversion"

	"settled.k8s/module_utils/object"
	"settled.k8s/module_utils/verdict"
)

const (
	patience = 2 * time.Second
	// Of each target, this many different findings get a log and events.
	findingsPerTarget = 3
	// Targets is how many targets of one wait get evidence.
	Targets = 10
)

// Source is a cluster.
type Source interface {
	List(ctx context.Context, q object.Query) (*metainternalversion.List, error)
	Log(ctx context.Context, pod object.Ref, options *corev1.PodLogOptions) (io.ReadCloser, error)
}

// Evidence explains one verdict.
type Evidence struct {
	// Logs has the log of each finding that has one, by its index.
	Logs   map[int]string
	Events []Event
}

// Collector gathers evidence during one wait.
type Collector struct {
	source   Source
	logLines int

	mu       sync.Mutex
	kept     map[containerID]*keptLog
	warnings []string
}

// NewCollector returns a collector that reads at most logLines of each log.
func NewCollector(source Source, logLines int) *Collector {
	return &Collector{source: source, logLines: logLines, kept: map[containerID]*keptLog{}}
}

// Gather returns the evidence for each verdict, within a deadline of its own.
func (c *Collector) Gather(ctx context.Context, verdicts []verdict.Verdict) []Evidence {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	all := make([]Evidence, len(verdicts))
	var mu sync.Mutex
	var group errgroup.Group
	group.SetLimit(16)
	for i, v := range verdicts {
		all[i].Logs = map[int]string{}
		about := slices.Clone(v.Related)
		for _, index := range representatives(v.Findings) {
			f := v.Findings[index]
			if !slices.Contains(about, f.Pod) {
				about = append(about, f.Pod)
			}
			group.Go(func() error {
				log := c.log(ctx, f)
				mu.Lock()
				defer mu.Unlock()
				all[i].Logs[index] = log
				return nil
			})
		}
		for _, subject := range about {
			group.Go(func() error {
				events := c.events(ctx, subject)
				mu.Lock()
				defer mu.Unlock()
				all[i].Events = append(all[i].Events, events...)
				return nil
			})
		}
	}
	_ = group.Wait() // none returns an error
	for i := range all {
		all[i].Events = mostTelling(all[i].Events)
	}
	return all
}

// representatives picks the first finding of each sort.
func representatives(findings []verdict.Finding) []int {
	var picked []int
	for i, f := range findings {
		if len(picked) == findingsPerTarget {
			break
		}
		if !slices.ContainsFunc(picked, func(j int) bool { return findings[j].Like(f) }) {
			picked = append(picked, i)
		}
	}
	return picked
}

// Warnings names the rights that were missed.
func (c *Collector) Warnings() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Sorted(slices.Values(c.warnings))
}

func (c *Collector) warn(format string, args ...any) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if warning := fmt.Sprintf(format, args...); !slices.Contains(c.warnings, warning) {
		c.warnings = append(c.warnings, warning)
	}
}

func (c *Collector) noteRefusal(err error, right, namespace string) {
	if apierrors.IsForbidden(err) {
		c.warn("no right to %s in %s, so what they would tell is missing", right, namespace)
	}
}

// survive keeps a panic in one of the collector's goroutines from costing the verdict.
func (c *Collector) survive() {
	if cause := recover(); cause != nil {
		c.warn("some evidence is missing, because of a bug: panic: %v", cause)
	}
}
