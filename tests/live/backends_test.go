package live_test

import (
	"crypto/tls"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/cert"

	"settled.k8s/tests/cluster"
	"settled.k8s/tests/kit"
)

func TestBackends(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	service := func(name, selector, target string) string {
		return plainObject("v1", "Service", name, "", "spec: {selector: {"+selector+"}, ports: [{port: 80, targetPort: "+target+"}]}")
	}
	shop, typo := kit.Workload("Deployment", "shop", good, ""), service("typo", "app: shpo", "8080")
	s.apply(shop, typo, service("unnamed", "app: shop", "http"), service("leader", "app: shop, role: master", "8080"),
		plainObject("networking.k8s.io/v1", "Ingress", "shop", "", "spec: {defaultBackend: {service: {name: gone, port: {number: 80}}}}"))
	s.rollout(args{"targets": []string{"deploy/shop", "svc/leader"}}, "ready")
	s.rollout(args{"definition": shop + typo, "grace": 0}, "NotServing", "app=shpo", "app=shop")
	s.rollout(args{"targets": []string{"deploy/shop", "svc/typo"}, "grace": 0}, "NotServing", "app=shpo", "app=shop")
	s.rollout(args{"definition": shop + typo, "backends": false}, "ready")
	s.rollout(args{"name": "svc/unnamed", "min_endpoints": 1, "grace": 0}, "NotServing", `"http"`)
	s.rollout(args{"name": "ing/shop", "grace": 0}, "NotServing", "service/gone")
}

// The webhook has an API server of its own, which calls endpoints directly since there is no kube-proxy.
// Its endpoint and its CA come last in turn.
func TestAWriteSucceedsOnceItsWebhookIsReady(t *testing.T) {
	t.Parallel()
	needOwnNode(t)
	c, err := cluster.Start(t.Context(), t.TempDir(), "--enable-aggregator-routing")
	check(t, err)
	t.Cleanup(c.Stop)
	address, ca := serveWebhook(t)
	patch := func(path, body string) {
		request := c.Client.CoreV1().RESTClient().Patch(types.ApplyPatchType).AbsPath(path).Param("fieldManager", "test")
		check(t, request.Body([]byte(body)).Do(t.Context()).Error())
	}
	for round := range 50 {
		name := fmt.Sprint("hook-", round)
		endpoint := func(ready bool) {
			patch("/apis/discovery.k8s.io/v1/namespaces/default/endpointslices/"+name, plainObject(
				"discovery.k8s.io/v1", "EndpointSlice", name, "labels: {kubernetes.io/service-name: "+name+"}",
				fmt.Sprintf("addressType: IPv4, ports: [{port: %d}], endpoints: [{addresses: [%s], conditions: {ready: %t}}]", address.Port, address.IP, ready)))
		}
		configure := func(bundle string) {
			patch("/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations/"+name, plainObject(
				"admissionregistration.k8s.io/v1", "MutatingWebhookConfiguration", name, "annotations: {cert-manager.io/inject-ca-from: default/ca}",
				fmt.Sprintf("webhooks: [{name: hook.example.test, sideEffects: None, admissionReviewVersions: [v1], objectSelector: {matchLabels: {hook: %s}}, "+
					"rules: [{operations: [CREATE], apiGroups: [''], apiVersions: [v1], resources: [configmaps]}], "+
					"clientConfig: {service: {namespace: default, name: %[1]s}, caBundle: %q}}]", name, bundle)))
		}
		patch("/api/v1/namespaces/default/services/"+name, plainObject("v1", "Service", name, "", "spec: {ports: [{port: 443}]}"))
		steps := []func(){func() { endpoint(true) }, func() { configure(ca) }}
		endpoint(false)
		configure("")
		steps[round%2]()
		run := kit.Start("rollout_status", args{"kubeconfig": c.Kubeconfig, "name": "mutatingwebhookconfiguration/" + name, "timeout": "2m"})
		<-run.Waiting
		if !run.Running() {
			t.Fatalf("round %d: it did not wait", round)
		}
		steps[1-round%2]()
		_, err := run.Wait("ready")
		check(t, err)
		written, err := c.Client.CoreV1().ConfigMaps("default").Create(t.Context(),
			&corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{"hook": name}}}, metav1.CreateOptions{})
		if err != nil || written.Data["seen"] != "yes" {
			t.Fatalf("round %d: got %v, with the data %v", round, err, written.Data)
		}
	}
}

// serveWebhook marks each ConfigMap. An endpoint cannot be on loopback, so it listens on the test node's address.
func serveWebhook(t *testing.T) (address *net.TCPAddr, caBundle string) {
	t.Helper()
	chain, key, err := cert.GenerateSelfSignedCertKey("*.default.svc", nil, nil)
	check(t, err)
	pair, err := tls.X509KeyPair(chain, key)
	check(t, err)
	listener, err := net.Listen("tcp", "10.89.0.1:0")
	check(t, err)
	admit := func(w http.ResponseWriter, r *http.Request) {
		var review admissionv1.AdmissionReview
		if err := json.NewDecoder(r.Body).Decode(&review); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		review.Response = &admissionv1.AdmissionResponse{
			UID: review.Request.UID, Allowed: true, PatchType: new(admissionv1.PatchTypeJSONPatch),
			Patch: []byte(`[{"op": "add", "path": "/data", "value": {"seen": "yes"}}]`),
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(review)
	}
	server := &httptest.Server{
		Listener: listener, Config: &http.Server{Handler: http.HandlerFunc(admit)}, TLS: &tls.Config{Certificates: []tls.Certificate{pair}},
	}
	server.StartTLS()
	t.Cleanup(server.Close)
	return listener.Addr().(*net.TCPAddr), base64.StdEncoding.EncodeToString(chain)
}
