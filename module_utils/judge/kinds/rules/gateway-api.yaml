# Gateway API. Only the conditions have an observed generation. A refusal can heal, as when a backend, a certificate
# or a grant arrives. The reason Pending, and a Programmed that is False, mean only that the work is not done.

- apiVersion: gateway.networking.k8s.io/v1
  kind: GatewayClass
  source: kubernetes-sigs/gateway-api apis/v1/gatewayclass_types.go
  description: Its controller has Accepted it
  owned: false
  inProgress: isStale('Accepted') || condition('Accepted').reason in ['Pending', 'Waiting']
  degraded: isFalse('Accepted')
  current: isTrue('Accepted')
  message: "isStale('Accepted') ? 'its controller has yet to see the latest change' : describe('Accepted')"

# A Gateway is Accepted and Programmed as long as one of its listeners works.
- apiVersion: gateway.networking.k8s.io/v1
  kind: Gateway
  source: kubernetes-sigs/gateway-api apis/v1/gateway_types.go
  description: It is Accepted and Programmed, and so is each of its listeners
  inProgress: isStale('Accepted') || isStale('Programmed')
  degraded: >-
    ([status] + status.?listeners.orValue([])).exists(part,
      isTrue(part, 'Conflicted') ||
      ['Accepted', 'ResolvedRefs'].exists(c, isFalse(part, c) && condition(part, c).reason != 'Pending') ||
      isFalse(part, 'Programmed') && condition(part, 'Programmed').reason in ['Invalid', 'AddressNotUsable'])
  current: >-
    isTrue('Accepted') && isTrue('Programmed') &&
    status.?listeners.orValue([]).all(l, !hasCondition(l, 'Programmed') || isTrue(l, 'Programmed'))
  message: >-
    verdict == 'inProgress' ? 'its controller has yet to see the latest change' :
    (['Accepted', 'ResolvedRefs', 'Programmed'].filter(c, hasCondition(c) && !isTrue(c)).map(c, describe(c)) +
      status.?listeners.orValue([]).map(l,
        ['Conflicted', 'Accepted', 'ResolvedRefs', 'Programmed']
          .filter(c, c == 'Conflicted' ? isTrue(l, c) : isFalse(l, c))
          .map(c, 'listener ' + l.name + ': ' + describe(l, c))).flatten()).join('; ')

# Each parent's controller writes an entry, and may leave it behind when the route stops naming that parent. A parent
# that does not exist gets no entry. Some controllers leave the section and the port out of theirs.
- apiVersion: gateway.networking.k8s.io/v1
  kinds: [HTTPRoute, GRPCRoute, TLSRoute, TCPRoute, UDPRoute]
  source: kubernetes-sigs/gateway-api apis/v1/shared_types.go
  description: Every parent that it names has Accepted its latest spec, and its references are resolved
  owned: false
  degraded: >-
    status.parents.exists(p, isTrue(p, 'PartiallyInvalid') ||
      ['Accepted', 'ResolvedRefs'].exists(c, isFalse(p, c) && condition(p, c).reason != 'Pending'))
  current: >-
    (spec.?useDefaultGateways.orValue('None') == 'None' ||
      status.?parents.orValue([]).exists(p, isTrue(p, 'Accepted'))) &&
    spec.?parentRefs.orValue([]).all(ref,
      cel.bind(answers, status.?parents.orValue([]).filter(p, !isStale(p, 'Accepted') && p.parentRef.name == ref.name &&
          p.parentRef.?namespace.orValue(metadata.namespace) == ref.?namespace.orValue(metadata.namespace) &&
          p.parentRef.?kind.orValue('Gateway') == ref.?kind.orValue('Gateway') &&
          ['sectionName', 'port'].all(key, !(key in ref) || !(key in p.parentRef) || p.parentRef[key] == ref[key])),
        size(answers) > 0 && answers.all(p, isTrue(p, 'Accepted') &&
          ['ResolvedRefs', 'Programmed'].all(c, !hasCondition(p, c) || isTrue(p, c)))))
  message: >-
    cel.bind(refusals, status.?parents.orValue([]).map(p,
        ['Accepted', 'ResolvedRefs', 'Programmed', 'PartiallyInvalid']
          .filter(c, c == 'PartiallyInvalid' ? isTrue(p, c) : isFalse(p, c))
          .map(c, 'parent ' + p.?parentRef.?name.orValue('') + ': ' + describe(p, c))).flatten(),
      size(refusals) > 0 ? refusals.join('; ') :
      size(spec.?parentRefs.orValue([])) == 0 ? 'no default Gateway has accepted it' :
      'not every parent has accepted its latest spec: ' + spec.parentRefs.map(ref, ref.name).join(', '))
  warning: >-
    size(spec.?parentRefs.orValue([])) == 0 && spec.?useDefaultGateways.orValue('None') == 'None' ?
      'it names no parent' : ''

- apiVersion: gateway.networking.k8s.io/v1
  kind: BackendTLSPolicy
  source: kubernetes-sigs/gateway-api apis/v1/policy_types.go
  description: Every Gateway that uses it has Accepted its latest spec, and its references are resolved
  owned: false
  degraded: status.ancestors.exists(a, isFalse(a, 'Accepted') || isFalse(a, 'ResolvedRefs'))
  current: size(status.ancestors) > 0 && status.ancestors.all(a, isTrue(a, 'Accepted'))
  message: >-
    verdict == '' ? 'it is not yet accepted by every Gateway that uses it, or none does' :
    status.ancestors.map(a, ['Accepted', 'ResolvedRefs'].filter(c, isFalse(a, c))
      .map(c, a.ancestorRef.name + ': ' + describe(a, c))).flatten().join('; ')
