package object

// Namespaced describes a resource in version v1 of its group.
func Namespaced(group, plural, kind string) Resource {
	return Resource{Group: group, Version: "v1", Plural: plural, Kind: kind, Namespaced: true}
}

// ClusterWide is Namespaced for a resource that has no namespace.
func ClusterWide(group, plural, kind string) Resource {
	return Resource{Group: group, Version: "v1", Plural: plural, Kind: kind}
}

// The resources that code outside their own kind's package reads.
var (
	Pods                   = Namespaced("", "pods", "Pod")
	PersistentVolumeClaims = Namespaced("", "persistentvolumeclaims", "PersistentVolumeClaim")
	Secrets                = Namespaced("", "secrets", "Secret")
	ConfigMaps             = Namespaced("", "configmaps", "ConfigMap")
	Events                 = Namespaced("", "events", "Event")
	Nodes                  = ClusterWide("", "nodes", "Node")
	StorageClasses         = ClusterWide("storage.k8s.io", "storageclasses", "StorageClass")
	Definitions            = ClusterWide("apiextensions.k8s.io", "customresourcedefinitions", "CustomResourceDefinition")
	Deployments            = Namespaced("apps", "deployments", "Deployment")
	ReplicaSets            = Namespaced("apps", "replicasets", "ReplicaSet")
	Jobs                   = Namespaced("batch", "jobs", "Job")
)
