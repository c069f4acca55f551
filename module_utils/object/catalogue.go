package object

func namespaced(group, plural, kind string) Resource {
	return Resource{Group: group, Version: "v1", Plural: plural, Kind: kind, Namespaced: true}
}

func clusterWide(group, plural, kind string) Resource {
	return Resource{Group: group, Version: "v1", Plural: plural, Kind: kind}
}

// The resources that rules read.
var (
	Pods                      = namespaced("", "pods", "Pod")
	ReplicationControllers    = namespaced("", "replicationcontrollers", "ReplicationController")
	Services                  = namespaced("", "services", "Service")
	PersistentVolumeClaims    = namespaced("", "persistentvolumeclaims", "PersistentVolumeClaim")
	Secrets                   = namespaced("", "secrets", "Secret")
	ConfigMaps                = namespaced("", "configmaps", "ConfigMap")
	Events                    = namespaced("", "events", "Event")
	Deployments               = namespaced("apps", "deployments", "Deployment")
	ReplicaSets               = namespaced("apps", "replicasets", "ReplicaSet")
	StatefulSets              = namespaced("apps", "statefulsets", "StatefulSet")
	DaemonSets                = namespaced("apps", "daemonsets", "DaemonSet")
	ControllerRevisions       = namespaced("apps", "controllerrevisions", "ControllerRevision")
	Jobs                      = namespaced("batch", "jobs", "Job")
	DeploymentConfigs         = namespaced("apps.openshift.io", "deploymentconfigs", "DeploymentConfig")
	Routes                    = namespaced("route.openshift.io", "routes", "Route")
	HelmCharts                = namespaced("helm.cattle.io", "helmcharts", "HelmChart")
	HelmChartConfigs          = namespaced("helm.cattle.io", "helmchartconfigs", "HelmChartConfig")
	StorageClasses            = clusterWide("storage.k8s.io", "storageclasses", "StorageClass")
	CustomResourceDefinitions = clusterWide("apiextensions.k8s.io", "customresourcedefinitions", "CustomResourceDefinition")
	APIServices               = clusterWide("apiregistration.k8s.io", "apiservices", "APIService")
)

type entry struct {
	Resource
	shortNames    []string
	existenceOnly bool
}

func judged(r Resource, shortNames ...string) entry { return entry{r, shortNames, false} }
func inert(r Resource, shortNames ...string) entry  { return entry{r, shortNames, true} }

const (
	rbac       = "rbac.authorization.k8s.io"
	networking = "networking.k8s.io"
	admission  = "admissionregistration.k8s.io"
)

// catalogue lists the kinds that are resolved without asking the server.
var catalogue = []entry{
	judged(Deployments, "deploy"),
	judged(DeploymentConfigs, "dc"),
	judged(StatefulSets, "sts"),
	judged(DaemonSets, "ds"),
	judged(ReplicaSets, "rs"),
	judged(ReplicationControllers, "rc"),
	judged(Jobs),
	judged(Pods, "po"),
	judged(Services, "svc"),
	judged(PersistentVolumeClaims, "pvc"),
	judged(CustomResourceDefinitions, "crd", "crds"),
	judged(APIServices),
	judged(Routes),
	judged(HelmCharts),
	judged(clusterWide("", "nodes", "Node"), "no"),
	inert(Secrets),
	inert(ConfigMaps, "cm"),
	inert(StorageClasses, "sc"),
	inert(clusterWide("", "namespaces", "Namespace"), "ns"),
	inert(clusterWide("", "persistentvolumes", "PersistentVolume"), "pv"),
	inert(namespaced("", "serviceaccounts", "ServiceAccount"), "sa"),
	inert(namespaced("", "endpoints", "Endpoints"), "ep"),
	inert(namespaced("", "resourcequotas", "ResourceQuota"), "quota"),
	inert(namespaced("", "limitranges", "LimitRange"), "limits"),
	inert(namespaced("batch", "cronjobs", "CronJob"), "cj"),
	inert(namespaced("policy", "poddisruptionbudgets", "PodDisruptionBudget"), "pdb"),
	inert(Resource{Group: "autoscaling", Version: "v2", Plural: "horizontalpodautoscalers", Kind: "HorizontalPodAutoscaler", Namespaced: true}, "hpa"),
	inert(namespaced(networking, "ingresses", "Ingress"), "ing"),
	inert(namespaced(networking, "networkpolicies", "NetworkPolicy"), "netpol"),
	inert(clusterWide(networking, "ingressclasses", "IngressClass")),
	inert(namespaced(rbac, "roles", "Role")),
	inert(namespaced(rbac, "rolebindings", "RoleBinding")),
	inert(clusterWide(rbac, "clusterroles", "ClusterRole")),
	inert(clusterWide(rbac, "clusterrolebindings", "ClusterRoleBinding")),
	inert(clusterWide("scheduling.k8s.io", "priorityclasses", "PriorityClass"), "pc"),
	inert(clusterWide(admission, "mutatingwebhookconfigurations", "MutatingWebhookConfiguration")),
	inert(clusterWide(admission, "validatingwebhookconfigurations", "ValidatingWebhookConfiguration")),
}

// ExistenceOnly reports whether r is a built-in kind that has no rollout to wait for.
func (r Resource) ExistenceOnly() bool {
	for _, known := range catalogue {
		if known.Kind == r.Kind && known.Group == r.Group {
			return known.existenceOnly
		}
	}
	return false
}

// RunsPods reports whether r is a workload.
func (r Resource) RunsPods() bool {
	switch r {
	case Deployments, DeploymentConfigs, StatefulSets, DaemonSets, ReplicaSets, ReplicationControllers, Jobs, Pods:
		return true
	}
	return false
}

// KnownKinds lists the catalogue's kinds, for suggestions.
func KnownKinds() []string {
	kinds := make([]string, len(catalogue))
	for i, known := range catalogue {
		kinds[i] = known.Kind
	}
	return kinds
}
