- apiVersion: operators.coreos.com/v1
  kind: OperatorGroup
  source: operator-framework/api pkg/operators/v1/operatorgroup_types.go
  description: OLM has resolved its target namespaces, and it is the only one in its namespace
  owned: false
  degraded: isTrue('MultipleOperatorGroup') || isTrue('OperatorGroupServiceAccount')
  current: has(status.lastUpdated)
  message: describe('MultipleOperatorGroup') + describe('OperatorGroupServiceAccount')
