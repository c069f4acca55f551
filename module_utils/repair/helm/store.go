package helm

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"

	helmv3 "helm.sh/helm/v3/pkg/release"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"

	"settled.k8s/module_utils/judge/release"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/reason"
)

// ErrRaced means that someone else has written to the release since it was judged.
var ErrRaced = errors.New("another writer has changed the release")

// body is a record's JSON, of which only what is meant to change is ever decoded.
// Helm's own structs would drop the fields of other versions, such as apply_method.
type body map[string]json.RawMessage

func (b body) with(key string, value any) body {
	changed := maps.Clone(b)
	changed[key], _ = json.Marshal(value) // all that is passed here can be encoded
	return changed
}

func (b body) info() body {
	fields := body{}
	_ = json.Unmarshal(b["info"], &fields) // release.Parse has accepted it
	return fields
}

func (b body) status() (status helmv3.Status) {
	_ = json.Unmarshal(b.info()["status"], &status) // likewise
	return status
}

// info is fields to set in a body's info, or to remove if they are nil.
type info map[string]any

func (b body) withInfo(fields info) body {
	changed := b.info()
	for key, value := range fields {
		changed = changed.with(key, value)
		if value == nil {
			delete(changed, key)
		}
	}
	return b.with("info", changed)
}

// record is a revision as it is stored.
type record struct {
	// Record is the revision as it was read. It does not follow changes to the body.
	*release.Record
	object *unstructured.Unstructured
	body   body
}

// store reads and writes the records of one release. Every write is conditional.
type store struct {
	release.Storage
	objects dynamic.ResourceInterface
}

func (s store) get(ctx context.Context, revision int) (*record, error) {
	o, err := persist(ctx, func(bool) (*unstructured.Unstructured, error) {
		return s.objects.Get(ctx, s.RecordName(revision), metav1.GetOptions{})
	})
	if err != nil {
		return nil, raced(err)
	}
	word := object.Text(o, "data", "release")
	stored := []byte(word)
	if s.Driver == object.Secrets {
		stored, _ = base64.StdEncoding.DecodeString(word) // the server encoded it
	}
	r := &record{object: o}
	data, err := release.Unpack(stored)
	if err == nil {
		r.Record, err = release.Parse(data)
	}
	if err == nil {
		err = json.Unmarshal(data, &r.body)
	}
	if err != nil {
		return nil, reason.ReleaseUnreadable.Errorf("the record %s cannot be read: %w", o.GetName(), err)
	}
	return r, nil
}

// encode returns the record's object with its body. The status label always follows the body.
func (s store) encode(r *record) (*unstructured.Unstructured, error) {
	data, err := json.Marshal(r.body)
	if err != nil {
		return nil, fmt.Errorf("encoding the record %s: %w", r.object.GetName(), err)
	}
	stored := release.Pack(data)
	if s.Driver == object.Secrets {
		stored = base64.StdEncoding.AppendEncode(nil, stored)
	}
	o := r.object.DeepCopy()
	return o, errors.Join(
		unstructured.SetNestedField(o.Object, string(stored), "data", "release"),
		unstructured.SetNestedField(o.Object, r.body.status().String(), "metadata", "labels", "status"),
	)
}

// put creates the record, or updates it if it is still at the resourceVersion that was read.
func (s store) put(ctx context.Context, r *record) error {
	o, err := s.encode(r)
	if err != nil {
		return err
	}
	stored, err := persist(ctx, func(repeat bool) (*unstructured.Unstructured, error) {
		stored, err := s.send(ctx, o)
		if !repeat || !errors.Is(raced(err), ErrRaced) {
			return stored, err
		}
		// The other writer may be the try whose answer was lost.
		stored, readErr := s.objects.Get(ctx, o.GetName(), metav1.GetOptions{})
		if readErr != nil || sameRecord(stored, o) {
			return stored, readErr
		}
		return nil, err
	})
	if err != nil {
		return raced(err)
	}
	r.object = stored
	return nil
}

func (s store) send(ctx context.Context, o *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	if o.GetResourceVersion() == "" {
		return s.objects.Create(ctx, o, metav1.CreateOptions{FieldManager: fieldManager})
	}
	return s.objects.Update(ctx, o, metav1.UpdateOptions{FieldManager: fieldManager})
}

// sameRecord tells the writes of two repairs apart by their heartbeats.
func sameRecord(a, b *unstructured.Unstructured) bool {
	same := func(key string) bool { return a.GetAnnotations()[key] == b.GetAnnotations()[key] }
	return reflect.DeepEqual(a.Object["data"], b.Object["data"]) && same(release.Heartbeat) && same(release.FailedWith)
}

func (s store) remove(ctx context.Context, o object.Object) error {
	return raced(deleteFrom(ctx, s.objects, o.GetName(), metav1.DeleteOptions{Preconditions: unchanged(o)}))
}

func raced(err error) error {
	if apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) || apierrors.IsNotFound(err) {
		return ErrRaced
	}
	return err
}
