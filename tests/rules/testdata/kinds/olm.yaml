- apiVersion: operators.coreos.com/v1
  kinds: [OperatorGroup]
  ready: {status: {lastUpdated: '2030-01-01T11:00:00Z'}}
  states:
    - {name: new, patch: {status: null}, want: 'waiting:Progressing', says: has no status}
    - name: one of two
      conditions: {MultipleOperatorGroup: True MultipleOperatorGroupsFound there are two}
      want: waiting:Degraded
      says: there are two
