# Cluster API, in both versions. v1beta1 has Ready, updatedReplicas, severities and final failures. v1beta2 has
# Available, upToDateReplicas and a condition for each kind of change, which late v1beta1 keeps under status.v1beta2.
# A paused object is not reconciled, so its observed generation stays behind.

# The conditions leave MachinePools out, and only status.workers counts them.
- apiVersion: cluster.x-k8s.io/v1beta2
  kind: Cluster
  source: kubernetes-sigs/cluster-api core/reconcilers/cluster/cluster_controller_status.go
  description: It is Provisioned and Available (Ready in v1beta1), and none of its machines is rolling out or missing
  owned: false
  paused: spec.?paused.orValue(false) || 'cluster.x-k8s.io/paused' in metadata.annotations
  failed: &failure status.?phase.orValue('') == 'Failed' || has(status.failureReason) || has(status.failureMessage)
  degraded: &error >-
    status.conditions.exists(c, !isStale(c.type) && (c.?reason.orValue('') in ['InternalError', 'ReconcileFailed'] ||
      c.status == 'False' && c.?severity.orValue('') == 'Error'))
  current: >-
    status.phase == 'Provisioned' && isTrue(hasCondition('Available') ? 'Available' : 'Ready') &&
    (!has(spec.topology) || isTrue('TopologyReconciled')) &&
    !['RollingOut', 'ScalingUp', 'ScalingDown', 'Remediating'].exists(c, isTrue(status.?v1beta2.orValue(status), c)) &&
    cel.bind(newer, status.?v1beta2.orValue(status), [?newer.?controlPlane, ?newer.?workers].all(part,
      !has(part.desiredReplicas) ||
      [?part.?replicas, ?part.?availableReplicas, ?part.?upToDateReplicas].all(count, count == part.desiredReplicas)))
  message: >-
    verdict == 'paused' ? 'Cluster API does not reconcile a paused cluster' :
    has(status.failureMessage) ? status.failureMessage :
    cel.bind(newer, status.?v1beta2.orValue(status),
      (['its phase is ' + status.phase] +
        ['Available', 'Ready', 'TopologyReconciled'].filter(c, hasCondition(c) && !isTrue(c)).map(c, describe(c)) +
        ['RollingOut', 'ScalingUp', 'ScalingDown', 'Remediating'].filter(c, isTrue(newer, c))
          .map(c, describe(newer, c)) +
        ['controlPlane', 'workers'].filter(part, newer[?part].?desiredReplicas.hasValue()).map(part,
          '%s: %d machines exist, %d are up to date and %d are available, of %d wanted'.format([
            part, newer[part].?replicas.orValue(0), newer[part].?upToDateReplicas.orValue(0),
            newer[part].?availableReplicas.orValue(0), newer[part].desiredReplicas]))
      ).join('; '))

# status.version is that of the oldest machine.
- apiVersion: controlplane.cluster.x-k8s.io/v1beta2
  kind: KubeadmControlPlane
  source: kubernetes-sigs/cluster-api controlplane/kubeadm/reconcilers/kubeadmcontrolplane/status.go
  description: It is Available, and all its machines are ready, up to date and at the version in its spec
  owned: false
  paused: &held >-
    (spec.?paused.orValue(false) || 'cluster.x-k8s.io/paused' in metadata.annotations) &&
    (status.?observedGeneration.orValue(0) < metadata.generation ||
      status.?upToDateReplicas.or(status.?updatedReplicas).orValue(0) < spec.replicas)
  failed: *failure
  degraded: *error
  current: >-
    isTrue('Available') && (!hasCondition('Ready') || isTrue('Ready')) && status.version == spec.version &&
    [status.?replicas, status.?readyReplicas, status.?upToDateReplicas.or(status.?updatedReplicas)]
      .all(count, count.orValue(0) == spec.?replicas.orValue(1))
  message: &machines >-
    verdict == 'paused' ? 'Cluster API does not roll out a change while it is paused' :
    has(status.failureMessage) ? status.failureMessage :
    (['%d machines exist, %d are up to date and %d are ready, of %d wanted'.format([
        status.?replicas.orValue(0), status.?upToDateReplicas.or(status.?updatedReplicas).orValue(0),
        status.?readyReplicas.orValue(0), spec.?replicas.orValue(1)])] +
      (has(status.phase) ? ['its phase is ' + status.phase] : []) +
      (has(status.version) && status.version != spec.version ? ['the oldest runs ' + status.version] : []) +
      status.?conditions.orValue([]).filter(c, c.status != 'True' && (c.type in ['Available', 'Ready'] ||
        c.?reason.orValue('') == 'InternalError' || c.?severity.orValue('') == 'Error')).map(c, describe(c.type))
    ).join('; ')

# Its phase is Running all through a rolling update that keeps enough machines ready.
- apiVersion: cluster.x-k8s.io/v1beta2
  kind: MachineDeployment
  source: kubernetes-sigs/cluster-api core/reconcilers/machinedeployment/machinedeployment_status.go
  description: It has as many machines as it asks for, and all are up to date and available
  owned: false
  paused: *held
  failed: *failure
  degraded: *error
  current: >-
    status.phase == 'Running' && !isTrue(status.?v1beta2.orValue(status), 'RollingOut') &&
    [status.?replicas, status.?availableReplicas, status.?upToDateReplicas.or(status.?updatedReplicas)]
      .all(count, count.orValue(0) == spec.?replicas.orValue(1))
  message: *machines

# A pool is Running, and may count every machine as up to date, while its nodes still have the old version. A cloud
# adds a suffix to the version, and may choose a later patch.
- apiVersion: cluster.x-k8s.io/v1beta2
  kind: MachinePool
  source: kubernetes-sigs/cluster-api core/reconcilers/machinepool/machinepool_controller_status.go
  description: It is Running, and has as many machines as it asks for, all ready and up to date
  owned: false
  paused: &unseen >-
    'cluster.x-k8s.io/paused' in metadata.annotations && status.?observedGeneration.orValue(0) < metadata.generation
  failed: *failure
  degraded: *error
  current: >-
    status.phase == 'Running' && !isFalse('Ready') && !isFalse('Available') && !isFalse('MachinesUpToDate') &&
    [status.?readyReplicas.orValue(0), ?status.?replicas, ?status.?v1beta2.orValue(status).?upToDateReplicas]
      .all(count, count == spec.?replicas.orValue(1)) &&
    (!spec.?template.?spec.?version.hasValue() || status.?versions.orValue([]).all(v,
      compareVersions(v.version.split('-')[0], spec.template.spec.version.split('-')[0]) >= 0))
  message: &phase >-
    verdict == 'paused' ? 'Cluster API does not roll out a change while it is paused' :
    has(status.failureMessage) ? status.failureMessage :
    (['its phase is ' + status.phase] +
      (has(status.upToDateReplicas) ? ['%d machines are up to date'.format([status.upToDateReplicas])] : []) +
      status.?versions.orValue([]).map(v, '%d run %s'.format([v.?replicas.orValue(0), v.version])) +
      status.?conditions.orValue([]).filter(c, c.status != 'True' && (c.type in ['Ready', 'NodeHealthy'] ||
        c.?reason.orValue('') == 'InternalError' || c.?severity.orValue('') == 'Error')).map(c, describe(c.type))
    ).join('; ')

# In v1beta1, Ready does not cover the node.
- apiVersion: cluster.x-k8s.io/v1beta2
  kind: Machine
  source: kubernetes-sigs/cluster-api core/reconcilers/machine/machine_controller_status.go
  description: It is Running and Ready, and its node is healthy
  owned: false
  paused: *unseen
  failed: *failure
  degraded: *error
  current: status.phase == 'Running' && isTrue('Ready') && (!hasCondition('NodeHealthy') || isTrue('NodeHealthy'))
  message: *phase

- apiVersion: cluster.x-k8s.io/v1beta2
  kind: MachineHealthCheck
  source: kubernetes-sigs/cluster-api core/reconcilers/machinehealthcheck/machinehealthcheck_controller.go
  description: Every machine that it checks is healthy
  owned: false
  degraded: isFalse('RemediationAllowed') || status.?currentHealthy.orValue(0) < status.expectedMachines
  current: isTrue('RemediationAllowed')
  message: >-
    isFalse('RemediationAllowed') ? describe('RemediationAllowed') :
    '%d of %d machines are healthy'.format([status.?currentHealthy.orValue(0), status.expectedMachines])
