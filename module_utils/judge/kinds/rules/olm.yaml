# status.namespaces is [''] for all namespaces, and targetNamespaces outranks a selector.
- apiVersion: operators.coreos.com/v1
  kind: OperatorGroup
  source: operator-framework/operator-lifecycle-manager pkg/controller/operators/olm/operatorgroup.go
  description: OLM has resolved its target namespaces, and it is the only one in its namespace
  owned: false
  degraded: isTrue('MultipleOperatorGroup') || isTrue('OperatorGroupServiceAccount')
  current: >-
    has(status.lastUpdated) && cel.bind(asked, self.?spec.orValue({}),
      size(asked.?targetNamespaces.orValue([])) > 0 ? sets.equivalent(asked.targetNamespaces, status.namespaces) :
      (status.?namespaces.orValue([]) == ['']) !=
        ['matchLabels', 'matchExpressions'].exists(key, size(asked.?selector[?key].orValue([])) > 0))
  message: >-
    verdict == 'degraded' ? describe('MultipleOperatorGroup') + describe('OperatorGroupServiceAccount') :
    has(status.lastUpdated) ? 'OLM has yet to resolve the namespaces in its spec' : ''
