package helm

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metainternalversion "k8s.io/apimachinery/pkg/apis/meta/internalversion"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"settled.k8s/module_utils/judge/kinds/k3s"
	"settled.k8s/module_utils/judge/manifest"
	"settled.k8s/module_utils/judge/release"
	"settled.k8s/module_utils/model/object"
)

// shelf is a cluster that has some objects, and answers each list of all namespaces with wideErr.
type shelf struct {
	objects []*unstructured.Unstructured
	wideErr error
}

func (s shelf) List(_ context.Context, q object.Query) (*metainternalversion.List, error) {
	if q.Namespace == "" && s.wideErr != nil {
		return nil, s.wideErr
	}
	list := &metainternalversion.List{}
	for _, o := range s.objects {
		if o.GetKind() == q.Kind && slices.Contains([]string{"", o.GetNamespace()}, q.Namespace) {
			list.Items = append(list.Items, o)
		}
	}
	return list, nil
}

func (s shelf) Get(_ context.Context, q object.Query) (object.Object, error) {
	return nil, apierrors.NewNotFound(schema.GroupResource{}, q.Name)
}

func TestWhoOwnsARelease(t *testing.T) {
	ended, end := context.WithCancel(t.Context())
	end() // or it would wait for the server that is down
	chart := func(namespace, target string) string {
		return fmt.Sprintf("kind: HelmChart, metadata: {name: web, namespace: %s}, spec: {targetNamespace: %s}",
			namespace, target)
	}
	flux := func(spec string) string {
		return "kind: HelmRelease, metadata: {name: app, namespace: flux-system}, spec: {" + spec + "}"
	}
	forbidden := apierrors.NewForbidden(schema.GroupResource{}, "", errors.New("no"))
	for name, c := range map[string]struct {
		object, label string
		wideErr       error
		// want is empty if it may be repaired.
		want string
	}{
		"a HelmChart elsewhere":           {object: chart("charts", "shop"), want: "helmchart/web in charts"},
		"a HelmChart of a namesake":       {object: chart("charts", "other")},
		"few rights, and the usual place": {object: chart("kube-system", "shop"), wideErr: forbidden, want: "k3s"},
		"few rights, and k3s's label":     {label: k3s.ConfigHashLabel, wideErr: forbidden, want: "a HelmChart"},
		"few rights, and no sign":         {wideErr: forbidden},
		"k3s's label, and no HelmChart":   {label: k3s.ConfigHashLabel},
		"a HelmRelease": {object: flux("releaseName: web, storageNamespace: shop"),
			want: "HelmRelease app"},
		"a HelmRelease of a namesake":       {object: flux("releaseName: web")},
		"a HelmRelease of another name":     {object: flux("storageNamespace: shop")},
		"Flux's label":                      {label: fluxLabel, want: "Flux"},
		"a server that does not say":        {wideErr: apierrors.NewServiceUnavailable("later"), want: "it is unknown"},
		"a server that has neither of them": {wideErr: apierrors.NewNotFound(schema.GroupResource{}, "")},
	} {
		cluster := shelf{wideErr: c.wideErr}
		if c.object != "" {
			objects, err := manifest.Objects("{apiVersion: example.test/v1, " + c.object + "}")
			if err != nil {
				t.Fatal(err)
			}
			cluster.objects = objects
		}
		latest := &metav1.PartialObjectMetadata{}
		latest.Labels = map[string]string{c.label: "x"}
		err := CheckUnowned(ended, cluster, &release.Details{
			Storage: release.Storage{Namespace: "shop", Name: "web"}, Latest: &release.Record{},
			Entries: []release.Entry{{Object: latest}},
		})
		if (err == nil) != (c.want == "") || !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
