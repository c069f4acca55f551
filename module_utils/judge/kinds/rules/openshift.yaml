# OpenShift 4: the cluster itself. Its operators report errors for minutes in a healthy upgrade, and keep trying.

- apiVersion: config.openshift.io/v1
  kind: ClusterOperator
  source: openshift/api config/v1/types_cluster_operator.go
  description: It is Available, and neither Progressing nor Degraded
  owned: false
  inProgress: isTrue('Progressing') && !isTrue('Degraded')
  degraded: isTrue('Degraded') || isFalse('Available')
  current: isTrue('Available') && ['Progressing', 'Degraded'].all(c, !hasCondition(c) || isFalse(c))
  message: >-
    isTrue('Degraded') ? describe('Degraded') :
    isTrue('Progressing') ? describe('Progressing') :
    !isTrue('Available') ? describe('Available') :
    describe(isFalse('Degraded') ? 'Progressing' : 'Degraded')

# Available stays True through an update. Until the new release is accepted, even status.desired is the old one, so
# the history is compared with the spec too. A preflight only checks a release, and never installs it.
- apiVersion: config.openshift.io/v1
  kind: ClusterVersion
  source: openshift/api config/v1/types_cluster_version.go
  description: The desired version is the completed one, and it is Available and not Failing
  owned: false
  # observedGeneration moves only when a pass starts, minutes apart, and a release that is refused starts none.
  checkGeneration: false
  inProgress: isTrue('Progressing') && !isTrue('Failing') && !isTrue('Invalid') && !isFalse('ReleaseAccepted')
  degraded: isTrue('Failing') || isTrue('Invalid') || isFalse('ReleaseAccepted')
  current: >-
    isTrue('Available') && status.?observedGeneration.orValue(metadata.generation) >= metadata.generation &&
    size(status.history) > 0 &&
    cel.bind(last, status.history[0], cel.bind(asked, spec.?desiredUpdate.orValue({}),
      last.state == 'Completed' && last.image == status.desired.image &&
      (asked.?mode.orValue('') == 'Preflight' ||
        (asked.?image.orValue('') != '' ? asked.image == last.image : asked.?version.orValue('') in ['', last.version])
        && (asked.?architecture.orValue('') != 'Multi' || status.desired.?architecture.orValue('') == 'Multi' ||
          condition('ReleaseAccepted').message.contains('architecture="Multi"')))))
  message: >-
    isTrue('Invalid') ? describe('Invalid') :
    isFalse('ReleaseAccepted') ? describe('ReleaseAccepted') :
    isTrue('Failing') ? describe('Failing') :
    isTrue('Progressing') ? describe('Progressing') :
    !isTrue('Available') ? describe('Available') :
    'the update to ' + [
      spec.?desiredUpdate.?version.orValue(''), spec.?desiredUpdate.?image.orValue(''), status.desired.version
    ].filter(name, name != '')[0] + ' has not completed'

# Updated stays True for a moment after a new configuration is rendered into the spec.
- apiVersion: machineconfiguration.openshift.io/v1
  kind: MachineConfigPool
  source: openshift/api machineconfiguration/v1/types.go
  description: It has rendered the MachineConfigs that it selects, and every machine is ready and runs the result
  owned: false
  paused: >-
    spec.paused &&
    (spec.configuration.name != status.configuration.name || status.updatedMachineCount < status.machineCount)
  inProgress: isTrue('Updating') && !['Degraded', 'NodeDegraded', 'RenderDegraded'].exists(c, isTrue(c))
  degraded: >-
    ['Degraded', 'NodeDegraded', 'RenderDegraded'].exists(c, isTrue(c)) || status.degradedMachineCount > 0
  current: >-
    isTrue('Updated') && spec.configuration.name == status.configuration.name &&
    status.updatedMachineCount == status.machineCount && status.readyMachineCount == status.machineCount
  message: >-
    verdict == 'paused' ? 'spec.paused holds back ' + spec.configuration.name :
    isTrue('NodeDegraded') ? describe('NodeDegraded') :
    isTrue('RenderDegraded') ? describe('RenderDegraded') :
    isTrue('Degraded') ? describe('Degraded') :
    '%d of %d machines are updated and %d are ready; the pool is to run %s'.format(
      [status.updatedMachineCount, status.machineCount, status.readyMachineCount, spec.configuration.name])

# Their conditions are a log, and its last entry decides. 4.20 appends an error as Failure=False.
- apiVersion: machineconfiguration.openshift.io/v1
  kinds: [KubeletConfig, ContainerRuntimeConfig]
  source: openshift/machine-config-operator pkg/controller/kubelet-config/helpers.go
  description: Its latest condition is a success, so that its MachineConfigs have been made
  owned: false
  degraded: >-
    cel.bind(last, status.conditions[size(status.conditions) - 1], last.type == 'Failure' || last.status == 'False')
  current: status.conditions[size(status.conditions) - 1].status == 'True'
  message: status.conditions[size(status.conditions) - 1].message

- apiVersion: machine.openshift.io/v1beta1
  kind: MachineSet
  source: openshift/machine-api-operator pkg/controller/machineset/status.go
  description: It has as many machines as it asks for, and all are available
  owned: false
  failed: status.errorReason != ''
  current: >-
    cel.bind(wanted, spec.?replicas.orValue(1),
      status.replicas == wanted && status.?availableReplicas.orValue(0) == wanted)
  message: >-
    verdict == 'failed' ? status.?errorMessage.orValue(status.errorReason) :
    '%d machines are available and %d exist, of %d wanted'.format(
      [status.?availableReplicas.orValue(0), status.replicas, spec.?replicas.orValue(1)])

- apiVersion: machine.openshift.io/v1beta1
  kind: Machine
  source: openshift/machine-api-operator pkg/controller/machine/controller.go
  description: It is Running, which means that its node has joined
  owned: false
  inProgress: status.phase in ['Provisioning', 'Provisioned'] && !has(status.errorMessage)
  failed: status.phase == 'Failed'
  degraded: has(status.errorMessage)
  current: status.phase == 'Running'
  message: status.?errorMessage.orValue('its phase is ' + status.phase)

# Available needs only some of the routers. They run in another namespace, where no owner reference reaches.
# Progressing stays False for a rollout that the operator puts down to a node's restart.
- apiVersion: operator.openshift.io/v1
  kind: IngressController
  source: openshift/cluster-ingress-operator pkg/operator/controller/ingress/status.go
  description: It is Available with all its replicas, and neither Progressing nor Degraded
  owned: false
  products:
    - {apiVersion: apps, kind: Deployment, ref: "{'namespace': 'openshift-ingress', 'name': 'router-' + metadata.name}"}
  inProgress: isTrue('Progressing') && !isTrue('Degraded') && !isFalse('Admitted')
  degraded: isTrue('Degraded') || isFalse('Admitted')
  current: >-
    isTrue('Available') && status.availableReplicas >= spec.?replicas.orValue(1) && !isTrue('DeploymentRollingOut') &&
    !['DeploymentReplicasAllAvailable', 'PodsScheduled'].exists(c, isFalse(c))
  message: >-
    isFalse('Admitted') ? describe('Admitted') :
    isTrue('Degraded') ? describe('Degraded') :
    isFalse('PodsScheduled') ? describe('PodsScheduled') :
    isTrue('Progressing') ? describe('Progressing') :
    !isTrue('Available') ? describe('Available') :
    isTrue('DeploymentRollingOut') ? describe('DeploymentRollingOut') :
    'only %d of its routers are available'.format([status.availableReplicas])

- apiVersion: project.openshift.io/v1
  kind: Project
  source: openshift/api project/v1/types.go
  description: Its phase is Active
  owned: false
  current: status.phase == 'Active'
  message: "'its phase is ' + status.phase"
