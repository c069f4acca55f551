# KubeVirt, and its data importer.

# status.observedGeneration is the generation that the guest was started with, so a stopped machine's never catches up.
# status.desiredGeneration is the one that the controller has seen. A new machine reads Stopped before it starts.
# CPUs, memory and volumes are changed by a live migration, and it stays Ready and Running until that begins.
- apiVersion: kubevirt.io/v1
  kind: VirtualMachine
  source: kubevirt/kubevirt pkg/virt-controller/watch/vm/vm.go
  description: It runs its latest spec and is Ready, or is stopped as its spec asks
  checkGeneration: false
  inProgress: >-
    size(status.?stateChangeRequests.orValue([])) > 0 && !isTrue('Failure') ||
    ['HotVCPUChange', 'HotMemoryChange', 'VolumesChange'].exists(c, isTrue(c)) && !isTrue('RestartRequired') ||
    isTrue('Ready') && status.?desiredGeneration.orValue(0) > 0 && status.desiredGeneration < metadata.generation
  awaitingApproval: >-
    isTrue('RestartRequired') && spec.?running.orValue(true) && spec.?runStrategy.orValue('') != 'Halted'
  degraded: >-
    isTrue('Failure') || status.printableStatus in [
      'CrashLoopBackOff', 'ErrorUnschedulable', 'ErrImagePull', 'ImagePullBackOff', 'ErrorPvcNotFound',
      'DataVolumeError']
  current: >-
    cel.bind(stopped, status.printableStatus == 'Stopped' && hasCondition('Ready') && !status.?created.orValue(false),
      !spec.?running.orValue(true) || spec.?runStrategy.orValue('') == 'Halted' ? stopped :
      isTrue('Ready') && status.printableStatus in ['Running', 'Migrating'] ||
        spec.?runStrategy.orValue('') == 'Manual' && stopped)
  message: >-
    verdict == 'awaitingApproval' ?
      'its latest change needs a restart: virtctl restart -n %s %s'.format([metadata.namespace, metadata.name]) :
    verdict == 'inProgress' ? 'KubeVirt has yet to act on the latest change' :
    (['it is ' + status.printableStatus] + (isTrue('Failure') ? [describe('Failure')] : []) +
      ['PodScheduled', 'Synchronized'].filter(c, isFalse(c)).map(c, describe(c))).join('; ')
  warning: "status.printableStatus == 'Stopped' ? 'it is stopped, and its spec does not ask it to run' : ''"

# A VirtualMachine replaces its failed instance with another of the same name.
- apiVersion: kubevirt.io/v1
  kind: VirtualMachineInstance
  source: kubevirt/kubevirt pkg/virt-controller/watch/vmi/lifecycle.go
  description: It is Running and Ready
  failed: status.phase == 'Failed' && !has(metadata.ownerReferences)
  degraded: status.phase == 'Failed' || isFalse('Synchronized') || isFalse('PodScheduled')
  current: status.phase == 'Running' && isTrue('Ready') && !isTrue('Paused')
  message: >-
    (['its phase is ' + status.phase] + (isTrue('Paused') ? [describe('Paused')] : []) +
      ['PodScheduled', 'Synchronized', 'Ready'].filter(c, isFalse(c)).map(c, describe(c))).join('; ')

# An import that fails keeps its phase, and its pod is restarted. Running is False after a success too.
- apiVersion: cdi.kubevirt.io/v1beta1
  kind: DataVolume
  source: kubevirt/containerized-data-importer pkg/controller/datavolume/import-controller.go
  description: Its phase is Succeeded
  failed: status.phase == 'Failed'
  degraded: >-
    status.phase != 'Succeeded' && isFalse('Running') &&
    (status.?restartCount.orValue(0) > 0 || condition('Running').reason.matches('Err|Failed|BackOff'))
  current: status.phase == 'Succeeded'
  message: >-
    status.phase in ['WaitForFirstConsumer', 'PendingPopulation'] ? 'it is filled only once something uses it' :
    'its phase is ' + status.phase +
      (verdict != '' && hasCondition('Running') ? '; ' + describe('Running') :
        status.?progress.orValue('').endsWith('%') ? ', at ' + status.progress : '')
