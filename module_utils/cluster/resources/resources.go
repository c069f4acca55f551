// Package resources returns the objects that a wait was about, whole. The mirrors keep only what rules read.
package resources

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"maps"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/outcome"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/verdict"
	"settled.k8s/module_utils/text/lazy"
	"settled.k8s/module_utils/text/redact"
)

const (
	// MaxBytes bounds the objects of one result, as JSON. Ansible holds several copies of a result.
	MaxBytes = 16 << 20
	// Up to this many objects of one kind and namespace are read one by one.
	fewObjects = 8
	patience   = 20 * time.Second
)

// Source is a cluster.
type Source interface {
	// Whole shows visit each object that q matches, as the server sent it.
	Whole(ctx context.Context, q object.Query, visit func(*unstructured.Unstructured) error) error
}

// Options says what to leave out.
type Options struct {
	SecretData bool
	// Hidden are paths such as metadata.managedFields.
	Hidden [][]string
}

var errTooLarge = reason.InvalidArguments.Errorf(
	"include: the resources are larger than the limit of %d MiB; select fewer, or use hidden_fields", MaxBytes>>20)

// identity has the name too, because the tags of an ImageStream all have its UID.
type identity struct {
	uid  types.UID
	name string
}

func identityOf(o object.Object) identity { return identity{o.GetUID(), o.GetName()} }

type reader struct {
	Options
	mu    sync.Mutex
	whole map[identity]map[string]any
	bytes int
}

// Read returns the objects in the order of the results. One that has been deleted since is as it was last seen.
func Read(ctx context.Context, source Source, results []*outcome.Result, options Options) ([]map[string]any, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	r := &reader{Options: options, whole: map[identity]map[string]any{}}
	var found []*verdict.Found
	groups := map[object.Query][]string{}
	for _, result := range outcome.Flatten(results) {
		if result.Listing.Found == nil {
			continue
		}
		if _, listed := r.whole[identityOf(result.Listing.Found)]; !listed {
			found, r.whole[identityOf(result.Listing.Found)] = append(found, result.Listing.Found), nil
			groups[result.Listing.Found.Among] = append(groups[result.Listing.Found.Among], result.Listing.Found.GetName())
		}
	}
	reads, ctx := errgroup.WithContext(ctx)
	reads.SetLimit(16)
	for q, names := range groups {
		reads.Go(func() error { return r.readGroup(ctx, source, q, names) })
	}
	if err := reads.Wait(); err != nil {
		return nil, err
	}
	all := make([]map[string]any, len(found))
	for i, f := range found {
		if r.whole[identityOf(f)] == nil {
			last := &unstructured.Unstructured{Object: runtime.DeepCopyJSON(object.Fields(f.Object))}
			last.SetGroupVersionKind(f.Among.GroupVersionKind())
			last.SetManagedFields(nil) // only their times were kept
			if err := r.keep(last); err != nil {
				return nil, err
			}
		}
		all[i] = r.whole[identityOf(f)]
	}
	return all, nil
}

func (r *reader) readGroup(ctx context.Context, source Source, q object.Query, names []string) error {
	if len(names) > fewObjects {
		if err := source.Whole(ctx, q, r.keep); !apierrors.IsForbidden(err) {
			return err
		}
	}
	var reads errgroup.Group
	reads.SetLimit(fewObjects)
	for _, name := range names {
		one := object.Query{Resource: q.Resource, Namespace: q.Namespace, Name: name}
		reads.Go(func() error { return source.Whole(ctx, one, r.keep) })
	}
	return reads.Wait()
}

func (r *reader) keep(o *unstructured.Unstructured) error {
	id := identityOf(o)
	r.mu.Lock()
	defer r.mu.Unlock()
	if before, wanted := r.whole[id]; !wanted || before != nil {
		return nil
	}
	if o.GetKind() == object.Secrets.Kind && !r.SecretData {
		dropSecretData(o)
	}
	hide(o.Object, r.Hidden)
	data, _ := json.Marshal(o.Object) // it came from JSON
	r.whole[id], r.bytes = o.Object, r.bytes+len(data)
	if r.bytes > MaxBytes {
		return errTooLarge
	}
	return nil
}

// Tools keep a copy of what they applied in an annotation. Some pack it, so that no search would find the data.
var appliedCopies = lazy.Regexp(`(?i)last-applied|applied$|/original$|token-secret\.value`)

// dropSecretData removes the data, and every annotation that repeats any of it.
func dropSecretData(o *unstructured.Unstructured) {
	var secrets redact.Secrets
	values := map[string]bool{} // for those that are too short to be searched for
	data, _, _ := unstructured.NestedStringMap(o.Object, "data")
	for _, encoded := range data {
		plain, _ := base64.StdEncoding.DecodeString(encoded) // the server encoded it
		secrets.Add(encoded, string(plain))
		values[encoded], values[strings.TrimSpace(string(plain))] = true, true
	}
	delete(o.Object, "data")
	annotations := o.GetAnnotations()
	maps.DeleteFunc(annotations, func(key, value string) bool {
		holdsCopy := strings.Contains(value, `"data"`) || strings.Contains(value, `"stringData"`)
		repeats := values[strings.TrimSpace(value)] || secrets.Scrub(value) != redact.Clean(value)
		return appliedCopies().MatchString(key) || holdsCopy || repeats
	})
	o.SetAnnotations(annotations)
}
