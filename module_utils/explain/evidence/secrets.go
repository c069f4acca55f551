package evidence

import (
	"context"
	"fmt"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/util/workqueue"

	"settled.k8s/module_utils/judge/pods"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/outcome"
	"settled.k8s/module_utils/model/verdict"
	"settled.k8s/module_utils/text/redact"
)

// Beyond the targets that get logs, Secrets are read until there are this many.
const maxSecretReads = 100

// Release is the Details of a Helm release. Its record knows its Secrets even when it has failed.
type Release interface {
	SecretSources() []object.Query
	MaskSource(*redact.Secrets, object.Object)
}

// subject is a verdict that is to be explained.
type subject struct {
	verdict.Verdict
	// Releases are those that it is a part of.
	Releases []Release
}

// secretSource is an object that holds what a container may repeat. It is a pod's Secret, or else a release's.
type secretSource struct {
	query   object.Query
	pod     *corev1.Pod
	release Release
}

// secretReads has the objects that were asked for, each with the error that kept it from being read.
type secretReads map[object.Query]error

// mayQuoteContainer reports whether a finding can come to hold a container's own words: its log, its termination
// message, or what it said to a probe or a hook.
func mayQuoteContainer(f verdict.Finding) bool {
	return f.TerminationMessage != "" || f.Run != verdict.NoRun || f.Stage >= verdict.Running
}

// quotedPods returns the pods whose words may be shown. quotes is also set for the words of one that is not at hand.
func (s subject) quotedPods() (quoted []*corev1.Pod, quotes bool) {
	if s.Clues.Response.Body != "" {
		quoted, quotes = slices.Clone(s.Clues.Response.From), true
	}
	for _, f := range s.Clues.Findings {
		quotes = quotes || mayQuoteContainer(f)
		if mayQuoteContainer(f) && f.Snapshot != nil {
			quoted = append(quoted, f.Snapshot)
		}
	}
	return quoted, quotes
}

// secretSources returns what must be read before the subject's containers are quoted.
func (s subject) secretSources() (sources []secretSource) {
	quoted, quotes := s.quotedPods()
	listed := map[object.Query]bool{}
	for _, pod := range quoted {
		for _, name := range pods.SecretNames(pod) {
			if q := (object.Query{Resource: object.Secrets, Namespace: pod.Namespace, Name: name}); !listed[q] {
				sources, listed[q] = append(sources, secretSource{query: q, pod: pod}), true
			}
		}
	}
	if !quotes {
		return nil
	}
	for _, release := range s.Releases {
		for _, q := range release.SecretSources() {
			sources = append(sources, secretSource{query: q, release: release})
		}
	}
	return sources
}

// maskInline masks the passwords in the specs of the subject's pods, which takes no request.
func (c *Collector) maskInline(s subject) {
	quoted, _ := s.quotedPods()
	for _, pod := range quoted {
		if found := pods.InlineSecrets(pod); len(found) > 0 {
			c.secrets.AddUnlessIn(pods.PublicNames(pod), found...)
		}
	}
}

// maskSecrets masks what the subjects' Secrets hold now. A Job may have filled them in since they were applied.
func (c *Collector) maskSecrets(ctx context.Context, subjects []subject) secretReads {
	ctx, cancel := context.WithTimeout(ctx, Patience)
	defer cancel()
	var order []object.Query
	users := map[object.Query][]secretSource{}
	for i, s := range subjects {
		for _, source := range s.secretSources() {
			if users[source.query] == nil {
				if i >= Targets && len(order) >= maxSecretReads {
					continue
				}
				order = append(order, source.query)
			}
			users[source.query] = append(users[source.query], source)
		}
	}
	reads := secretReads{}
	var mu sync.Mutex
	// Past the deadline each read must still be tried, for its error.
	workqueue.ParallelizeUntil(context.WithoutCancel(ctx), 16, len(order), func(i int) {
		defer c.survive()
		found, err := c.readSecret(ctx, order[i])
		mu.Lock()
		defer mu.Unlock()
		if found != nil {
			c.mask(found, users[order[i]])
		}
		reads[order[i]] = err
	})
	return reads
}

// readSecret returns nil for one that does not exist. A user who may not get it may still be allowed to list it.
func (c *Collector) readSecret(ctx context.Context, q object.Query) (object.Object, error) {
	found, err := c.source.Get(ctx, q)
	if err != nil && !apierrors.IsNotFound(err) && !apierrors.IsForbidden(err) {
		found, err = c.source.Get(ctx, q)
	}
	switch {
	case err == nil:
		return found, nil
	case apierrors.IsNotFound(err) && !apierrors.IsUnexpectedServerError(err): // and not a proxy's page
		return nil, nil
	case apierrors.IsForbidden(err):
		if list, listErr := c.source.List(ctx, q); listErr == nil {
			for _, item := range list.Items {
				if o, is := item.(object.Object); is && o.GetName() == q.Name {
					return o, nil
				}
			}
			return nil, nil
		}
	}
	return nil, fmt.Errorf("%s could not be read: %w", q.Ref(q.Namespace, q.Name), err)
}

func (c *Collector) mask(found object.Object, users []secretSource) {
	var names []string
	told := map[Release]bool{}
	for _, user := range users {
		if user.pod != nil {
			names = append(names, pods.PublicNames(user.pod)...)
		} else if !told[user.release] {
			told[user.release] = true
			user.release.MaskSource(c.secrets, found)
		}
	}
	if secret, is := found.(*corev1.Secret); is && names != nil {
		for key, value := range secret.Data {
			c.secrets.AddUnlessIn(names, redact.InSecret(key, string(value))...)
		}
		for key, value := range secret.StringData { // only a saved file has it
			c.secrets.AddUnlessIn(names, redact.InSecret(key, value)...)
		}
	}
}

// check reports whether the subject's containers must not be quoted, and the error, if a Secret could not be read.
// One who may never read a Secret still gets their words, masked by shape.
func (reads secretReads) check(s subject) (withheld bool, failure error) {
	for _, source := range s.secretSources() {
		switch err, asked := reads[source.query]; {
		case !asked:
			return true, nil
		case apierrors.IsForbidden(err):
			failure = err
		case err != nil:
			return true, err
		}
	}
	return false, failure
}

func subjectsOf(results []*outcome.Result) []subject {
	subjects := make([]subject, len(results))
	for i, r := range results {
		subjects[i].Verdict = r.Verdict
		for ; r != nil; r = r.Whole {
			if release, is := r.Listing.Details.(Release); is {
				subjects[i].Releases = append(subjects[i].Releases, release)
			}
		}
	}
	return subjects
}
