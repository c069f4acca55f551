- apiVersion: monitoring.coreos.com/v1
  kinds: [Prometheus, PrometheusAgent, Alertmanager, ThanosRuler]
  ready:
    spec: {replicas: 2}
    status:
      replicas: 2
      updatedReplicas: 2
      availableReplicas: 2
      conditions:
        - {type: Available, status: 'True', observedGeneration: 2}
        - {type: Reconciled, status: 'True', reason: NoSelectedResources, observedGeneration: 2}
  states:
    - name: an older spec
      patch:
        status:
          conditions:
            - {type: Available, status: 'True', observedGeneration: 1}
            - {type: Reconciled, status: 'True', observedGeneration: 1}
      want: waiting:Progressing
      says: yet to see
    - {name: between two pods, patch: {status: {updatedReplicas: 1}}, want: 'waiting:NotReady', says: 1 of 2}
    - name: replacing a pod
      conditions: {Available: Degraded SomePodsNotReady}
      want: waiting:Progressing
      says: SomePodsNotReady
    - {name: no pod is ready, conditions: {Available: False NoPodReady}, want: 'waiting:Degraded', says: NoPodReady}
    - name: cannot be applied
      conditions: {Reconciled: False ReconciliationFailed no such secret}
      want: waiting:Degraded
      says: no such secret
    - {name: paused, patch: {spec: {paused: true}}, want: Paused, says: spec.paused}
    - name: at zero
      patch: {spec: {replicas: 0}, status: {replicas: 0, updatedReplicas: 0, availableReplicas: 0}}
      want: ready

- apiVersion: monitoring.coreos.com/v1
  kinds: [Prometheus]
  ready:
    spec: {shards: 2}
    status:
      replicas: 2
      updatedReplicas: 2
      availableReplicas: 2
      conditions:
        - {type: Available, status: 'True', observedGeneration: 2}
        - {type: Reconciled, status: 'True', observedGeneration: 2}
  states:
    - {name: one shard more, patch: {spec: {shards: 3}}, want: 'waiting:NotReady'}

- apiVersion: monitoring.coreos.com/v1alpha1
  kinds: [PrometheusAgent]
  ready:
    spec: {mode: DaemonSet}
    status:
      conditions:
        - {type: Available, status: 'False', observedGeneration: 2}
        - {type: Reconciled, status: 'True', observedGeneration: 2}
  states:
    - name: cannot be applied
      conditions: {Reconciled: False ReconciliationFailed the gate is off}
      want: waiting:Degraded
      says: the gate is off
