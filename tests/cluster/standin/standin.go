// Package standin has small stand-ins for what the test cluster lacks: OpenShift's DeploymentConfig
// controllers and cluster status, OLM, k3s's helm-controller and, without root, the kubelet. None of it is in the product.
package standin

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/dynamic/dynamicinformer"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"

	"settled.k8s/module_utils/judge/kinds/k3s"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/tests/cluster"
)

// controllers share their clients and caches. Each pass makes what steps it can; one that fails,
// as it does on a stale cache, is made again by a later pass.
type controllers struct {
	ctx     context.Context
	client  kubernetes.Interface
	dynamic dynamic.Interface
	typed   informers.SharedInformerFactory
	custom  dynamicinformer.DynamicSharedInformerFactory
}

// Start runs the stand-ins until ctx ends.
func Start(ctx context.Context, config *rest.Config, simulateNode bool) error {
	c := &controllers{ctx: ctx, client: kubernetes.NewForConfigOrDie(config), dynamic: dynamic.NewForConfigOrDie(config)}
	c.typed, c.custom = informers.NewSharedInformerFactory(c.client, 0), dynamicinformer.NewDynamicSharedInformerFactory(c.dynamic, 0)
	changed := make(chan struct{}, 1)
	wake := func(any) {
		select {
		case changed <- struct{}{}:
		default:
		}
	}
	for _, informer := range []cache.SharedIndexInformer{
		c.typed.Core().V1().Pods().Informer(), c.typed.Core().V1().ReplicationControllers().Informer(), c.typed.Batch().V1().Jobs().Informer(),
		c.informer(cluster.DeploymentConfigs), c.informer(k3s.HelmCharts), c.informer(k3s.HelmChartConfigs),
		c.informer(cluster.ClusterOperators), c.informer(cluster.OperatorGroups), c.informer(cluster.Subscriptions),
		c.informer(cluster.InstallPlans), c.informer(cluster.ClusterServiceVersions),
	} {
		if _, err := informer.AddEventHandler(
			cache.ResourceEventHandlerFuncs{AddFunc: wake, DeleteFunc: wake, UpdateFunc: func(_, o any) { wake(o) }},
		); err != nil {
			return err
		}
	}
	c.typed.Start(ctx.Done())
	c.custom.Start(ctx.Done())
	c.typed.WaitForCacheSync(ctx.Done())
	c.custom.WaitForCacheSync(ctx.Done())
	if err := c.reportSettledCluster(); err != nil {
		return err
	}
	passes := []func(){c.deployConfigs, c.installCharts, c.flapOperators, c.resolveSubscriptions, c.installOperators}
	if simulateNode {
		if err := c.registerNode(); err != nil {
			return err
		}
		passes = append(passes, c.runPods)
	}
	go func() {
		for ctx.Err() == nil {
			for _, pass := range passes {
				pass()
			}
			time.Sleep(30 * time.Millisecond)
			select {
			case <-changed:
			case <-time.After(time.Second):
			}
		}
	}()
	return nil
}

func (c *controllers) informer(r object.Resource) cache.SharedIndexInformer {
	return c.custom.ForResource(r.GroupVersionKind().GroupVersion().WithResource(r.Plural)).Informer()
}

func (c *controllers) all(r object.Resource) []*unstructured.Unstructured {
	var all []*unstructured.Unstructured
	for _, item := range c.informer(r).GetStore().List() {
		if o, ok := item.(*unstructured.Unstructured); ok && o.GetDeletionTimestamp() == nil {
			all = append(all, o)
		}
	}
	return all
}

// empower gives a new service account all rights, and reports whether it has them.
func (c *controllers) empower(namespace, account string) bool {
	_, err := c.client.CoreV1().ServiceAccounts(namespace).
		Create(c.ctx, &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Name: account}}, metav1.CreateOptions{})
	if err == nil || apierrors.IsAlreadyExists(err) {
		_, err = c.client.RbacV1().ClusterRoleBindings().Create(c.ctx, &rbacv1.ClusterRoleBinding{
			ObjectMeta: metav1.ObjectMeta{Name: namespace + "-" + account},
			RoleRef:    rbacv1.RoleRef{Kind: "ClusterRole", Name: "cluster-admin"},
			Subjects:   []rbacv1.Subject{{Kind: "ServiceAccount", Namespace: namespace, Name: account}},
		}, metav1.CreateOptions{})
	}
	return err == nil || apierrors.IsAlreadyExists(err)
}

// hostTool returns the spec of a pod whose container has one of the host's programs at /bin/NAME.
func hostTool(container corev1.Container, name, hostPath string) corev1.PodSpec {
	spec := corev1.PodSpec{TerminationGracePeriodSeconds: new(int64(1))}
	container.Image, container.TerminationMessagePolicy = cluster.Registry+"busybox:"+cluster.Tags[0], corev1.TerminationMessageFallbackToLogsOnError
	for _, mount := range [][3]string{{"tool", hostPath, "/bin/" + name}, {"lib", "/lib", "/lib"}, {"lib64", "/lib64", "/lib64"}} {
		spec.Volumes = append(
			spec.Volumes,
			corev1.Volume{
				Name: mount[0], VolumeSource: corev1.VolumeSource{HostPath: &corev1.HostPathVolumeSource{Path: mount[1]}},
			},
		)
		container.VolumeMounts = append(container.VolumeMounts, corev1.VolumeMount{Name: mount[0], MountPath: mount[2], ReadOnly: true})
	}
	spec.Containers = []corev1.Container{container}
	return spec
}
