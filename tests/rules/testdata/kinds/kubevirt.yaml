- apiVersion: kubevirt.io/v1
  kinds: [VirtualMachine]
  ready:
    spec: {runStrategy: Always}
    status:
      observedGeneration: 2
      desiredGeneration: 2
      created: true
      printableStatus: Running
      conditions: [{type: Ready, status: 'True'}]
  states:
    - name: an older spec
      patch: {status: {observedGeneration: 1, desiredGeneration: 1}}
      want: waiting:Progressing
      says: yet to act
    - name: needs a restart
      patch: {status: {observedGeneration: 1}}
      conditions: {RestartRequired: 'True'}
      want: AwaitingApproval
      says: virtctl restart -n shop x
    - name: restarting
      patch: {status: {stateChangeRequests: [{action: Stop}, {action: Start}]}}
      conditions: {RestartRequired: 'True'}
      want: waiting:Progressing
    - {name: more CPUs are on their way, conditions: {HotVCPUChange: 'True'}, want: 'waiting:Progressing'}
    - {name: a change of volumes was cancelled, conditions: {VolumesChange: 'False'}, want: ready}
    - name: not started yet
      patch: {status: {created: null, printableStatus: Stopped}}
      conditions: {Ready: 'False'}
      want: waiting:NotReady
      says: Stopped
    - {name: told to stop, patch: {spec: {runStrategy: Halted}}, want: 'waiting:NotReady', says: Running}
    - name: stopped
      patch:
        spec: {runStrategy: Halted}
        status: {observedGeneration: 1, desiredGeneration: 1, created: null, printableStatus: Stopped}
      conditions: {Ready: 'False'}
      want: ready
      says: it is stopped
    - name: no node fits
      patch: {status: {printableStatus: ErrorUnschedulable}}
      conditions: {Ready: 'False', PodScheduled: False Unschedulable no kvm}
      want: waiting:Degraded
      says: no kvm

- apiVersion: kubevirt.io/v1
  kinds: [VirtualMachineInstance]
  ready:
    status: {phase: Running, conditions: [{type: Ready, status: 'True'}, {type: LiveMigratable, status: 'False'}]}
  states:
    - {name: booting, conditions: {Ready: False GuestNotRunning}, want: 'waiting:NotReady', says: GuestNotRunning}
    - {name: failed, patch: {status: {phase: Failed}}, want: OperationFailed, says: Failed}
    - name: failed, to be replaced
      patch: {metadata: {ownerReferences: [{kind: VirtualMachine, name: x, uid: vm}]}, status: {phase: Failed}}
      want: waiting:Degraded

- apiVersion: cdi.kubevirt.io/v1beta1
  kinds: [DataVolume]
  ready:
    status:
      phase: Succeeded
      restartCount: 1
      conditions: [{type: Ready, status: 'True'}, {type: Running, status: 'False', reason: Completed}]
  states:
    - name: importing
      patch: {status: {phase: ImportInProgress, progress: 2.00%}}
      conditions: {Running: 'True'}
      want: waiting:NotReady
      says: at 2.00%
    - name: the import is retried
      patch: {status: {phase: ImportInProgress}}
      conditions: {Running: False Error not found}
      want: waiting:Degraded
      says: not found
    - {name: failed, patch: {status: {phase: Failed}}, want: OperationFailed}
    - name: unused
      patch: {status: {phase: WaitForFirstConsumer, restartCount: null}}
      want: waiting:NotReady
      says: once something uses it
