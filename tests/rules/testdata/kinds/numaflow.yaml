- apiVersion: numaflow.numaproj.io/v1alpha1
  kinds: [Pipeline, MonoVertex, InterStepBufferService]
  ready: {spec: {}, status: {phase: Running, conditions: [{type: Deployed, status: 'True'}]}}
  states:
    - {name: a part is late, conditions: {PodsHealthy: False Starting}, want: 'waiting:NotReady', says: PodsHealthy}
    - {name: cannot deploy, conditions: {Deployed: False Quota no room}, want: 'waiting:Degraded', says: no room}
    - name: its trial failed
      patch: {metadata: {labels: {numaplane.numaproj.io/progressive-result-state: failed}}}
      want: waiting:Degraded
      says: Numaplane
    - name: promoted by force
      patch: {metadata: {labels: {numaplane.numaproj.io/progressive-result-state: force-promoted}}}
      want: ready

- apiVersion: numaflow.numaproj.io/v1alpha1
  kinds: [MonoVertex]
  ready:
    spec: {}
    status: {phase: Running, desiredReplicas: 2, readyReplicas: 2, conditions: [{type: Deployed, status: 'True'}]}
  states:
    - {name: paused as asked, patch: {spec: {lifecycle: {desiredPhase: Paused}}, status: {phase: Paused}}, want: ready}
    - {name: not paused yet, patch: {spec: {lifecycle: {desiredPhase: Paused}}}, want: 'waiting:NotReady'}
    - {name: not resumed yet, patch: {status: {phase: Paused}}, want: 'waiting:NotReady', says: Paused}
    - name: rolling
      patch: {status: {currentHash: a, updateHash: b, updatedReadyReplicas: 1}}
      want: waiting:NotReady
      says: 1 of 2
