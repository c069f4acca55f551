package target

import (
	"fmt"
	"strings"

	"settled.k8s/module_utils/object"
	"settled.k8s/module_utils/reason"
	"settled.k8s/module_utils/verdict"
)

// deletion waits for an object that is being deleted to go. One that nobody has deleted was meant to stay.
type deletion struct{ Target }

func (d deletion) Key() string {
	return fmt.Sprint("deletion/", d.Kind, "/", d.Namespace, "/", d.Name)
}

func (d deletion) Judge(scene verdict.Scene) verdict.Verdict {
	v := verdict.About(d.ref())
	v.JudgedBy = verdict.ByExistence
	resource, seen := scene.Resolve(d.Kind)
	if seen.State == object.Loaded {
		v.Subject = resource.Ref(d.Namespace, d.Name)
		q := object.Query{
			Resource: resource, Namespace: d.Namespace, Name: d.Name, Detail: object.Metadata, After: d.After,
			Optional: true,
		}
		seen = scene.Read(q)
	}
	o := seen.One()
	switch {
	case seen.State == object.Loading:
		return v.Unread(seen)
	case o == nil || o.GetDeletionTimestamp() == nil:
		v.Hidden = true
		return v.Pass("is not being deleted")
	case len(o.GetFinalizers()) > 0:
		return v.Wait(reason.Terminating, "is being deleted, and is held by %s", strings.Join(o.GetFinalizers(), ", "))
	}
	return v.Wait(reason.Terminating, "is being deleted")
}
