- apiVersion: operators.coreos.com/v1
  kinds: [OperatorGroup]
  ready: {status: {lastUpdated: '2030-01-01T11:00:00Z', namespaces: ['']}}
  states:
    - {name: new, patch: {status: null}, want: 'waiting:Progressing', says: has no status}
    - name: one of two
      conditions: {MultipleOperatorGroup: True MultipleOperatorGroupsFound there are two}
      want: waiting:Degraded
      says: there are two
    - name: another target
      patch: {spec: {targetNamespaces: [a, b]}, status: {namespaces: [a]}}
      want: waiting:NotReady
      says: yet to resolve
    - {name: its targets, patch: {spec: {targetNamespaces: [a, b]}, status: {namespaces: [b, a]}}, want: ready}
    - {name: widened to all, patch: {status: {namespaces: [a]}}, want: 'waiting:NotReady'}
    - {name: narrowed by a selector, patch: {spec: {selector: {matchLabels: {a: b}}}}, want: 'waiting:NotReady'}
    - {name: selected, patch: {spec: {selector: {matchLabels: {a: b}}}, status: {namespaces: [a]}}, want: ready}
