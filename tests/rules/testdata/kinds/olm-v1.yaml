- apiVersion: olm.operatorframework.io/v1
  kinds: [ClusterExtension]
  ready:
    status:
      conditions:
        - {type: Installed, status: 'True', reason: Succeeded, observedGeneration: 2}
        - {type: Progressing, status: 'True', reason: Succeeded, observedGeneration: 2}
  states:
    - name: an older spec
      patch:
        status:
          conditions:
            - {type: Installed, status: 'True', reason: Succeeded, observedGeneration: 1}
            - {type: Progressing, status: 'True', reason: Succeeded, observedGeneration: 1}
      want: waiting:Progressing
      says: yet to see
    - {name: rolling out, conditions: {Progressing: True RollingOut}, want: 'waiting:Progressing', says: RollingOut}
    - name: retrying
      conditions: {Progressing: True Retrying no bundles found}
      want: waiting:Degraded
      says: no bundles found
    - {name: blocked, conditions: {Progressing: False Blocked an unsafe change}, want: Stalled, says: an unsafe change}
    - name: blocked for an older spec
      patch: {status: {conditions: [{type: Progressing, status: 'False', reason: Blocked, observedGeneration: 1}]}}
      want: waiting:Progressing
    - {name: down, conditions: {Available: False ProbeFailure no pod}, want: 'waiting:NotReady', says: no pod}
    - {name: up, conditions: {Available: True ProbesSucceeded}, want: ready}
    - {name: deprecated, conditions: {Deprecated: True Deprecated use another}, want: ready, says: use another}

- apiVersion: olm.operatorframework.io/v1
  kinds: [ClusterCatalog]
  ready:
    spec: {}
    status:
      conditions:
        - {type: Serving, status: 'True', reason: Available, observedGeneration: 2}
        - {type: Progressing, status: 'True', reason: Succeeded, observedGeneration: 2}
  states:
    - name: serving older content
      conditions: {Progressing: True Retrying cannot pull}
      want: waiting:Degraded
      says: cannot pull
    - {name: blocked, conditions: {Progressing: False Blocked a bad reference}, want: Stalled, says: a bad reference}
    - name: turned off
      patch: {spec: {availabilityMode: Unavailable}}
      conditions: {Serving: False UserSpecifiedUnavailable}
      want: ready
      says: serves nothing
