- apiVersion: cert-manager.io/v1
  kinds: [Issuer, ClusterIssuer]
  ready: {status: {conditions: [{type: Ready, status: 'True', reason: ACMEAccountRegistered, observedGeneration: 2}]}}
  states:
    - name: an older spec
      patch: {status: {conditions: [{type: Ready, status: 'True', observedGeneration: 1}]}}
      want: waiting:Progressing
    - name: cannot register
      conditions: {Ready: False ErrRegisterACMEAccount not found}
      want: waiting:Degraded
      says: not found

- apiVersion: operator.knative.dev/v1beta1
  kinds: [KnativeServing, KnativeEventing]
  ready:
    status:
      observedGeneration: 2
      conditions:
        - {type: InstallSucceeded, status: 'True'}
        - {type: DeploymentsAvailable, status: 'True'}
        - {type: Ready, status: 'True'}
  states:
    - name: starting
      conditions:
        DeploymentsAvailable: False NotReady waiting on the webhook
        Ready: False NotReady waiting on the webhook
      want: waiting:NotReady
      says: waiting on the webhook
    - name: cannot install
      conditions: {InstallSucceeded: False Error no such version, Ready: False Error no such version}
      want: waiting:Degraded
      says: no such version

- apiVersion: s3.aws.upbound.io/v1beta1
  kinds: [Bucket]
  ready:
    status:
      conditions:
        - {type: Ready, status: 'True', reason: Available}
        - {type: Synced, status: 'True', reason: ReconcileSuccess}
  states:
    - {name: being created, conditions: {Ready: False Creating}, want: 'waiting:NotReady', says: Creating}
    - name: an update is refused
      conditions: {Synced: False ReconcileError access denied}
      want: waiting:Degraded
      says: access denied

- apiVersion: pkg.crossplane.io/v1
  kinds: [ProviderRevision]
  ready:
    status:
      conditions: [{type: RevisionHealthy, status: 'True', reason: HealthyPackageRevision, observedGeneration: 2}]
  states:
    - name: unhealthy
      conditions: {RevisionHealthy: False UnhealthyPackageRevision cannot parse the package}
      want: waiting:Degraded
      says: cannot parse

- apiVersion: notification.toolkit.fluxcd.io/v1
  kinds: [Receiver]
  ready: {status: {observedGeneration: 2, conditions: [{type: Ready, status: 'True', observedGeneration: 2}]}}
  states:
    - name: no token
      conditions: {Ready: False TokenNotFound no such secret, Reconciling: True ProgressingWithRetry}
      want: waiting:Degraded
      says: no such secret
