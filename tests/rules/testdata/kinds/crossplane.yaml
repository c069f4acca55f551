- apiVersion: pkg.crossplane.io/v1
  kinds: [Provider, Configuration, Function]
  ready:
    spec: {package: 'sql:v2'}
    status:
      currentIdentifier: sql:v2
      currentRevision: x-1
      conditions: [{type: Installed, status: 'True'}, {type: Healthy, status: 'True'}]
  states:
    - {name: another package, patch: {spec: {package: 'sql:v3'}}, want: 'waiting:NotReady', says: 'still runs sql:v2'}
    - name: cannot be fetched
      conditions: {Installed: False UnpackingPackage no such tag}
      want: waiting:Degraded
      says: no such tag
    - name: unhealthy
      conditions: {Healthy: False UnhealthyPackageRevision no replicas}
      want: waiting:Degraded
      says: no replicas
    - name: activated by hand
      patch: {spec: {revisionActivationPolicy: Manual}}
      conditions: {Installed: False InactivePackageRevision}
      want: AwaitingApproval
      says: revision x-1 --type merge
    - {name: about to be activated, conditions: {Installed: False InactivePackageRevision}, want: 'waiting:NotReady'}
    - {name: paused, patch: {metadata: {annotations: {crossplane.io/paused: 'true'}}}, want: Paused}

- apiVersion: apiextensions.crossplane.io/v1
  kinds: [CompositeResourceDefinition]
  ready: {spec: {}, status: {conditions: [{type: Established, status: 'True'}]}}
  states:
    - name: its claim is not offered
      patch: {spec: {claimNames: {kind: Database}}}
      want: waiting:NotReady
      says: not offered
    - name: its claim is offered
      patch: {spec: {claimNames: {kind: Database}}}
      conditions: {Offered: 'True'}
      want: ready

- apiVersion: apiextensions.crossplane.io/v1
  kinds: [Composition]
  ready: {metadata: {creationTimestamp: '2030-01-01T12:00:00Z'}, spec: {mode: Pipeline}}
