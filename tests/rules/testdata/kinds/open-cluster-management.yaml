- apiVersion: cluster.open-cluster-management.io/v1
  kinds: [ManagedCluster]
  ready:
    spec: {hubAcceptsClient: true}
    status:
      conditions:
        - {type: HubAcceptedManagedCluster, status: 'True'}
        - {type: ManagedClusterJoined, status: 'True'}
        - {type: ManagedClusterConditionAvailable, status: 'True'}
  states:
    - name: not accepted
      patch: {spec: {hubAcceptsClient: false}, status: null}
      want: AwaitingApproval
      says: clusteradm accept --clusters x
    - name: joining
      patch: {status: {conditions: [{type: HubAcceptedManagedCluster, status: 'True'}]}}
      want: waiting:NotReady
      says: has not joined
    - name: silent
      conditions: {ManagedClusterConditionAvailable: Unknown LeaseUpdateStopped}
      want: waiting:Degraded
      says: LeaseUpdateStopped

- apiVersion: work.open-cluster-management.io/v1
  kinds: [ManifestWork]
  ready:
    status:
      conditions:
        - {type: Applied, status: 'True', observedGeneration: 2}
        - {type: Available, status: 'True', observedGeneration: 2}
  states:
    - name: an older spec
      patch:
        status:
          conditions:
            - {type: Applied, status: 'True', observedGeneration: 1}
            - {type: Available, status: 'True', observedGeneration: 1}
      want: waiting:Progressing
      says: yet to see
    - name: refused
      patch:
        status:
          resourceStatus:
            manifests: [{conditions: [{type: Applied, status: 'False', reason: Failed, message: no such namespace}]}]
      conditions: {Applied: 'False'}
      want: waiting:Degraded
      says: no such namespace

- apiVersion: policy.open-cluster-management.io/v1
  kinds: [Policy]
  ready:
    spec: {disabled: false}
    status: {compliant: Compliant, placement: [{placement: all}], status: [{clustername: east, compliant: Compliant}]}
  states:
    - name: violated
      patch: {status: {compliant: NonCompliant, status: [{clustername: east, compliant: NonCompliant}]}}
      want: waiting:Degraded
      says: on east
    - name: violated on this cluster
      patch:
        status:
          compliant: NonCompliant
          status: null
          placement: null
          details: [{templateMeta: {name: quota}, history: [{message: not found}]}]
      want: waiting:Degraded
      says: 'template quota: not found'
    - name: not evaluated
      patch: {status: {compliant: null, status: [{clustername: east}]}}
      want: waiting:Progressing
    - {name: placed nowhere, patch: {status: {compliant: null, status: null}}, want: ready, says: no cluster}
    - {name: disabled, patch: {spec: {disabled: true}, status: null}, want: ready, says: disabled}

- apiVersion: policy.open-cluster-management.io/v1
  kinds: [ConfigurationPolicy]
  ready: {status: {compliant: Compliant, lastEvaluatedGeneration: 2}}
  states:
    - name: an older spec
      patch: {status: {lastEvaluatedGeneration: 1}}
      want: waiting:Progressing
      says: not been evaluated
    - name: violated
      patch:
        status:
          compliant: NonCompliant
          compliancyDetails: [{conditions: [{type: violation, status: 'True', reason: Missing, message: no quota}]}]
      want: waiting:Degraded
      says: no quota

- apiVersion: policy.open-cluster-management.io/v1beta1
  kinds: [OperatorPolicy]
  ready: {status: {compliant: Compliant, conditions: [{type: Compliant, status: 'True'}]}}
  states:
    - name: violated
      patch: {status: {compliant: NonCompliant}}
      conditions: {Compliant: False NonCompliant no subscription}
      want: waiting:Degraded
      says: no subscription

- apiVersion: policy.open-cluster-management.io/v1
  kinds: [CertificatePolicy]
  ready: {status: {compliant: Compliant}}
  states:
    - name: violated
      patch:
        status:
          compliant: NonCompliant
          compliancyDetails: {shop: {nonCompliantCertificates: 1, message: one expires}}
      want: waiting:Degraded
      says: one expires
