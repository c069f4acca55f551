package rules_test

import "testing"

func TestSigningRequests(t *testing.T) {
	const approved = "{type: Approved, status: 'True'}"
	request := func(conditions, certificate string) story {
		return thing("CertificateSigningRequest", "", "conditions: ["+conditions+"], certificate: '"+certificate+"'")
	}
	run(t, []scenario{
		{name: "pending", ask: "csr/x", story: request("", ""), want: "waiting:NotReady", says: "certificate approve x"},
		{name: "approved", ask: "csr/x", story: request(approved, ""), want: "waiting:NotReady", says: "has not issued"},
		{
			name: "signed late", ask: "csr/x", want: "ready", at: 90,
			story: request(approved, "").then(story{90: request(approved, "YQ==")[0]}),
		},
		{
			name: "denied", ask: "csr/x", story: request("{type: Denied, status: 'True', message: not ours}", ""),
			want: "OperationFailed", says: "not ours",
		},
		{
			name: "refused by its signer", ask: "csr/x", want: "OperationFailed", says: "bad usage",
			story: request(approved+", {type: Failed, status: 'True', message: bad usage}", ""),
		},
	})
}
