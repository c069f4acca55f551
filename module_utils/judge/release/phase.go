package release

import (
	helmv3 "helm.sh/helm/v3/pkg/release"

	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/verdict"
)

// Phases lists the words that Phase returns, from the best to the worst.
var Phases = []string{
	"ready",
	"absent",
	"starting",
	"installing",
	"upgrading",
	"rolling_back",
	"uninstalling",
	"degraded",
	"stuck",
	"failed",
}

// Phase says in a word where a release stands. worst is the verdict, its own or a part's, that most keeps
// it from being ready.
func (d *Details) Phase(worst verdict.Verdict) string {
	var status helmv3.Status
	if d.Latest != nil {
		status = d.Latest.Info.Status
	}
	operations := map[helmv3.Status]string{
		helmv3.StatusPendingInstall: "installing", helmv3.StatusPendingUpgrade: "upgrading",
		helmv3.StatusPendingRollback: "rolling_back", helmv3.StatusUninstalling: "uninstalling",
	}
	switch {
	case Locked(status) && worst.Reason == reason.ReleaseStuck:
		return "stuck"
	case worst.Reason == reason.ReleaseUnreadable, d.Upcoming && worst.State == verdict.Failed:
		return "failed"
	case operations[status] != "":
		return operations[status]
	case d.Upcoming && status == "":
		return "installing"
	case d.Upcoming:
		return "upgrading"
	case status == "" && worst.Reason == reason.Terminating:
		return "uninstalling"
	case status == "":
		return "absent"
	case status != helmv3.StatusDeployed:
		return "failed"
	case worst.State == verdict.Failed, worst.Reason.Fault(), worst.Reason == reason.NotFound:
		return "degraded"
	case worst.State == verdict.Ready, d.Counts && worst.Subject.Kind == Kind && worst.Reason == reason.Progressing:
		return "ready"
	}
	return "starting"
}

// LastGood is the newest revision that Helm finished and that is not known to be broken, or 0.
func (d *Details) LastGood(phase string) int {
	if d.Latest != nil && d.Latest.Info.Status == helmv3.StatusDeployed && phase != "degraded" && !d.NeverRan {
		return d.Entries[0].Revision
	}
	return d.Fallback
}
