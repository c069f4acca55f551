// Package evidence gathers the logs and events that explain a verdict, and masks the Secrets that they may
// repeat. All of it is bounded, and none of it can change the verdict: what cannot be read is left out.
package evidence

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/time/rate"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metainternalversion "k8s.io/apimachinery/pkg/apis/meta/internalversion"

	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/outcome"
	"settled.k8s/module_utils/model/verdict"
	"settled.k8s/module_utils/text/redact"
)

const (
	// Patience is how long evidence is waited for.
	Patience = 2 * time.Second
	// Of each target, this many different findings get a log and events.
	findingsPerTarget = 3
	// Targets is how many targets of one wait get evidence.
	Targets = 10
)

// Source is a cluster.
type Source interface {
	Get(ctx context.Context, q object.Query) (object.Object, error)
	List(ctx context.Context, q object.Query) (*metainternalversion.List, error)
	Log(ctx context.Context, pod object.Ref, options *corev1.PodLogOptions) (io.ReadCloser, error)
}

// Quotes is what may be shown of one subject's containers.
type Quotes struct {
	Logs outcome.Logs
	// Response is what it has answered over HTTP.
	Response string
	// Withheld is set if its Secrets could not be masked. Its events and the causes found in them must not be shown then.
	Withheld bool
	// Warning says which Secret could not be read.
	Warning string
}

// Collector gathers evidence during one wait.
type Collector struct {
	source    Source
	logLines  int
	secrets   *redact.Secrets
	clearance clearance

	// Arrived is signalled when a log has been kept.
	Arrived chan struct{}

	mu   sync.Mutex
	kept map[verdict.ContainerID]*keptLog
	// refusals name the rights that were missed, and omissions what else has cost evidence.
	refusals, omissions []string
}

// NewCollector returns a collector that reads at most logLines of each log, and adds to secrets what it must not show.
func NewCollector(source Source, logLines int, secrets *redact.Secrets) *Collector {
	return &Collector{
		source: source, logLines: logLines, secrets: cmp.Or(secrets, &redact.Secrets{}),
		clearance: clearance{limiter: rate.NewLimiter(rate.Every(remaskEvery), remaskBurst)},
		Arrived:   make(chan struct{}, 1), kept: map[verdict.ContainerID]*keptLog{},
	}
}

// Gather reads the subjects' Secrets, and the logs of the first Targets, within a deadline of its own.
func (c *Collector) Gather(ctx context.Context, results []*outcome.Result) []Quotes {
	subjects := subjectsOf(results)
	var reading sync.WaitGroup
	var reads secretReads
	reading.Go(func() { reads = c.maskSecrets(ctx, subjects) })
	logs := c.readLogs(ctx, subjects[:min(len(subjects), Targets)])
	reading.Wait()
	all := make([]Quotes, len(subjects))
	for i, s := range subjects {
		c.maskInline(s)
		withheld, err := reads.check(s)
		all[i].Withheld = withheld
		if i < Targets && !withheld {
			all[i].Logs = logs[i]
		}
		if i < Targets && !withheld && c.logLines > 0 {
			all[i].Response = s.Clues.Response.Body
		}
		switch {
		case err == nil || i >= Targets:
		case withheld:
			all[i].Warning = fmt.Sprintf("the logs of %s are left out: %v", s.Subject, err)
		default:
			all[i].Warning = fmt.Sprintf("the logs of %s may show a Secret's data: %v", s.Subject, err)
		}
	}
	return all
}

func (c *Collector) readLogs(ctx context.Context, subjects []subject) []outcome.Logs {
	ctx, cancel := context.WithTimeout(ctx, Patience)
	defer cancel()
	all := make([]outcome.Logs, len(subjects))
	var mu sync.Mutex
	var group errgroup.Group
	group.SetLimit(16)
	for i, s := range subjects {
		all[i] = outcome.Logs{}
		for _, f := range representatives(s.Clues.Findings) {
			group.Go(func() error {
				log := c.logOf(f, c.read(ctx, f))
				mu.Lock()
				defer mu.Unlock()
				all[i][f.ContainerID()] = log
				return nil
			})
		}
	}
	_ = group.Wait() // none returns an error
	return all
}

// representatives picks the first finding of each sort.
func representatives(findings []verdict.Finding) []verdict.Finding {
	var picked []verdict.Finding
	for _, f := range findings {
		if len(picked) == findingsPerTarget {
			break
		}
		if !slices.ContainsFunc(picked, f.Like) {
			picked = append(picked, f)
		}
	}
	return picked
}

// Refusals names the rights that were missed.
func (c *Collector) Refusals() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Sorted(slices.Values(c.refusals))
}

// Warnings has the refusals, and whatever else has cost evidence.
func (c *Collector) Warnings() []string {
	refusals := c.Refusals()
	c.mu.Lock()
	defer c.mu.Unlock()
	return append(refusals, c.omissions...)
}

func (c *Collector) note(notes *[]string, format string, args ...any) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if note := fmt.Sprintf(format, args...); !slices.Contains(*notes, note) {
		*notes = append(*notes, note)
	}
}

func (c *Collector) noteRefusal(err error, right, namespace string) {
	if apierrors.IsForbidden(err) {
		c.note(&c.refusals, "no right to %s in %s, so what they would tell is missing", right, namespace)
	}
}

// survive keeps a panic in one of the collector's goroutines from costing the verdict.
func (c *Collector) survive() {
	if cause := recover(); cause != nil {
		c.note(&c.omissions, "some evidence is missing, because of a bug: panic: %v", cause)
	}
}
