package cluster

import (
	"context"
	"fmt"
	"strings"

	"settled.k8s/module_utils/judge/kinds/k3s"
	"settled.k8s/module_utils/model/object"
)

// rancherSettings is where Rancher reports its version.
var rancherSettings = object.Resource{Group: "management.cattle.io", Version: "v3", Plural: "settings", Kind: "Setting"}

// The resources of OpenShift 4 and of OLM that CRDs stand in for.
var (
	ClusterVersions    = object.ClusterWide("config.openshift.io", "clusterversions", "ClusterVersion")
	ClusterOperators   = object.ClusterWide("config.openshift.io", "clusteroperators", "ClusterOperator")
	MachineConfigPools = object.ClusterWide("machineconfiguration.openshift.io", "machineconfigpools", "MachineConfigPool")

	OperatorGroups         = object.Namespaced("operators.coreos.com", "operatorgroups", "OperatorGroup")
	Subscriptions          = olmAlpha("subscriptions", "Subscription")
	InstallPlans           = olmAlpha("installplans", "InstallPlan")
	ClusterServiceVersions = olmAlpha("clusterserviceversions", "ClusterServiceVersion")
)

func olmAlpha(plural, kind string) object.Resource {
	r := object.Namespaced(OperatorGroups.Group, plural, kind)
	r.Version = "v1alpha1"
	return r
}

// installDefinitions serves the kinds of OpenShift, OLM, k3s and Rancher, without their schemas or defaults.
func (c *Cluster) installDefinitions(ctx context.Context) error {
	resources := []object.Resource{
		DeploymentConfigs, object.Namespaced("route.openshift.io", "routes", "Route"), k3s.HelmCharts,
		k3s.HelmChartConfigs, rancherSettings, ClusterVersions, ClusterOperators, MachineConfigPools,
		OperatorGroups, Subscriptions, InstallPlans, ClusterServiceVersions, olmAlpha("catalogsources", "CatalogSource"),
	}
	client := c.Client.CoreV1().RESTClient()
	for _, r := range resources {
		scope, short, status := "Cluster", "", "status: {}"
		if r.Namespaced {
			scope = "Namespaced"
		}
		if r == rancherSettings {
			status = ""
		}
		if r == DeploymentConfigs {
			short = "dc"
		}
		definition := fmt.Sprintf(`
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: %s}
spec:
  group: %s
  scope: %s
  names: {kind: %s, plural: %s, singular: %s, shortNames: [%s]}
  versions:
  - {name: %s, served: true, storage: true, subresources: {%s}, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
`, r, r.Group, scope, r.Kind, r.Plural, strings.ToLower(r.Kind), short, r.Version, status)
		err := client.Post().AbsPath("/apis/apiextensions.k8s.io/v1/customresourcedefinitions").
			SetHeader("Content-Type", "application/yaml").Body([]byte(definition)).Do(ctx).Error()
		if err != nil {
			return err
		}
	}
	for _, r := range resources {
		if err := c.await(
			ctx, "kube-apiserver",
			func() error { return client.Get().AbsPath("/apis", r.APIVersion(), r.Plural).Do(ctx).Error() },
		); err != nil {
			return err
		}
	}
	return nil
}

// DeploymentConfigs is the resource that a CRD stands in for.
var DeploymentConfigs = object.Namespaced("apps.openshift.io", "deploymentconfigs", "DeploymentConfig")
