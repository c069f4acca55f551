- apiVersion: config.openshift.io/v1
  kinds: [ClusterOperator]
  ready:
    status:
      conditions:
        - {type: Available, status: 'True'}
        - {type: Progressing, status: 'False'}
        - {type: Degraded, status: 'False'}
        - {type: Upgradeable, status: 'False'}
  states:
    - name: updating
      conditions: {Progressing: True Rolling 1 of 3 nodes}
      want: waiting:Progressing
      says: 1 of 3 nodes
    - name: degraded in an update
      conditions: {Progressing: 'True', Degraded: True NodeDown a member is down}
      want: waiting:Degraded
      says: a member is down
    - {name: unavailable, conditions: {Available: False NoPods no router}, want: 'waiting:Degraded', says: no router}
    - {name: not known to be sound, conditions: {Degraded: Unknown NoData}, want: 'waiting:NotReady', says: NoData}
    - {name: new, patch: {status: null}, want: 'waiting:Progressing', says: has no status}

- apiVersion: config.openshift.io/v1
  kinds: [ClusterVersion]
  ready:
    spec: {desiredUpdate: {version: 4.18.2}}
    status:
      observedGeneration: 2
      desired: {version: 4.18.2, image: release-b}
      history:
        - {state: Completed, version: 4.18.2, image: release-b}
        - {state: Partial, version: 4.18.1, image: release-a}
      conditions:
        - {type: Available, status: 'True'}
        - {type: Failing, status: 'False'}
        - {type: Progressing, status: 'False'}
        - {type: ReleaseAccepted, status: 'True'}
        - {type: RetrievedUpdates, status: 'False'}
  states:
    - {name: never updated, patch: {spec: {desiredUpdate: null}}, want: ready}
    - {name: asked for by image, patch: {spec: {desiredUpdate: {version: '', image: release-b}}}, want: ready}
    - name: another version is asked for
      patch: {spec: {desiredUpdate: {version: 4.18.3}}}
      want: waiting:NotReady
      says: 4.18.3 has not completed
    - name: another image is asked for
      patch: {spec: {desiredUpdate: {version: '', image: release-c}}}
      want: waiting:NotReady
      says: release-c
    - {name: a preflight, patch: {spec: {desiredUpdate: {version: 4.19.0, mode: Preflight}}}, want: ready}
    - name: moving to several architectures
      patch: {spec: {desiredUpdate: {architecture: Multi}}}
      want: waiting:NotReady
    - name: moved to several architectures
      patch: {spec: {desiredUpdate: {architecture: Multi}}, status: {desired: {architecture: Multi}}}
      want: ready
    - name: partial
      patch: {status: {history: [{state: Partial, version: 4.18.2, image: release-b}]}}
      want: waiting:NotReady
      says: has not completed
    - name: updating
      conditions: {Progressing: True Working 40% complete}
      want: waiting:Progressing
      says: 40% complete
    - name: failing in an update
      conditions: {Progressing: 'True', Failing: True ClusterOperatorDegraded etcd is degraded}
      want: waiting:Degraded
      says: etcd is degraded
    - name: refused
      conditions: {ReleaseAccepted: False RetrievePayload not signed}
      want: waiting:Degraded
      says: not signed

- apiVersion: machineconfiguration.openshift.io/v1
  kinds: [MachineConfigPool]
  ready:
    spec: {paused: false, configuration: {name: rendered-a}}
    status:
      observedGeneration: 2
      configuration: {name: rendered-a}
      machineCount: 3
      updatedMachineCount: 3
      readyMachineCount: 3
      degradedMachineCount: 0
      conditions:
        - {type: Updated, status: 'True'}
        - {type: Updating, status: 'False'}
        - {type: Degraded, status: 'False'}
  states:
    - name: just rendered
      patch: {spec: {configuration: {name: rendered-b}}}
      want: waiting:NotReady
      says: rendered-b
    - name: updating
      patch: {status: {updatedMachineCount: 1}}
      conditions: {Updated: 'False', Updating: 'True'}
      want: waiting:Progressing
      says: 1 of 3
    - name: paused with a change
      patch: {spec: {paused: true, configuration: {name: rendered-b}}}
      want: Paused
      says: rendered-b
    - {name: paused with none, patch: {spec: {paused: true}}, want: ready}
    - name: a node fails
      conditions: {Updating: 'True', Degraded: 'True', NodeDegraded: True Drain cannot evict}
      want: waiting:Degraded
      says: cannot evict
    - {name: a node is down, patch: {status: {readyMachineCount: 2}}, want: 'waiting:NotReady', says: 2 are ready}
    - {name: empty, patch: {status: {machineCount: 0, updatedMachineCount: 0, readyMachineCount: 0}}, want: ready}

- apiVersion: machine.openshift.io/v1beta1
  kinds: [MachineSet]
  ready: {spec: {replicas: 2}, status: {observedGeneration: 2, replicas: 2, availableReplicas: 2}}
  states:
    - {name: growing, patch: {status: {availableReplicas: 1}}, want: 'waiting:NotReady', says: 1 machines are available}
    - {name: shrinking, patch: {status: {replicas: 3}}, want: 'waiting:NotReady', says: 3 exist}
    - {name: at zero, patch: {spec: {replicas: 0}, status: {replicas: 0, availableReplicas: null}}, want: ready}
    - name: invalid
      patch: {status: {errorReason: InvalidConfiguration, errorMessage: no such size}}
      want: OperationFailed
      says: no such size

- apiVersion: machine.openshift.io/v1beta1
  kinds: [Machine]
  ready: {status: {phase: Running}}
  states:
    - {name: not joined, patch: {status: {phase: Provisioned}}, want: 'waiting:Progressing', says: Provisioned}
    - name: failed
      patch: {status: {phase: Failed, errorMessage: no such size}}
      want: OperationFailed
      says: no such size
    - name: an error that is retried
      patch: {status: {phase: Provisioning, errorMessage: throttled}}
      want: waiting:Degraded
      says: throttled

- apiVersion: operator.openshift.io/v1
  kinds: [IngressController]
  ready:
    spec: {}
    status:
      observedGeneration: 2
      availableReplicas: 2
      conditions:
        - {type: Admitted, status: 'True'}
        - {type: Available, status: 'True'}
        - {type: Progressing, status: 'False'}
        - {type: Degraded, status: 'False'}
  states:
    - {name: an old router is left, conditions: {DeploymentRollingOut: True PodsStarting}, want: 'waiting:NotReady'}
    - {name: too few routers, patch: {spec: {replicas: 3}}, want: 'waiting:NotReady', says: only 2}
    - name: rolling
      conditions: {Progressing: True Rolling 1 old replica}
      want: waiting:Progressing
      says: 1 old replica
    - {name: degraded, conditions: {Degraded: True Canary checks fail}, want: 'waiting:Degraded', says: checks fail}
    - name: refused
      conditions: {Admitted: False Invalid the domain is taken}
      want: waiting:Degraded
      says: the domain is taken

- apiVersion: project.openshift.io/v1
  kinds: [Project]
  ready: {status: {phase: Active}}
  states:
    - {name: terminating, patch: {status: {phase: Terminating}}, want: 'waiting:NotReady', says: Terminating}

- apiVersion: machineconfiguration.openshift.io/v1
  kinds: [KubeletConfig, ContainerRuntimeConfig]
  ready:
    status:
      observedGeneration: 2
      conditions: [{type: Failure, status: "True", message: no pool}, {type: Success, status: "True"}]
  states:
    - {name: edited, patch: {status: {observedGeneration: 1}}, want: "waiting:Progressing"}
    - name: refused, as 4.20 says it
      patch: {status: {conditions: [{type: Success, status: "True"}, {type: Failure, status: "False", message: bad}]}}
      want: "waiting:Degraded"
      says: bad
    - name: refused, as later versions do
      patch: {status: {conditions: [{type: Accepted, status: "False", message: bad}, {type: Failure, status: "True", message: bad}]}}
      want: "waiting:Degraded"
