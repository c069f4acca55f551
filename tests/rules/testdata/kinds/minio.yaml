- apiVersion: minio.min.io/v2
  kinds: [Tenant]
  ready: {status: {currentState: Initialized, healthStatus: green, availableReplicas: 4}}
  states:
    - {name: health not measured, patch: {status: {healthStatus: null}}, want: ready}
    - {name: no quorum, patch: {status: {healthStatus: red}}, want: 'waiting:Degraded', says: red}
    - name: restarting
      patch: {status: {currentState: Restarting MinIO, healthStatus: red}}
      want: waiting:NotReady
      says: Restarting
    - name: pools disagree
      patch: {status: {currentState: Different versions across MinIO Pools}}
      want: waiting:Degraded
      says: Different versions
    - name: a pool more
      patch: {spec: {pools: [{name: a}, {name: b}]}, status: {pools: [{ssName: x-a}]}}
      want: waiting:NotReady
      says: its spec has 2
    - {name: all its pools, patch: {spec: {pools: [{name: a}]}, status: {pools: [{ssName: x-a}]}}, want: ready}
