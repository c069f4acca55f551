# Operator Lifecycle Manager v1. At rest, Progressing is True with the reason Succeeded.
# Installed and Serving stay True while an update fails, since the old content is still there.

- apiVersion: olm.operatorframework.io/v1
  kind: ClusterExtension
  source: operator-framework/operator-controller internal/operator-controller/controllers/common_controller.go
  description: It is Installed, and its latest change has succeeded
  inProgress: isStale('Progressing') || condition('Progressing').reason == 'RollingOut'
  stalled: isFalse('Progressing') && condition('Progressing').reason != 'Succeeded'
  degraded: condition('Progressing').reason == 'Retrying'
  current: isTrue('Installed') && !isFalse('Available') && condition('Progressing').reason == 'Succeeded'
  message: &progress >-
    isStale('Progressing') ? 'its controller has yet to see the latest change' :
    condition('Progressing').reason == 'Succeeded' && isFalse('Available') ? describe('Available') :
    condition('Progressing').reason == 'Succeeded' ? describe(kind == 'ClusterCatalog' ? 'Serving' : 'Installed') :
    describe('Progressing')
  warning: "isTrue('Deprecated') ? describe('Deprecated') : ''"

- apiVersion: olm.operatorframework.io/v1
  kind: ClusterCatalog
  source: operator-framework/operator-controller internal/catalogd/controllers/core/clustercatalog_controller.go
  description: It is Serving its latest content, or has been made unavailable on purpose
  owned: false
  inProgress: isStale('Progressing')
  stalled: isFalse('Progressing') && condition('Progressing').reason != 'Succeeded'
  degraded: condition('Progressing').reason == 'Retrying'
  current: >-
    spec.?availabilityMode.orValue('') == 'Unavailable' ? isFalse('Serving') :
    isTrue('Serving') && condition('Progressing').reason == 'Succeeded'
  message: *progress
  warning: "isFalse('Serving') ? 'it serves nothing, as spec.availabilityMode asks' : ''"
