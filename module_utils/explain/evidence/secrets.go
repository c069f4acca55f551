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

// This many Secrets are read at a time, which is all that the client allows.
const secretReaders = 64

// Release is the Details of a Helm release. Its record knows its Secrets even when it has failed.
type Release interface {
	SecretSources() []object.Query
	MaskSource(*redact.Secrets, object.Object)
	SecretHolders() []any
}

// subject is a verdict that is to be explained.
type subject struct {
	verdict.Verdict
	// Releases are those that it is a part of.
	Releases []*releaseSecrets
}

// releaseSecrets is shared by the subjects of one release, since it may have hundreds of them, and as many Secrets.
type releaseSecrets struct {
	Release
	// sources returns its SecretSources.
	sources func() []object.Query
}

func shared(release Release) *releaseSecrets {
	return &releaseSecrets{release, sync.OnceValue(release.SecretSources)}
}

// secretUsers are those whose containers may repeat what one object holds.
type secretUsers struct {
	pods     []*corev1.Pod
	releases []Release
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

// secretSources returns what must be read before the subject's containers are quoted: a list for each of its pods,
// and one for each of its releases. None is empty.
func (s subject) secretSources() (lists [][]object.Query) {
	quoted, quotes := s.quotedPods()
	for _, pod := range quoted {
		lists = append(lists, secretsOf(pod))
	}
	for _, release := range s.Releases {
		if quotes {
			lists = append(lists, release.sources())
		}
	}
	return slices.DeleteFunc(lists, func(list []object.Query) bool { return len(list) == 0 })
}

func secretsOf(pod *corev1.Pod) (queries []object.Query) {
	for _, name := range pods.SecretNames(pod) {
		queries = append(queries, object.Query{Resource: object.Secrets, Namespace: pod.Namespace, Name: name})
	}
	return queries
}

// holderOf names a pod or a Secret as the holder of secrets.
func holderOf(resource object.Resource, o object.Object) object.Ref {
	return resource.Ref(o.GetNamespace(), o.GetName())
}

// maskInline masks the passwords in the specs of the subject's pods, which takes no request.
func (c *Collector) maskInline(s subject) {
	quoted, _ := s.quotedPods()
	for _, pod := range quoted {
		if found := pods.InlineSecrets(pod); len(found) > 0 {
			c.secrets.AddFrom(holderOf(object.Pods, pod), redact.PartOf(pods.PublicNames(pod)), found...)
		}
	}
}

// maskSecrets masks what the subjects' Secrets hold now. A Job may have filled them in since they were applied.
func (c *Collector) maskSecrets(ctx context.Context, subjects []subject) secretReads {
	ctx, cancel := context.WithTimeout(ctx, Patience)
	defer cancel()
	order, users := usersOf(subjects)
	reads := secretReads{}
	var mu sync.Mutex
	// Past the deadline each read must still be tried, for its error.
	workqueue.ParallelizeUntil(context.WithoutCancel(ctx), secretReaders, len(order), func(i int) {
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

// usersOf returns what is to be read for the subjects, the most urgent first, and for whom.
func usersOf(subjects []subject) (order []object.Query, users map[object.Query]*secretUsers) {
	users = map[object.Query]*secretUsers{}
	asked := map[*releaseSecrets]bool{}
	for i, s := range subjects {
		each := func(queries []object.Query, add func(*secretUsers)) {
			for _, q := range queries {
				if users[q] == nil && (i < Targets || len(order) < maxSecretReads) {
					order, users[q] = append(order, q), &secretUsers{}
				}
				if users[q] != nil {
					add(users[q])
				}
			}
		}
		quoted, quotes := s.quotedPods()
		for _, pod := range quoted {
			each(secretsOf(pod), func(u *secretUsers) { u.pods = append(u.pods, pod) })
		}
		for _, release := range s.Releases {
			if quotes && !asked[release] {
				asked[release] = true
				each(release.sources(), func(u *secretUsers) { u.releases = append(u.releases, release.Release) })
			}
		}
	}
	return order, users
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

func (c *Collector) mask(found object.Object, users *secretUsers) {
	for _, release := range users.releases {
		release.MaskSource(c.secrets, found)
	}
	secret, is := found.(*corev1.Secret)
	if !is || len(users.pods) == 0 {
		return
	}
	var names, values []string
	for _, pod := range users.pods {
		names = append(names, pods.PublicNames(pod)...)
	}
	for key, value := range secret.Data {
		values = append(values, redact.InSecret(key, string(value))...)
	}
	for key, value := range secret.StringData { // only a saved file has it
		values = append(values, redact.InSecret(key, value)...)
	}
	c.secrets.AddFrom(holderOf(object.Secrets, secret), redact.PartOf(names), values...)
}

// check reports whether the subject's containers must not be quoted, and the error, if a Secret could not be read.
// One who may never read a Secret still gets their words, masked by shape.
func (reads secretReads) check(s subject) (withheld bool, failure error) {
	for _, list := range s.secretSources() {
		for _, q := range list {
			switch err, asked := reads[q]; {
			case !asked:
				return true, nil
			case apierrors.IsForbidden(err):
				failure = err
			case err != nil:
				return true, err
			}
		}
	}
	return false, failure
}

func subjectsOf(results []*outcome.Result) []subject {
	subjects, releases := make([]subject, len(results)), map[Release]*releaseSecrets{}
	for i, r := range results {
		subjects[i].Verdict = r.Verdict
		for ; r != nil; r = r.Whole {
			release, is := r.Listing.Details.(Release)
			if !is {
				continue
			}
			if releases[release] == nil {
				releases[release] = shared(release)
			}
			subjects[i].Releases = append(subjects[i].Releases, releases[release])
		}
	}
	return subjects
}
