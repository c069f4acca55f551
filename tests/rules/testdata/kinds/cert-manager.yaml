- apiVersion: cert-manager.io/v1
  kinds: [Certificate]
  ready: {status: {conditions: [{type: Ready, status: 'True', observedGeneration: 2}]}}
  states:
    - name: an older spec
      patch: {status: {conditions: [{type: Ready, status: 'True', observedGeneration: 1}]}}
      want: waiting:Progressing
      says: yet to see
    - name: issued anew
      conditions: {Issuing: True ManuallyTriggered}
      want: waiting:Progressing
      says: ManuallyTriggered
    - name: the issuance failed
      patch: {status: {lastFailureTime: '2030-01-01T11:00:00Z'}}
      conditions: {Ready: False DoesNotExist, Issuing: False Failed rate limited}
      want: waiting:Degraded
      says: rate limited
    - name: a renewal failed
      patch: {status: {lastFailureTime: '2030-01-01T11:00:00Z'}}
      conditions: {Issuing: False Failed rate limited}
      want: ready
      says: rate limited

- apiVersion: cert-manager.io/v1
  kinds: [CertificateRequest]
  ready: {status: {conditions: [{type: Approved, status: 'True'}, {type: Ready, status: 'True', reason: Issued}]}}
  states:
    - name: pending
      conditions: {Ready: False Pending waiting on an order}
      want: waiting:NotReady
      says: waiting on an order
    - name: failed
      conditions: {Ready: False Failed the order is invalid}
      want: OperationFailed
      says: the order is invalid
    - name: denied
      conditions: {Approved: null, Ready: null, Denied: True Policy not allowed}
      want: OperationFailed
      says: not allowed

- apiVersion: acme.cert-manager.io/v1
  kinds: [Order]
  ready: {status: {state: valid}}
  states:
    - {name: yet to be finalized, patch: {status: {state: ready}}, want: 'waiting:NotReady', says: its state is ready}
    - {name: refused, patch: {status: {state: errored, reason: rate limited}}, want: OperationFailed, says: rate limited}
