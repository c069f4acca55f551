package report

import (
	"settled.k8s/module_utils/model/outcome"
	"settled.k8s/module_utils/text/redact"
)

// JobLog is the end of what one container of a Job or a hook has said.
type JobLog struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	Pod       string `json:"pod"`
	Container string `json:"container"`
	Log       string `json:"log"`
}

// JobLogs returns nil unless they were asked for.
func (rep Reporter) JobLogs(o outcome.Outcome) []JobLog {
	if o.JobLogs == nil {
		return nil
	}
	logs := make([]JobLog, len(o.JobLogs))
	for i, each := range o.JobLogs {
		logs[i] = JobLog{
			Kind: each.Of.Kind, Namespace: redact.Clean(each.Of.Namespace), Name: redact.Clean(each.Of.Name),
			Pod: each.Container.Pod.Name, Container: each.Container.Name, Log: rep.tail(each.Log),
		}
	}
	return logs
}
