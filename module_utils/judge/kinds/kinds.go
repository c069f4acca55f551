// Package kinds fills the registry. Each kind is one file, in the package of its API family.
package kinds

import (
	_ "settled.k8s/module_utils/judge/kinds/apps"  // Deployments, StatefulSets, DaemonSets and ReplicaSets
	_ "settled.k8s/module_utils/judge/kinds/batch" // Jobs and CronJobs
	_ "settled.k8s/module_utils/judge/kinds/core"  // the rest of Kubernetes' own
	_ "settled.k8s/module_utils/judge/kinds/k3s"
	_ "settled.k8s/module_utils/judge/kinds/olm"       // the Operator Lifecycle Manager's
	_ "settled.k8s/module_utils/judge/kinds/openshift" // OpenShift's
	_ "settled.k8s/module_utils/judge/kinds/operators" // those that come from CRDs
	_ "settled.k8s/module_utils/judge/kinds/rules"     // those whose rule is data
)
