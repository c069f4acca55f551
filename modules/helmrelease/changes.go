package helmrelease

import (
	"fmt"
	"slices"
	"strings"

	helmv3 "helm.sh/helm/v3/pkg/release"

	"settled.k8s/module_utils/judge/release"
	"settled.k8s/module_utils/repair/helm"
	"settled.k8s/module_utils/text/phrase"
	"settled.k8s/module_utils/text/redact"
)

// Repair is a write.
type Repair struct {
	Action       string   `json:"action"`
	FromRevision *int     `json:"from_revision"`
	ToRevision   *int     `json:"to_revision"`
	Objects      []Change `json:"objects"`
}

// Change is what a repair does to one object.
type Change struct {
	Action     string   `json:"action"`
	Kind       string   `json:"kind"`
	APIVersion string   `json:"api_version"`
	Namespace  string   `json:"namespace"`
	Name       string   `json:"name"`
	Fields     []string `json:"fields"`
	Why        string   `json:"why"`
}

type diff struct {
	BeforeHeader string `json:"before_header"`
	AfterHeader  string `json:"after_header"`
	Before       string `json:"before"`
	After        string `json:"after"`
}

// The message names this many objects for each action. The result and the diff have them all.
const namedChanges = 10

func (w writer) repairOf(r *request) Repair {
	done := Repair{Action: "none", Objects: []Change{}}
	if r.Plan == nil {
		return done
	}
	done.Action, done.FromRevision, done.ToRevision = r.Plan.Action, orNull(r.Plan.From()), orNull(r.Plan.To)
	for _, c := range r.Changes {
		fields := []string{}
		for _, field := range c.Fields {
			fields = append(fields, w.Line(field))
		}
		done.Objects = append(done.Objects, Change{
			Action: c.Action, Kind: redact.Clean(c.Object.Kind), APIVersion: redact.Clean(c.Object.APIVersion),
			Namespace: redact.Clean(c.Object.Namespace), Name: redact.Clean(c.Object.Name), Fields: fields, Why: w.Line(c.Why),
		})
	}
	return done
}

func (c Change) short() string { return strings.ToLower(c.Kind) + "/" + c.Name }

// summary has a line for each action. After a real run, only what was spared is news.
func (r Repair) summary(checkMode bool) (lines []string) {
	for _, action := range []string{helm.RunHook, helm.Create, helm.Modify, helm.Delete, helm.Spare} {
		var names []string
		for _, c := range r.Objects {
			if action == helm.Spare && c.spares() {
				names = append(names, fmt.Sprintf("%s (%s)", c.short(), c.Why))
			} else if c.Action == action {
				names = append(names, c.short())
			}
		}
		if len(names) > 0 && checkMode {
			lines = append(lines, fmt.Sprintf("Would %s: %s.", action, phrase.Some(names, namedChanges)))
		} else if len(names) > 0 && action == helm.Spare {
			lines = append(lines, fmt.Sprintf("Spared: %s.", phrase.Some(names, namedChanges)))
		}
	}
	return lines
}

// spares reports whether the object, or some of its fields, stay as they are.
func (c Change) spares() bool {
	return c.Action == helm.Spare || (c.Action == helm.Modify && c.Why != "")
}

func (r Repair) spares() bool { return slices.ContainsFunc(r.Objects, Change.spares) }

// diffOf names objects and fields, and shows no value: any of them may be a secret.
func diffOf(plan release.Plan, changes []Change) diff {
	header := fmt.Sprintf("release/%s in %s", plan.Name, plan.Namespace)
	d := diff{
		BeforeHeader: header, AfterHeader: header, Before: fmt.Sprintf("revision %d: %s\n", plan.From(), plan.Status),
	}
	switch status := helmv3.StatusFailed; plan.Action {
	case release.MarkFailed:
		d.After = fmt.Sprintf("revision %d: %s\n", plan.From(), status)
	case release.Rollback:
		if plan.Status == helmv3.StatusDeployed {
			status = helmv3.StatusSuperseded
		}
		d.After = fmt.Sprintf(
			"revision %d: %s\nrevision %d: deployed (rollback to %d)\n", plan.From(), status, plan.From()+1, plan.To,
		)
	}
	for _, c := range changes {
		d.After += c.Action + " " + c.short()
		if c.Namespace != "" && c.Namespace != plan.Namespace {
			d.After += " in " + c.Namespace
		}
		if len(c.Fields) > 0 {
			d.After += ": " + strings.Join(c.Fields, ", ")
		}
		if c.Why != "" {
			d.After += " (" + c.Why + ")"
		}
		d.After += "\n"
	}
	return d
}
