- apiVersion: serving.knative.dev/v1
  kinds: [Service, Configuration, Route]
  ready: {status: {observedGeneration: 2, conditions: [{type: Ready, status: 'True'}]}}
  states:
    - {name: an older spec, patch: {status: {observedGeneration: 1}}, want: 'waiting:Progressing'}
    - name: moving traffic
      conditions: {Ready: Unknown RolloutInProgress}
      want: waiting:Progressing
      says: RolloutInProgress
    - name: the revision fails
      conditions: {Ready: False RevisionFailed exit code 3}
      want: waiting:Degraded
      says: exit code 3
