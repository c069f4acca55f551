package rules_test

import (
	"fmt"
	"strings"
	"testing"

	"settled.k8s/module_utils/judge/manifest"
	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/judge/target"
	"settled.k8s/module_utils/model/verdict"
)

func serviceOf(name, spec string) string {
	return fmt.Sprintf("{kind: Service, metadata: {name: %s}, spec: {%s}}", name, spec)
}

// sliceOf has one endpoint, which answers the ports.
func sliceOf(service, ports string, ready bool) string {
	return fmt.Sprintf("{kind: EndpointSlice, metadata: {name: %s-a, labels: {kubernetes.io/service-name: %[1]s}}, ports: [%s], endpoints: [{addresses: [10.0.0.1], conditions: {ready: %t}}]}", service, ports, ready)
}

// inManifest waits for the documents as a manifest.
func inManifest(t *testing.T, documents ...string) func() []verdict.Goal {
	t.Helper()
	items, err := manifest.Parse([]byte("---\n" + strings.Join(documents, "\n---\n")))
	if err != nil {
		t.Fatal(err)
	}
	return func() []verdict.Goal { return target.Manifest{Target: named("", "shop", "")}.Goals(items) }
}

func TestServiceBackends(t *testing.T) {
	const toHTTP = "selector: {app: web}, ports: [{name: a, port: 80, targetPort: http}]"
	withPort := func(document, port string) string {
		return edited(document, "name: app, image", "name: app, ports: ["+port+"], image")
	}
	deployment, running := web(1, "app:1", counts(1, 1, 1, 1)), webPod(1, "app:1", up(0, -900))
	selecting := func(selector string) string { return serviceOf("front", "selector: {"+selector+"}") }
	typo, byName := selecting("app: wbe"), serviceOf("front", toHTTP)
	// applied has the documents in the manifest, and the rest only in the cluster.
	applied := func(s scenario, documents ...string) scenario {
		s.story, s.goals = story{0: append([]string{running}, documents...)}.then(s.story), inManifest(t, documents...)
		return s
	}
	together := func(kind, selector string) func() []verdict.Goal {
		return func() []verdict.Goal {
			service, workloads := named("svc", "shop", "front"), &target.Selection{Target: named(kind, "shop", ""), Selector: selector}
			service.Task = rule.Task{}
			workloads.Task = service.Task
			workloads.Join()
			return []verdict.Goal{service.Goal(), workloads}
		}
	}
	const noEndpoints = "{kind: EndpointSlice, addressType: IPv4, metadata: {name: front-a, labels: {kubernetes.io/service-name: front}}}"
	noPort := story{0: {byName, withPort(running, "{name: web, containerPort: 80}"), sliceOf("front", "", true)}}
	run(t, []scenario{
		applied(scenario{name: "a typo", want: "NotServing", at: 60, says: "its selector is app=wbe, and deployment/web has the pod labels app=web"}, deployment, typo),
		applied(scenario{name: "a typo that is mended", story: story{20: {selecting("app: web")}}, want: "ready", at: 20}, deployment, typo),
		applied(scenario{name: "another value", want: "NotServing", at: 60}, deployment, selecting("app: store")),
		applied(scenario{name: "a typo beside a right Service", want: "NotServing", at: 60}, deployment, typo, serviceOf("peers", "selector: {app: web}")),
		applied(scenario{name: "another component's, before its workload", want: "ready", says: "has no endpoint"}, deployment, selecting("app: db"), serviceOf("peers", "selector: {app: web}")),
		applied(scenario{name: "a near miss with endpoints", story: story{0: {sliceOf("front", "", true)}}, want: "ready", never: "endpoint"}, deployment, typo),
		applied(scenario{name: "a typo, by its empty slice", story: story{0: {noEndpoints}}, forbidden: []string{"Pod"}, want: "NotServing", at: 60}, deployment, typo),
		applied(scenario{name: "the template is enough", forbidden: []string{"EndpointSlice", "Endpoints"}, want: "ready", never: "endpoint"}, deployment, selecting("app: web")),
		applied(scenario{name: "no right to endpoints or pods", forbidden: []string{"EndpointSlice", "Endpoints", "Pod"}, want: "ready", never: "endpoint"}, deployment, typo),
		applied(scenario{name: "a label that pods take on", want: "ready", says: "has no endpoint"}, deployment, selecting("app: web, role: master")),
		applied(scenario{name: "one pod's name", want: "ready"}, edited(deployment, "labels: {app: web}", "labels: {app: web, statefulset.kubernetes.io/pod-name: web-0}"), selecting("statefulset.kubernetes.io/pod-name: web-1")),
		applied(scenario{name: "scaled to zero", want: "ready", says: "has no endpoint"}, workload("Deployment", "db", 1, "app:1", "replicas: 0", counts(1, 0, 0, 0)), selecting("app: db")),
		applied(scenario{name: "an ExternalName", want: "ready", never: "endpoint"}, deployment, serviceOf("front", "type: ExternalName, selector: {app: wbe}")),
		applied(scenario{name: "another namespace's pods", want: "ready"}, deployment, edited(typo, "name: front", "name: front, namespace: kube-system")),
		applied(scenario{name: "a port that the template lacks", want: "NotServing", at: 60, says: `sends port 80 to "http", which none of its pods has`}, deployment, byName),
		applied(scenario{name: "the port of an injected sidecar", story: story{0: {withPort(running, "{name: http}")}}, want: "ready"}, deployment, byName),
		applied(scenario{name: "a port of another protocol", story: story{0: {withPort(running, "{name: http, protocol: UDP}")}}, want: "NotServing", at: 60, says: "ports are named http/UDP"}, deployment, byName),
		{
			name: "a typo in a release", goals: theRelease(nil), want: "NotServing", at: 60,
			story: story{0: {deployment, typo, record(1, "deployed", "", -9, map[string]any{"manifest": "---\n" + deployment + "\n---\n" + typo})}},
		},
		{name: "a typo beside a selection", goals: together("deploy", "tier=front"), story: story{0: {deployment, typo}}, want: "NotServing", at: 60},
		{name: "a typo beside all workloads", goals: together("all", ""), story: story{0: {deployment, typo}}, want: "NotServing", at: 60},
		{name: "the workload is another task's", ask: "svc/front", story: story{0: {deployment, running, typo}}, want: "ready", says: "no pod matches its selector app=wbe"},
		{name: "a named port, alone", ask: "svc/front", story: noPort, want: "NotServing", at: 60, says: "ports are named web"},
		{name: "with min_endpoints", ask: "svc/front", story: noPort, with: func(t *target.Target) { t.MinEndpoints = 1 }, want: "NotServing", at: 60},
		{name: "its endpoints have it", ask: "svc/front", story: story{0: {byName, sliceOf("front", "{name: a}", true)}}, with: func(t *target.Target) { t.MinEndpoints = 1 }, want: "ready"},
		{name: "backends is false", ask: "svc/front", story: noPort, with: func(t *target.Target) { t.IgnoreBackends = true }, want: "ready"},
		{name: "state is present", ask: "svc/front", story: noPort, with: func(t *target.Target) { t.State = rule.Present }, want: "ready"},
		{name: "an operator's product", ask: "svc/front", story: noPort, with: func(t *target.Target) { t.Depth = 1 }, want: "ready"},
	})
}

func TestRouteBackends(t *testing.T) {
	front := serviceOf("front", "selector: {app: web}, ports: [{name: http, port: 80, targetPort: 8080}]")
	ingress := func(backend string) string {
		return "{kind: Ingress, metadata: {name: x}, spec: {rules: [{http: {paths: [{backend: {" + backend + "}}]}}]}}"
	}
	to := func(name, port string) string { return ingress("service: {name: " + name + ", port: {" + port + "}}") }
	good := to("front", "number: 80")
	addressed := func(document string) string {
		return edited(document, "spec: {", "status: {loadBalancer: {ingress: [{ip: 192.0.2.1}]}}, spec: {")
	}
	taken, fresh := edited(good, "name: x", "name: x, finalizers: [ingress.k8s.aws/resources]"), edited(good, "name: x", "name: x, creationTimestamp: '"+stamp(0)+"'")
	neighbour := addressed(edited(good, "name: x", "name: other"))
	route := func(spec string) string {
		return "{kind: Route, metadata: {name: x}, spec: {" + spec + "}, status: {ingress: [{conditions: [{type: Admitted, status: 'True'}]}]}}"
	}
	httpRoute := func(ref string) string {
		return "{kind: HTTPRoute, metadata: {name: x}, spec: {rules: [{backendRefs: [{" + ref + "}]}]}, status: {parents: []}}"
	}
	class := func(controller string) string {
		return "{kind: IngressClass, metadata: {name: main, annotations: {ingressclass.kubernetes.io/is-default-class: 'true'}}, spec: {controller: " + controller + "}}"
	}
	with := func(documents ...string) story { return story{0: append(documents, front)} }
	run(t, []scenario{
		{name: "a missing Service", ask: "ing/x", story: with(to("back", "number: 80")), want: "NotServing", at: 60, says: "routes to service/back, which does not exist"},
		{name: "one that comes", ask: "ing/x", story: story{0: {good}, 30: {front}}, want: "ready", at: 30},
		{name: "no right to it", ask: "ing/x", story: story{0: {good}}, forbidden: []string{"Service"}, want: "ready", never: "right"},
		{name: "a missing port", ask: "ing/x", story: with(to("front", "number: 8080")), want: "NotServing", at: 60, says: "has no port 8080: it has 80 (http) to 8080"},
		{name: "a targetPort, which ingress-nginx takes", ask: "ing/x", story: with(to("front", "number: 8080"), class("k8s.io/ingress-nginx")), want: "ready"},
		{name: "a port that ingress-nginx lacks too", ask: "ing/x", story: with(to("front", "number: 81"), class("k8s.io/ingress-nginx")), want: "NotServing", at: 60},
		{name: "a targetPort for another controller", ask: "ing/x", story: with(to("front", "number: 8080"), class("traefik.io/ingress-controller")), want: "NotServing", at: 60},
		{name: "a port by name", ask: "ing/x", story: with(to("front", "name: http")), want: "ready"},
		{name: "an old Ingress", ask: "ing/x", story: with(ingress("serviceName: front, servicePort: https")), want: "NotServing", at: 60},
		{name: "an ExternalName's port", ask: "ing/x", story: with(to("far", "number: 443"), serviceOf("far", "type: ExternalName")), want: "ready"},
		{name: "an action of AWS's", ask: "ing/x", story: with(to("redirect", "name: use-annotation")), want: "ready"},
		{name: "a resource", ask: "ing/x", story: with(ingress("resource: {kind: Bucket, name: b}")), want: "ready"},
		{name: "no address ever", ask: "ing/x", story: with(fresh), want: "ready"},
		{name: "taken on, without an address", ask: "ing/x", story: with(taken), want: "waiting:NotServing", says: "has no address yet"},
		{name: "the address comes", ask: "ing/x", story: with(taken).then(story{200: {addressed(taken)}}), want: "ready", at: 200},
		{name: "its class has addresses", ask: "ing/x", story: with(good, neighbour), want: "waiting:NotServing"},
		{name: "another class has", ask: "ing/x", story: with(edited(good, "spec: {", "spec: {ingressClassName: inner, "), neighbour), want: "ready"},
		{name: "only seen by a controller", ask: "ing/x", story: with(fresh, edited(event("Ingress/x", "Sync", 0, "Scheduled for sync"), "name: x", "name: x, uid: Ingress/x")), want: "ready", at: 75},
		{name: "a Route's Service", ask: "route/x", story: with(route("to: {name: back}")), want: "NotServing", at: 60},
		{name: "a Route's idle alternate", ask: "route/x", story: with(route("to: {name: front}, alternateBackends: [{name: back, weight: 0}]")), want: "ready"},
		{name: "a Route to the Service's own port", ask: "route/x", story: with(route("to: {name: front}, port: {targetPort: 80}")), want: "NotServing", at: 60, says: "no target port 80"},
		{name: "a Route to the pods' port", ask: "route/x", story: with(route("to: {name: front}, port: {targetPort: 8080}")), want: "ready"},
		{name: "a Route to a port's name", ask: "route/x", story: with(route("to: {name: front}, port: {targetPort: http}")), want: "ready"},
		{name: "an HTTPRoute's port", ask: "httproute/x", story: with(httpRoute("name: front, port: 81")), want: "NotServing", at: 60},
		{name: "an HTTPRoute that serves", ask: "httproute/x", story: with(httpRoute("name: front, port: 80")), want: "ready"},
		{name: "an HTTPRoute to another kind", ask: "httproute/x", story: with(httpRoute("name: b, group: example.test, kind: Bucket")), want: "ready"},
	})
}

func TestWebhookBackends(t *testing.T) {
	const ask, service, trusted = "validatingwebhookconfiguration/x", "service: {namespace: shop, name: hook}", ", caBundle: Y2E="
	hook := func(policy, config string) string {
		return fmt.Sprintf("{kind: ValidatingWebhookConfiguration, metadata: {name: x}, webhooks: [{failurePolicy: %s, rules: [{}], clientConfig: {%s}}]}", policy, config)
	}
	injected := func(document string) string {
		return edited(document, "name: x", "name: x, annotations: {cert-manager.io/inject-ca-from: shop/cert}")
	}
	fresh := func(document string) string {
		return edited(document, "name: x", "name: x, creationTimestamp: '"+stamp(0)+"'")
	}
	behind := func(ready bool, document string) story {
		return story{0: {document, serviceOf("hook", "selector: {app: hook}, ports: [{port: 443}]"), sliceOf("hook", "", ready)}}
	}
	closed := hook("Fail", service+trusted)
	definition := func(kind, more string) string {
		return "{kind: CustomResourceDefinition, metadata: {name: x}, status: {conditions: [{type: Established, status: 'True'}]}, spec: {group: example.test, names: {kind: " + kind +
			"}, versions: [{name: v1, served: true}" + more + "], conversion: {strategy: Webhook, webhook: {clientConfig: {" + service + trusted + "}}}}}"
	}
	run(t, []scenario{
		{name: "no ready endpoint", ask: ask, story: behind(false, closed), want: "waiting:NotServing", says: "calls service/hook in shop, which has no ready endpoint"},
		{name: "it comes after the grace", ask: ask, story: behind(false, closed).then(story{90: {sliceOf("hook", "", true)}}), want: "ready", at: 90},
		{name: "a mutating one without its Service", ask: "mutatingwebhookconfiguration/x", story: story{0: {edited(closed, "Validating", "Mutating")}}, want: "waiting:NotServing"},
		{name: "another port", ask: ask, story: behind(true, edited(closed, "name: hook", "name: hook, port: 9443")), want: "waiting:NotServing", says: "has no port 9443"},
		{name: "it fails open", ask: ask, story: behind(false, injected(hook("Ignore", service))), want: "ready"},
		{name: "a URL", ask: ask, story: story{0: {hook("Fail", "url: 'https://hook.example.test'")}}, want: "ready"},
		{name: "no right to its endpoints", ask: ask, story: behind(false, closed), forbidden: []string{"EndpointSlice", "Endpoints"}, want: "ready", never: "right"},
		{name: "no CA yet", ask: ask, story: behind(true, injected(hook("Fail", service))), want: "waiting:NotServing", says: "cert-manager.io/inject-ca-from (shop/cert)"},
		{name: "a placeholder, and then the CA", ask: ask, story: behind(true, injected(hook("Fail", service+", caBundle: Cg=="))).then(story{80: {injected(closed)}}), want: "ready", at: 80},
		{name: "it writes its own CA", ask: ask, story: behind(true, fresh(hook("Fail", service))).then(story{9: {fresh(closed)}}), want: "ready", at: 9},
		{name: "it does without a CA", ask: ask, story: behind(true, fresh(hook("Fail", service))), want: "ready", at: 30, says: "no caBundle"},
		{name: "a converter that is down", ask: "crd/x", story: behind(false, definition("Widget", ", {name: v2}")), want: "waiting:NotServing", says: "converts through"},
		{name: "a converter that is up", ask: "crd/x", story: behind(true, definition("Widget", ", {name: v2}")), want: "ready"},
		{name: "nothing to convert", ask: "crd/x", story: behind(false, definition("Widget", "")), want: "ready"},
		{name: "a kind that is not served", ask: "crd/x", story: behind(true, definition("Gizmo", "")), want: "NotServing", at: 60},
	})
}

func TestAutoscalerBackends(t *testing.T) {
	scaling := func(ref, conditions string) story {
		autoscaler := "{kind: HorizontalPodAutoscaler, metadata: {name: x}, spec: {scaleTargetRef: {" + ref + "}}, status: {conditions: [" + conditions + "]}}"
		return story{0: {autoscaler, web(1, "app:1", counts(1, 1, 1, 1))}}
	}
	const deployment = "apiVersion: apps/v1, kind: Deployment, name: "
	run(t, []scenario{
		{name: "no target", ask: "hpa/x", story: scaling(deployment+"db", ""), want: "NotServing", at: 60, says: "scales deployment/db, which does not exist"},
		{name: "no such kind", ask: "hpa/x", story: scaling("apiVersion: apps/v1, kind: Deploymnet, name: web", ""), want: "NotServing", at: 60},
		{name: "no right to the target", ask: "hpa/x", story: scaling(deployment+"db", ""), forbidden: []string{"Deployment"}, want: "ready"},
		{name: "late metrics", ask: "hpa/x", story: scaling(deployment+"web", "{type: ScalingActive, status: 'False', reason: FailedGetResourceMetric, message: no metrics returned}"), want: "ready", says: "no metrics returned"},
	})
}
