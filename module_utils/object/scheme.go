package object

import (
	routev1 "github.com/openshift/api/route/v1"
	openshiftapps "github.com/openshift/client-go/apps/clientset/versioned/scheme"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
)

// Scheme holds the types that rules read. Objects of other kinds are unstructured.
var Scheme = newScheme()

func newScheme() *runtime.Scheme {
	scheme := runtime.NewScheme()
	builder := runtime.NewSchemeBuilder(
		corev1.AddToScheme, appsv1.AddToScheme, batchv1.AddToScheme, storagev1.AddToScheme,
		openshiftapps.AddToScheme, routev1.Install, metav1.AddMetaToScheme,
	)
	utilruntime.Must(builder.AddToScheme(scheme))
	metav1.AddToGroupVersion(scheme, metav1.SchemeGroupVersion)
	return scheme
}

// GroupVersionKind is the type of the resource's objects.
func (r Resource) GroupVersionKind() schema.GroupVersionKind {
	return r.GroupKind().WithVersion(r.Version)
}

// GroupVersionResource is the resource as a client names it.
func (r Resource) GroupVersionResource() schema.GroupVersionResource {
	return schema.GroupVersionResource{Group: r.Group, Version: r.Version, Resource: r.Plural}
}

// Fields returns o as nested maps, which the caller must not change.
func Fields(o Object) map[string]any {
	if loose, ok := o.(*unstructured.Unstructured); ok {
		return loose.Object
	}
	// The conversion fails only for types that JSON cannot hold, and API types are none.
	fields, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(o)
	return fields
}
