- apiVersion: kustomize.toolkit.fluxcd.io/v1
  kinds: [Kustomization]
  ready: {spec: {}, status: {observedGeneration: 2, conditions: [{type: Ready, status: 'True', observedGeneration: 2}]}}
  states:
    - name: an older spec
      patch: {status: {observedGeneration: 1, conditions: [{type: Ready, status: 'True', observedGeneration: 1}]}}
      want: waiting:Progressing
      says: yet to see
    - name: checking health
      patch: {status: {observedGeneration: 1}}
      conditions: {Ready: Unknown Progressing running checks, Reconciling: 'True'}
      want: waiting:Progressing
      says: running checks
    - name: retrying
      patch: {status: {observedGeneration: -1}}
      conditions: {Ready: False BuildFailed no such path, Reconciling: True ProgressingWithRetry}
      want: waiting:Degraded
      says: no such path
    - name: an older spec's error
      patch:
        status:
          observedGeneration: -1
          conditions: [{type: Ready, status: 'False', reason: BuildFailed, observedGeneration: 1}]
      want: waiting:Progressing
    - name: behind a dependency
      conditions: {Ready: False DependencyNotReady infra is not ready}
      want: waiting:Progressing
      says: infra is not ready
    - name: suspended
      patch: {spec: {suspend: true}, status: {conditions: [{type: Ready, status: 'True', observedGeneration: 1}]}}
      want: Paused
      says: spec.suspend

- apiVersion: helm.toolkit.fluxcd.io/v2
  kinds: [HelmRelease]
  ready:
    spec: {}
    status:
      observedGeneration: 2
      conditions:
        - {type: Ready, status: 'True', observedGeneration: 2}
        - {type: Released, status: 'True', observedGeneration: 2}
  states:
    - name: rolled back, to try again
      patch: {status: {observedGeneration: 1}}
      conditions: {Ready: False RollbackSucceeded, Released: False UpgradeFailed timed out}
      want: waiting:Degraded
      says: timed out
    - name: out of tries
      conditions:
        Stalled: True RetriesExceeded
        Ready: False RollbackSucceeded
        Released: False UpgradeFailed timed out
      want: Stalled
      says: timed out
    - name: an older spec was out of tries
      patch:
        status:
          observedGeneration: 1
          conditions:
            - {type: Stalled, status: 'True', observedGeneration: 1}
            - {type: Ready, status: 'False', observedGeneration: 1}
      want: waiting:Progressing

- apiVersion: source.toolkit.fluxcd.io/v1
  kinds: [GitRepository, OCIRepository, Bucket, HelmChart, HelmRepository]
  ready: {spec: {}, status: {observedGeneration: 2, conditions: [{type: Ready, status: 'True', observedGeneration: 2}]}}
  states:
    - name: fetching anew
      conditions: {Reconciling: True Progressing building artifact}
      want: waiting:Progressing
      says: building artifact
    - name: retrying
      patch: {status: {observedGeneration: 1}}
      conditions: {Ready: False AuthenticationFailed denied}
      want: waiting:Degraded
      says: denied
    - {name: stalled, conditions: {Ready: 'False', Stalled: True URLInvalid no scheme}, want: Stalled, says: no scheme}
    - {name: new, patch: {status: {observedGeneration: -1, conditions: null}}, want: 'waiting:NotReady'}

- apiVersion: source.toolkit.fluxcd.io/v1
  kinds: [HelmRepository]
  ready: {spec: {type: oci}}
  states:
    - {name: of the usual type, patch: {spec: {type: default}}, want: 'waiting:Progressing'}

- apiVersion: image.toolkit.fluxcd.io/v1
  kinds: [ImageRepository, ImagePolicy, ImageUpdateAutomation]
  ready: {spec: {}, status: {observedGeneration: 2, conditions: [{type: Ready, status: 'True', observedGeneration: 2}]}}
  states:
    - name: retrying
      patch: {status: {observedGeneration: 1}}
      conditions: {Ready: False ReadOperationFailed denied}
      want: waiting:Degraded
      says: denied
