# Knative Serving. Ready is Unknown while it works, and False once something has gone wrong.
# Its Deployments say nothing of the latest spec: they scale to zero, and those of broken older revisions stay.

- apiVersion: serving.knative.dev/v1
  kinds: [Service, Configuration, Route]
  source: knative/serving pkg/reconciler/service/service.go
  description: It is Ready for its latest spec, even when scaled to zero
  owned: false
  inProgress: condition('Ready').status == 'Unknown'
  degraded: isFalse('Ready')
  current: isTrue('Ready')
  message: describe('Ready')
