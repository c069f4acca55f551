- apiVersion: camel.apache.org/v1
  kinds: [Integration]
  ready:
    status:
      phase: Running
      conditions: [{type: Ready, status: 'True'}, {type: KnativeServiceAvailable, status: 'False'}]
  states:
    - {name: rebuilt, patch: {status: {phase: Building Kit}}, want: 'waiting:NotReady', says: Building Kit}
    - {name: starting, conditions: {Ready: False DeploymentProgressing}, want: 'waiting:NotReady'}
    - name: crashes
      patch: {status: {phase: Error}}
      conditions: {Ready: False Error no such route}
      want: waiting:Degraded
      says: no such route
