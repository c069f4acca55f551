package cause

import (
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/verdict"
)

var namespaces = object.ClusterWide("", "namespaces", "Namespace")

// isMissing reports whether v is about something that is missing from a namespace, and does not say why.
func isMissing(v verdict.Verdict) bool {
	return v.Reason == reason.NotFound && v.Subject.Namespace != "" && v.Says.Why.String() == "" && v.Clues.Object == nil
}

// explainByNamespace tells a mistyped namespace from a mistyped name. Without the right to read it, it says nothing.
func (f *Finder) explainByNamespace(v verdict.Verdict) verdict.Verdict {
	name := v.Subject.Namespace
	// The last word is the server's own 404, which a saved file cannot give.
	q := object.Query{Resource: namespaces, Name: name, ByName: f.final}
	switch seen, _ := f.within(f.few(namespaces), object.Query{Resource: namespaces}, q); {
	case seen.State != object.Loaded:
	case seen.One() == nil:
		v = v.Because("there is no namespace " + name)
		v.Clues.AtFault = namespaces.Ref("", "")
	case seen.One().GetDeletionTimestamp() != nil:
		v = v.Because("the namespace " + name + " is being deleted")
		v.Clues.AtFault = namespaces.Ref("", name)
	}
	return v
}
