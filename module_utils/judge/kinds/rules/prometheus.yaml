# prometheus-operator. Under spec.paused both conditions are True for a generation that was never applied.
# Available is True again between two pods of an update, and has a third status, Degraded, while a pod is replaced.
# An agent in the mode DaemonSet has no replicas, and its status does not count its pods.

- apiVersion: monitoring.coreos.com/v1
  kinds: [Prometheus, PrometheusAgent, Alertmanager, ThanosRuler]
  source: prometheus-operator/prometheus-operator pkg/prometheus/operator.go
  description: It is Reconciled and Available, and every replica of every shard is updated and available
  paused: spec.paused
  inProgress: >-
    isStale('Reconciled') || isStale('Available') ||
    !isFalse('Reconciled') && condition('Available').status == 'Degraded'
  degraded: >-
    isFalse('Reconciled') ||
    isFalse('Available') && spec.?replicas.orValue(1) > 0 && spec.?mode.orValue('') != 'DaemonSet'
  current: >-
    spec.?mode.orValue('') == 'DaemonSet' ? isTrue('Reconciled') :
    cel.bind(wanted, spec.?replicas.orValue(1) * (spec.?shards.orValue(1) > 1 ? spec.shards : 1),
      isTrue('Reconciled') && (isTrue('Available') || wanted == 0) &&
      [status.replicas, status.updatedReplicas, status.availableReplicas].all(count, count == wanted))
  message: >-
    verdict == 'paused' ? 'spec.paused keeps the operator from applying it' :
    isStale('Reconciled') || isStale('Available') ? 'the operator has yet to see the latest change' :
    !isTrue('Reconciled') ? describe('Reconciled') :
    !isTrue('Available') ? describe('Available') :
    '%d of %d pods are updated, and %d are available'.format(
      [status.updatedReplicas, status.replicas, status.availableReplicas])
