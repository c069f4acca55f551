package change_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"regexp"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"settled.k8s/module_utils/explain/change"
)

const secret = "hunter"

// shown matches the paths of the only strings that may come out.
var shown = regexp.MustCompile(`^\.ObjectMeta\.(Labels|Annotations)\.key$|^\.Spec\.(` +
	`(Init)?Containers\.(Name|Image|Env\.Name|VolumeMounts\.Name|Resources\.(Limits|Requests)\.key|` +
	`(Env\.ValueFrom\.(Secret|ConfigMap)KeyRef|EnvFrom\.(Secret|ConfigMap)Ref)\.LocalObjectReference\.Name)|` +
	`Volumes\.(Name|VolumeSource\.(ConfigMap\.LocalObjectReference\.Name|Secret\.SecretName|PersistentVolumeClaim\.ClaimName))|` +
	`Resources\.(Limits|Requests)\.key|ImagePullSecrets\.Name|(Deprecated)?ServiceAccount(Name)?)$`)

// filler fills in a template, and keeps a way to change each of its fields.
type filler struct {
	*rand.Rand
	// gaps is the share of pointers, lists and maps that stay empty.
	gaps  float64
	edits []edit
}

type edit struct {
	path        string
	apply, undo func()
}

func (f *filler) text(path string) string {
	if shown.MatchString(path) {
		return fmt.Sprint("name", f.Uint64())
	}
	return fmt.Sprint(secret, f.Uint64())
}

// scalar returns a random value for v. It is invalid for a type that has parts.
func (f *filler) scalar(v reflect.Value, path string) reflect.Value {
	switch {
	case v.Type() == reflect.TypeFor[resource.Quantity]():
		return reflect.ValueOf(*resource.NewQuantity(f.Int64N(1<<40), resource.DecimalSI))
	case v.Type() == reflect.TypeFor[metav1.Time]():
		return reflect.ValueOf(metav1.Unix(f.Int64N(1<<31), 0))
	case v.Kind() == reflect.String:
		return reflect.ValueOf(f.text(path)).Convert(v.Type())
	case v.Kind() == reflect.Bool:
		return reflect.ValueOf(!v.Bool()).Convert(v.Type())
	case v.CanInt():
		return reflect.ValueOf(f.Int32()).Convert(v.Type())
	case v.CanUint():
		return reflect.ValueOf(v.Uint() + 1).Convert(v.Type())
	}
	return reflect.Value{}
}

func (f *filler) canSet(v, other reflect.Value, path string) {
	was := reflect.ValueOf(v.Interface())
	f.edits = append(f.edits, edit{path, func() { v.Set(other) }, func() { v.Set(was) }})
}

func (f *filler) fill(v reflect.Value, path string) {
	value := f.scalar(v, path)
	switch {
	case value.IsValid():
		v.Set(value)
		f.canSet(v, f.scalar(v, path), path)
	case v.Kind() == reflect.Struct:
		for i := range v.NumField() {
			if v.Field(i).CanSet() {
				f.fill(v.Field(i), path+"."+v.Type().Field(i).Name)
			}
		}
	case f.Float64() < f.gaps:
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		f.fill(v.Elem(), path)
		if !v.Elem().IsZero() {
			f.canSet(v, reflect.Zero(v.Type()), path)
		}
	case v.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		f.fill(v.Index(0), path)
		f.canSet(v, reflect.Zero(v.Type()), path)
	case v.Kind() == reflect.Map:
		key := reflect.ValueOf(f.text(path + ".key")).Convert(v.Type().Key())
		one := func() reflect.Value {
			m := reflect.MakeMap(v.Type())
			m.SetMapIndex(key, f.scalar(reflect.Zero(v.Type().Elem()), path))
			return m
		}
		v.Set(one())
		f.canSet(v, one(), path)
		f.canSet(v, reflect.Zero(v.Type()), path)
	}
}

func TestEveryChangeIsToldAndNoSecretIs(t *testing.T) {
	previous := &corev1.PodTemplateSpec{}
	for seed := range uint64(4) {
		f := filler{Rand: rand.New(rand.NewPCG(seed, 0))}
		if seed > 0 { // the first has every field
			f.gaps = 0.5
		}
		template := &corev1.PodTemplateSpec{}
		f.fill(reflect.ValueOf(template).Elem(), "")
		original := template.DeepCopy()
		check := func(what string, other *corev1.PodTemplateSpec) {
			for _, got := range [][]string{change.Between(other, template), change.Between(template, other)} {
				if len(got) == 0 || strings.Contains(strings.Join(got, " "), secret) {
					t.Errorf("seed %d, %s: got %q", seed, what, got)
				}
			}
		}
		for _, e := range f.edits {
			e.apply()
			check(e.path, original)
			e.undo()
		}
		check("another template", previous)
		got := change.Between(original, template)
		if got != nil {
			t.Errorf("seed %d: equal templates gave %q", seed, got)
		}
		previous = template
	}
}
