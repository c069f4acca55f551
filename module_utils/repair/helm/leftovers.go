package helm

import (
	"context"

	helmv3 "helm.sh/helm/v3/pkg/release"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/dynamic"

	"settled.k8s/module_utils/judge/manifest"
	"settled.k8s/module_utils/judge/release"
	"settled.k8s/module_utils/model/object"
)

// DeleteHooks deletes the objects that some hooks of a failed revision have made, and returns those that it has
// deleted. Like a repair, it spares what is older than the revision, is another release's, or holds or owns data.
func DeleteHooks(
	ctx context.Context, server Server, storage release.Storage, failure release.Failure, hooks []release.Hook,
) (deleted []object.Ref, _ error) {
	client, err := dynamic.NewForConfig(server.Config())
	if err != nil {
		return nil, err
	}
	r := &Repair{
		cluster: &cluster{client, server}, owners: map[string]*dataOwners{},
		scope: scope{name: storage.Name, namespace: failure.ObjectNamespace(storage.Namespace)},
	}
	for _, h := range hooks {
		objects, _ := manifest.Objects(h.Manifest) // Helm has made nothing of one that cannot be read
		for _, wanted := range objects {
			o := &hookObject{manifest: wanted}
			o.address, err = r.cluster.locate(ctx, wanted, r.scope.namespace, "")
			if meta.IsNoMatchError(err) || wanted.GetName() == "" {
				continue
			}
			remove := false
			if err == nil {
				remove, err = r.isLeftover(ctx, failure, h, o)
			}
			if remove && err == nil {
				err = r.deleteHookObject(ctx, o)
			}
			if err != nil {
				return deleted, err
			}
			if remove {
				deleted = append(deleted, o.ref())
			}
		}
	}
	return deleted, nil
}

func (r *Repair) isLeftover(ctx context.Context, failure release.Failure, h release.Hook, o *hookObject) (bool, error) {
	var err error
	if o.live, err = r.cluster.get(ctx, o.address); err != nil || o.live == nil {
		return false, err
	}
	// A Secret that Helm deletes after each success is the only key to nothing.
	temporary := o.isSecret() && h.DeletedOn(helmv3.HookSucceeded)
	if o.live.GetCreationTimestamp().Time.Before(failure.Began) || r.scope.otherOwner(o.live) != "" ||
		(holdsData(o.address, o.live) != "" && !temporary) {
		return false, nil
	}
	loss, err := r.ownsData(ctx, o)
	return loss == "", err
}
