package standin

import (
	"errors"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"settled.k8s/module_utils/model/object"
	"settled.k8s/tests/cluster"
)

var deployments = object.Namespaced("apps", "deployments", "Deployment")

// installOperators creates the CSVs of approved plans, and runs each one's Deployment. It subscribes to no dependency.
func (c *controllers) installOperators() {
	for _, plan := range c.all(cluster.InstallPlans) {
		approved, _, _ := unstructured.NestedBool(plan.Object, "spec", "approved")
		if !approved || statusField(plan, "phase") != "RequiresApproval" {
			continue
		}
		names, _, _ := unstructured.NestedStringSlice(plan.Object, "spec", "clusterServiceVersionNames")
		var err error
		for _, name := range names {
			fields := tree{"spec": csvSpec(name)}
			err = errors.Join(err, c.ensure(cluster.ClusterServiceVersions, plan.GetNamespace(), name, fields, tree{}))
		}
		if err == nil {
			_ = c.report(cluster.InstallPlans, plan, tree{"phase": "Complete", "conditions": conditionsOf("Installed")})
		}
	}
	c.runNewestCSVs()
}

// csvSpec gives the package broken an image that cannot run.
func csvSpec(csv string) tree {
	name, version, _ := strings.Cut(csv, ".v")
	image, labels := cluster.Registry+"busybox:"+cluster.Tags[0], tree{"app": name}
	if name == "broken" {
		image = cluster.Registry + "busybox:Not A Tag"
	}
	pod := tree{"terminationGracePeriodSeconds": 0, "containers": []tree{{
		"name": "manager", "image": image, "command": []string{"httpd", "-f", "-p", "8080"},
		"readinessProbe": tree{"tcpSocket": tree{"port": 8080}, "periodSeconds": 1},
	}}}
	template := tree{"metadata": tree{"labels": labels}, "spec": pod}
	return tree{"version": version, "install": tree{"strategy": "deployment", "spec": tree{"deployments": []tree{{
		"name": name,
		"spec": tree{"selector": tree{"matchLabels": labels}, "template": template},
	}}}}}
}

// runNewestCSVs hands a package's Deployment to its new CSV, and deletes the old one once that has succeeded.
func (c *controllers) runNewestCSVs() {
	all := c.all(cluster.ClusterServiceVersions)
	for _, csv := range all {
		name, _, _ := strings.Cut(csv.GetName(), ".v")
		if statusField(csv, "phase") == "Succeeded" {
			continue
		}
		if !c.deploy(csv) {
			_ = c.report(cluster.ClusterServiceVersions, csv, tree{"phase": "Installing", "reason": "InstallWaiting"})
			continue
		}
		_ = c.report(cluster.ClusterServiceVersions, csv, tree{"phase": "Succeeded", "reason": "InstallSucceeded"})
		for _, old := range all {
			if old.GetNamespace() == csv.GetNamespace() && strings.HasPrefix(old.GetName(), name+".v") &&
				statusField(old, "phase") == "Succeeded" {
				_ = c.custodian(cluster.ClusterServiceVersions, old.GetNamespace()).Delete(c.ctx, old.GetName(), metav1.DeleteOptions{})
			}
		}
	}
}

// deploy reports whether the CSV's Deployment is available.
func (c *controllers) deploy(csv *unstructured.Unstructured) bool {
	listed, _, _ := unstructured.NestedSlice(csv.Object, "spec", "install", "spec", "deployments")
	if len(listed) == 0 {
		return false
	}
	entry, _ := listed[0].(tree)
	name, _ := entry["name"].(string)
	o := &unstructured.Unstructured{Object: tree{"spec": entry["spec"]}}
	o.SetGroupVersionKind(deployments.GroupVersionKind())
	o.SetName(name)
	o.SetLabels(map[string]string{"olm.owner": csv.GetName()})
	o.SetOwnerReferences([]metav1.OwnerReference{{
		APIVersion: csv.GetAPIVersion(), Kind: csv.GetKind(), Name: csv.GetName(), UID: csv.GetUID(),
		Controller: new(false),
	}})
	o, err := c.custodian(deployments, csv.GetNamespace()).Apply(c.ctx, name, o, metav1.ApplyOptions{FieldManager: "olm"})
	if err != nil {
		return false
	}
	available, _, _ := unstructured.NestedInt64(o.Object, "status", "availableReplicas")
	return available > 0
}
