package helm

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"helm.sh/helm/v3/pkg/kube"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/cli-runtime/pkg/resource"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/discovery/cached/memory"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/restmapper"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"
)

// Under any other name, Helm 4's next upgrade would meet a conflict on each field that a rollback set.
const fieldManager = "helm"

// applier is Helm's client, with a rollback's update done as the release needs it.
type applier struct {
	*kube.Client
	getter getter
	// baselines are the manifests of the revisions to undo. Any of them may have been applied, or half of it.
	baselines []string
	// serverSide is set for a release that Helm 4 applies on the server.
	serverSide bool
}

func newApplier(ctx context.Context, config *rest.Config, namespace string) *applier {
	kube.ManagedFieldsManager = fieldManager
	config = rest.CopyConfig(config)
	config.Transport = whileWanted{ctx, config.Transport}
	g := getter{config, namespace, memory.NewMemCacheClient(discovery.NewDiscoveryClientForConfigOrDie(config))}
	return &applier{Client: kube.New(g), getter: g}
}

// Update brings the cluster to target, and removes what any of the baselines added.
func (a *applier) Update(latest, target kube.ResourceList, _ bool) (*kube.Result, error) {
	result := &kube.Result{}
	if a.serverSide {
		for _, info := range target {
			if err := applyOnServer(info); err != nil {
				return result, err
			}
		}
	}
	for i, manifest := range a.baselines {
		baseline, err := latest, error(nil)
		if i > 0 {
			if baseline, err = a.Build(strings.NewReader(manifest), false); err != nil {
				continue // it has kinds that the server does not, so it was never applied
			}
		}
		if a.serverSide {
			_, err = a.Client.Update(baseline.Difference(target), nil, false)
		} else {
			_, err = a.UpdateThreeWayMerge(baseline, copyOf(target), false)
		}
		if err != nil {
			return result, err
		}
	}
	return result, nil
}

// copyOf protects the manifest's objects, which Helm replaces with the live ones.
func copyOf(list kube.ResourceList) kube.ResourceList {
	copied := make(kube.ResourceList, len(list))
	for i, info := range list {
		each := *info
		each.Object = info.Object.DeepCopyObject()
		copied[i] = &each
	}
	return copied
}

func applyOnServer(info *resource.Info) error {
	data, err := json.Marshal(info.Object)
	if err == nil {
		helper := resource.NewHelper(info.Client, info.Mapping).WithFieldManager(fieldManager)
		_, err = helper.Patch(info.Namespace, info.Name, types.ApplyPatchType, data, &metav1.PatchOptions{Force: new(true)})
	}
	if err != nil {
		return fmt.Errorf("applying %s: %w", info.ObjectName(), err)
	}
	return nil
}

// whileWanted sends no request once its context has ended.
type whileWanted struct {
	ctx  context.Context
	next http.RoundTripper
}

func (t whileWanted) RoundTrip(request *http.Request) (*http.Response, error) {
	if t.ctx.Err() != nil {
		return nil, context.Cause(t.ctx)
	}
	return t.next.RoundTrip(request)
}

// getter gives Helm this connection, so that it never loads a kubeconfig by itself.
type getter struct {
	config    *rest.Config
	namespace string
	discovery discovery.CachedDiscoveryInterface
}

func (g getter) ToRESTConfig() (*rest.Config, error) { return rest.CopyConfig(g.config), nil }

func (g getter) ToDiscoveryClient() (discovery.CachedDiscoveryInterface, error) {
	return g.discovery, nil
}

func (g getter) ToRESTMapper() (meta.RESTMapper, error) {
	return restmapper.NewDeferredDiscoveryRESTMapper(g.discovery), nil
}

func (g getter) ToRawKubeConfigLoader() clientcmd.ClientConfig {
	return clientcmd.NewDefaultClientConfig(api.Config{}, &clientcmd.ConfigOverrides{Context: api.Context{Namespace: g.namespace}})
}
