package core

import (
	"settled.k8s/module_utils/judge/registry"
	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/model/apis"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/status"
	"settled.k8s/module_utils/model/verdict"
)

func init() {
	registry.Add(onceBeta(registry.Kind{
		API: apis.API{
			Resource:   object.ClusterWide("certificates.k8s.io", "certificatesigningrequests", "CertificateSigningRequest"),
			ShortNames: []string{"csr"}, Inert: true,
		},
		Rule: signingRequest, ReadyWhen: "Its certificate has been issued",
	}))
}

// A CertificateSigningRequest is ready when it has its certificate, which the signer adds some time after approval.
func signingRequest(c *rule.Context, o object.Object) verdict.Verdict {
	s := status.Of(o)
	// The server lets none of these conditions be false or be removed, and v1beta1 may leave out their status.
	denied, failed, approved := s.Condition("Denied"), s.Condition("Failed"), s.Condition("Approved")
	switch {
	case denied != nil:
		return c.Base.Fail(reason.OperationFailed, "was denied").Because(denied)
	case failed != nil:
		return c.Base.Fail(reason.OperationFailed, "could not be signed").Because(failed)
	case approved == nil:
		return c.Base.Wait(reason.NotReady, "awaits approval").
			Because(verdict.Say("kubectl certificate approve %s", verdict.Incidental(o.GetName())))
	case object.Text(o, "status", "certificate") == "":
		return c.Base.Wait(reason.NotReady, "is approved, but its signer has not issued the certificate")
	}
	return c.Base.Pass("has its certificate")
}
