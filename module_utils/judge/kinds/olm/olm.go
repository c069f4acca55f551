// Package olm has the rules for the kinds of the Operator Lifecycle Manager, before its version 1.
// None of them has an observedGeneration.
package olm

import (
	"fmt"

	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/verdict"
)

const (
	group  = "operators.coreos.com"
	source = "operator-framework/operator-lifecycle-manager pkg/controller/"
)

func resource(version, plural, kind string) object.Resource {
	return object.Resource{Group: group, Version: version, Plural: plural, Kind: kind, Namespaced: true, HasStatus: true}
}

var (
	serviceVersions = resource("v1alpha1", "clusterserviceversions", "ClusterServiceVersion")
	installPlans    = resource("v1alpha1", "installplans", "InstallPlan")
	catalogSources  = resource("v1alpha1", "catalogsources", "CatalogSource")
	operatorGroups  = resource("v1", "operatorgroups", "OperatorGroup")
)

// read reads an object by name. Without a name, there is none.
func read(c *rule.Context, r object.Resource, namespace, name string) object.ReadResult {
	if name == "" {
		return object.ReadResult{State: object.Loaded}
	}
	return c.Read(object.Query{Resource: r, Namespace: namespace, Name: name})
}

// unverifiable is for an install whose outcome may not be read. Only a CSV says that the operator runs.
func unverifiable(c *rule.Context, v verdict.Verdict, seen object.ReadResult) verdict.Verdict {
	if seen.State == object.Loading {
		return v.Unread(seen)
	}
	v = v.Wait(reason.Unverifiable,
		"has been installed, but its ClusterServiceVersion cannot be read to see whether it runs")
	return c.FailAfterGrace(v.Because(seen.Err), "unverifiable")
}

// groupFault says what is wrong with a namespace's OperatorGroups, or returns "". Without exactly one,
// OLM does nothing, and may say nothing.
func groupFault(c *rule.Context, namespace string) string {
	seen := c.Members(object.Query{Resource: operatorGroups, Namespace: namespace, Detail: object.Metadata})
	switch {
	case seen.State != object.Loaded || len(seen.Items) == 1:
		return ""
	case len(seen.Items) == 0:
		return "its namespace has no OperatorGroup"
	}
	return fmt.Sprintf("its namespace has %d OperatorGroups, and may have only one", len(seen.Items))
}
