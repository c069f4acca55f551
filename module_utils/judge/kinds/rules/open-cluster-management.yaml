# Open Cluster Management. A policy is evaluated again and again, so NonCompliant is never final.

- apiVersion: cluster.open-cluster-management.io/v1
  kind: ManagedCluster
  source: open-cluster-management-io/ocm pkg/registration/hub/lease/controller.go
  description: The hub has accepted it, and it has joined and is available
  owned: false
  awaitingApproval: "!spec.?hubAcceptsClient.orValue(false)"
  degraded: >-
    isTrue('ManagedClusterJoined') && condition('ManagedClusterConditionAvailable').status in ['False', 'Unknown']
  current: >-
    ['HubAcceptedManagedCluster', 'ManagedClusterJoined', 'ManagedClusterConditionAvailable'].all(c, isTrue(c))
  message: >-
    verdict == 'awaitingApproval' ? 'the hub has not accepted it: clusteradm accept --clusters ' + metadata.name :
    !isTrue('ManagedClusterJoined') ? 'it has not joined the hub' : describe('ManagedClusterConditionAvailable')

# Available means only that the objects exist on the managed cluster.
- apiVersion: work.open-cluster-management.io/v1
  kind: ManifestWork
  source: open-cluster-management-io/ocm pkg/work/spoke/controllers/manifestcontroller/manifestwork_reconciler.go
  description: Its latest spec is Applied and Available, and it is neither Progressing nor Degraded
  owned: false
  inProgress: isStale('Applied') || isStale('Available') && !isFalse('Applied')
  degraded: isFalse('Applied') || isTrue('Degraded')
  current: isTrue('Applied') && isTrue('Available') && !isTrue('Progressing')
  message: >-
    verdict == 'inProgress' ? 'the managed cluster has yet to see the latest change' :
    isFalse('Applied') ? ([describe('Applied')] +
      status.?resourceStatus.?manifests.orValue([]).filter(m, isFalse(m, 'Applied'))
        .map(m, condition(m, 'Applied').message)).join('; ') :
    describe(isTrue('Degraded') ? 'Degraded' : isTrue('Progressing') ? 'Progressing' : 'Available')

# On the hub, status.status has an entry for each cluster. On a cluster, status.details has one for each template.
- apiVersion: policy.open-cluster-management.io/v1
  kind: Policy
  source: open-cluster-management-io/governance-policy-propagator controllers/common/common_status_update.go
  description: It is Compliant, or it is disabled or placed on no cluster
  owned: false
  degraded: status.compliant == 'NonCompliant' && !spec.?disabled.orValue(false)
  current: >-
    spec.?disabled.orValue(false) ||
    (has(status.placement) && !has(status.status) && !has(status.compliant)) || status.compliant == 'Compliant'
  message: >-
    (['it is ' + status.compliant] +
      status.?status.orValue([]).filter(c, c.?compliant.orValue('') != 'Compliant').map(c, 'on ' + c.clustername) +
      status.?details.orValue([]).filter(t, t.?compliant.orValue('') != 'Compliant')
        .map(t, ['template ' + t.templateMeta.name, ?t.?history[?0].?message].join(': '))).join(', ')
  warning: >-
    spec.?disabled.orValue(false) ? 'it is disabled' : !has(status.compliant) ? 'it is placed on no cluster' : ''

- apiVersion: policy.open-cluster-management.io/v1
  kind: ConfigurationPolicy
  source: open-cluster-management-io/config-policy-controller controllers/configurationpolicy_controller.go
  description: Its latest spec was evaluated, and is Compliant
  owned: false
  inProgress: status.lastEvaluatedGeneration < metadata.generation
  degraded: status.compliant == 'NonCompliant'
  current: status.compliant == 'Compliant'
  message: >-
    verdict == 'inProgress' ? 'its latest spec has not been evaluated yet' :
    (['it is ' + status.compliant] + status.?compliancyDetails.orValue([])
      .filter(t, isTrue(t, 'violation')).map(t, condition(t, 'violation').message)).join('; ')

- apiVersion: policy.open-cluster-management.io/v1beta1
  kind: OperatorPolicy
  source: open-cluster-management-io/config-policy-controller controllers/operatorpolicy_status.go
  description: It is Compliant for its latest spec
  owned: false
  degraded: status.compliant == 'NonCompliant'
  current: status.compliant == 'Compliant' && isTrue('Compliant')
  message: describe('Compliant')

- apiVersion: policy.open-cluster-management.io/v1
  kind: CertificatePolicy
  source: stolostron/cert-policy-controller controllers/certificatepolicy_controller.go
  description: It is Compliant
  owned: false
  degraded: status.compliant == 'NonCompliant'
  current: status.compliant == 'Compliant'
  message: >-
    (['it is ' + status.compliant] + status.?compliancyDetails.orValue({}).map(name, status.compliancyDetails[name])
      .filter(found, found.?nonCompliantCertificates.or(found.?NonCompliantCertificates).orValue(0) > 0)
      .map(found, found.message).sort()).join('; ')
