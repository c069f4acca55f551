- apiVersion: gateway.networking.k8s.io/v1
  kinds: [GatewayClass]
  ready: {status: {conditions: [{type: Accepted, status: 'True', observedGeneration: 2}]}}
  states:
    - {name: no controller yet, conditions: {Accepted: Unknown Pending}, want: 'waiting:Progressing', says: Pending}
    - name: refused
      conditions: {Accepted: False InvalidParameters no such config}
      want: waiting:Degraded
      says: no such config

- apiVersion: gateway.networking.k8s.io/v1
  kinds: [Gateway]
  ready:
    status:
      conditions:
        - {type: Accepted, status: 'True', observedGeneration: 2}
        - {type: Programmed, status: 'True', observedGeneration: 2}
      listeners:
        - name: https
          conditions:
            - {type: Programmed, status: 'True', observedGeneration: 2}
            - {type: Conflicted, status: 'False', observedGeneration: 2}
  states:
    - name: an older spec
      patch:
        status:
          conditions:
            - {type: Accepted, status: 'True', observedGeneration: 1}
            - {type: Programmed, status: 'True', observedGeneration: 1}
      want: waiting:Progressing
      says: yet to see
    - name: no address yet
      conditions: {Programmed: False AddressNotAssigned}
      want: waiting:NotReady
      says: AddressNotAssigned
    - name: a listener has no certificate
      patch:
        status:
          listeners:
            - name: https
              conditions: [{type: ResolvedRefs, status: 'False', reason: InvalidCertificateRef, observedGeneration: 2}]
      want: waiting:Degraded
      says: 'listener https: ResolvedRefs is False'
    - name: a listener is pending
      patch:
        status:
          listeners:
            - {name: https, conditions: [{type: Programmed, status: 'False', reason: Pending, observedGeneration: 2}]}
      want: waiting:NotReady
      says: listener https

- apiVersion: gateway.networking.k8s.io/v1
  kinds: [HTTPRoute, GRPCRoute, TLSRoute, TCPRoute, UDPRoute]
  ready:
    spec: {parentRefs: [{name: edge}]}
    status:
      parents:
        - parentRef: {name: edge, namespace: shop}
          conditions:
            - {type: Accepted, status: 'True', observedGeneration: 2}
            - {type: ResolvedRefs, status: 'True', observedGeneration: 2}
  states:
    - name: an older spec
      patch:
        status:
          parents: [{parentRef: {name: edge}, conditions: [{type: Accepted, status: 'True', observedGeneration: 1}]}]
      want: waiting:NotReady
      says: not every parent
    - name: a parent is silent
      patch: {spec: {parentRefs: [{name: edge}, {name: edge, namespace: other}]}}
      want: waiting:NotReady
      says: not every parent
    - name: a parent of another kind is silent
      patch: {spec: {parentRefs: [{name: edge}, {name: edge, kind: ListenerSet}]}}
      want: waiting:NotReady
    - name: a section is silent
      patch:
        spec: &sections {parentRefs: [{name: edge, sectionName: http}, {name: edge, sectionName: https}]}
        status:
          parents:
            - parentRef: {name: edge, sectionName: http}
              conditions: [{type: Accepted, status: 'True', observedGeneration: 2}]
      want: waiting:NotReady
    - {name: one answer for all sections, patch: {spec: *sections}, want: ready}
    - name: no default Gateway
      patch: {spec: {parentRefs: null, useDefaultGateways: All}, status: null}
      want: waiting:NotReady
      says: no default Gateway
    - {name: a default Gateway, patch: {spec: {parentRefs: null, useDefaultGateways: All}}, want: ready}
    - name: no backend
      patch:
        status:
          parents:
            - parentRef: {name: edge}
              conditions:
                - {type: Accepted, status: 'True', observedGeneration: 2}
                - {type: ResolvedRefs, status: 'False', reason: BackendNotFound, observedGeneration: 2}
      want: waiting:Degraded
      says: BackendNotFound
    - name: a former parent's refusal
      patch:
        status:
          parents:
            - {parentRef: {name: old}, conditions: [{type: Accepted, status: 'False', observedGeneration: 1}]}
            - {parentRef: {name: edge}, conditions: [{type: Accepted, status: 'True', observedGeneration: 2}]}
      want: ready
    - {name: no parent, patch: {spec: {parentRefs: null}, status: null}, want: ready, says: names no parent}

- apiVersion: gateway.networking.k8s.io/v1
  kinds: [BackendTLSPolicy]
  ready:
    status:
      ancestors: [{ancestorRef: {name: edge}, conditions: [{type: Accepted, status: 'True', observedGeneration: 2}]}]
  states:
    - name: an older spec
      patch:
        status:
          ancestors:
            - {ancestorRef: {name: edge}, conditions: [{type: Accepted, status: 'True', observedGeneration: 1}]}
      want: waiting:NotReady
    - name: refused
      patch:
        status:
          ancestors:
            - ancestorRef: {name: edge}
              conditions: [{type: Accepted, status: 'False', reason: NoValidCACertificate, observedGeneration: 2}]
      want: waiting:Degraded
      says: NoValidCACertificate
