- apiVersion: cluster.x-k8s.io/v1beta1
  kinds: [Cluster]
  ready: {spec: {}, status: {observedGeneration: 2, phase: Provisioned, conditions: [{type: Ready, status: 'True'}]}}
  states:
    - name: provisioning
      patch: {status: {phase: Provisioning}}
      conditions: {Ready: False WaitingForInfrastructure}
      want: waiting:NotReady
      says: WaitingForInfrastructure
    - name: an error
      patch: {status: {conditions: [{type: Ready, status: 'False', severity: Error, message: over quota}]}}
      want: waiting:Degraded
      says: over quota
    - name: failed
      patch: {status: {phase: Failed, failureMessage: no such region}}
      want: OperationFailed
      says: no such region
    - name: rolling out
      patch: {status: {v1beta2: {conditions: [{type: RollingOut, status: 'True', observedGeneration: 2}]}}}
      want: waiting:NotReady
      says: RollingOut
    - {name: paused, patch: {spec: {paused: true}, status: {observedGeneration: 1}}, want: Paused}

- apiVersion: cluster.x-k8s.io/v1beta2
  kinds: [Cluster]
  ready:
    spec: {topology: {version: v1.33.0}}
    status:
      observedGeneration: 2
      phase: Provisioned
      conditions:
        - {type: Available, status: 'True', observedGeneration: 2}
        - {type: TopologyReconciled, status: 'True', observedGeneration: 2}
        - {type: RollingOut, status: 'False', observedGeneration: 2}
  states:
    - name: upgrading
      conditions: {TopologyReconciled: False ClusterUpgrading}
      want: waiting:NotReady
      says: ClusterUpgrading
    - {name: scaling, conditions: {ScalingUp: 'True'}, want: 'waiting:NotReady', says: ScalingUp}
    - name: a pool grows
      patch: {status: {workers: {desiredReplicas: 5, replicas: 2, availableReplicas: 2, upToDateReplicas: 2}}}
      want: waiting:NotReady
      says: 'workers: 2 machines exist'
    - name: a pool is updated
      patch: {status: {workers: {desiredReplicas: 2, replicas: 2, availableReplicas: 2, upToDateReplicas: 1}}}
      want: waiting:NotReady
      says: 1 are up to date
    - name: every machine is there
      patch:
        status:
          controlPlane: {desiredReplicas: 3, replicas: 3}
          workers: {desiredReplicas: 2, replicas: 2, availableReplicas: 2, upToDateReplicas: 2}
      want: ready
    - name: a bad topology
      conditions: {TopologyReconciled: False ReconcileFailed no such class}
      want: waiting:Degraded
      says: no such class

- apiVersion: controlplane.cluster.x-k8s.io/v1beta1
  kinds: [KubeadmControlPlane]
  ready:
    spec: {replicas: 3, version: v1.33.0}
    status:
      observedGeneration: 2
      version: v1.33.0
      replicas: 3
      updatedReplicas: 3
      readyReplicas: 3
      conditions: [{type: Ready, status: 'True'}, {type: Available, status: 'True'}]
  states:
    - name: an older version
      patch: {status: {version: v1.32.0}}
      want: waiting:NotReady
      says: the oldest runs v1.32.0
    - {name: failed, patch: {status: {failureMessage: a bad config}}, want: OperationFailed, says: a bad config}

- apiVersion: controlplane.cluster.x-k8s.io/v1beta2
  kinds: [KubeadmControlPlane]
  ready:
    spec: {replicas: 3, version: v1.33.0}
    status:
      observedGeneration: 2
      version: v1.33.0
      replicas: 3
      upToDateReplicas: 3
      readyReplicas: 3
      conditions: [{type: Available, status: 'True', observedGeneration: 2}]
  states:
    - {name: an old machine is left, patch: {status: {replicas: 4}}, want: 'waiting:NotReady', says: 4 machines exist}
    - name: paused with a change
      patch: {metadata: {annotations: {cluster.x-k8s.io/paused: ''}}, status: {observedGeneration: 1}}
      want: Paused
    - {name: paused with none, patch: {metadata: {annotations: {cluster.x-k8s.io/paused: ''}}}, want: ready}

- apiVersion: cluster.x-k8s.io/v1beta1
  kinds: [MachineDeployment]
  ready:
    spec: {replicas: 2}
    status:
      observedGeneration: 2
      phase: Running
      replicas: 2
      updatedReplicas: 2
      readyReplicas: 2
      availableReplicas: 2
  states:
    - {name: rolling, patch: {status: {updatedReplicas: 1}}, want: 'waiting:NotReady', says: 1 are up to date}
    - {name: failed, patch: {status: {phase: Failed}}, want: OperationFailed, says: Failed}
    - name: at zero
      patch: {spec: {replicas: 0}, status: {replicas: null, updatedReplicas: null, availableReplicas: null}}
      want: ready

- apiVersion: cluster.x-k8s.io/v1beta2
  kinds: [MachineDeployment]
  ready:
    spec: {replicas: 2}
    status:
      observedGeneration: 2
      phase: Running
      replicas: 2
      upToDateReplicas: 2
      readyReplicas: 2
      availableReplicas: 2
  states:
    - {name: rolling, patch: {status: {upToDateReplicas: 0}}, want: 'waiting:NotReady', says: 0 are up to date}
    - name: changed while its cluster is paused
      patch: {status: {observedGeneration: 1}}
      conditions: {Paused: True Paused}
      want: waiting:Progressing
    - {name: paused with a change, patch: {spec: {paused: true}, status: {upToDateReplicas: 0}}, want: Paused}

- apiVersion: cluster.x-k8s.io/v1beta1
  kinds: [MachinePool]
  ready: {spec: {replicas: 2}, status: {observedGeneration: 2, phase: Running, readyReplicas: 2}}
  states:
    - {name: scaling, patch: {status: {phase: Scaling, readyReplicas: 1}}, want: 'waiting:NotReady', says: Scaling}
    - {name: failed, patch: {status: {phase: Failed}}, want: OperationFailed}

- apiVersion: cluster.x-k8s.io/v1beta2
  kinds: [MachinePool]
  ready:
    spec: {replicas: 2, template: {spec: {version: v1.35.1}}}
    status:
      observedGeneration: 2
      phase: Running
      replicas: 2
      readyReplicas: 2
      upToDateReplicas: 2
      versions: [{version: v1.35.1-eks-1a2b, replicas: 2}]
  states:
    - {name: rolling, patch: {status: {upToDateReplicas: 1}}, want: 'waiting:NotReady', says: 1 machines are up to date}
    - {name: an old machine is left, patch: {status: {replicas: 3}}, want: 'waiting:NotReady'}
    - name: its nodes are behind
      patch: {status: {versions: [{version: v1.34.4, replicas: 2}]}}
      want: waiting:NotReady
      says: 2 run v1.34.4
    - {name: a later patch, patch: {status: {versions: [{version: v1.35.4+k3s1, replicas: 2}]}}, want: ready}
    - name: paused with a change
      patch: {metadata: {annotations: {cluster.x-k8s.io/paused: ''}}, status: {observedGeneration: 1}}
      want: Paused
    - {name: paused with none, patch: {metadata: {annotations: {cluster.x-k8s.io/paused: ''}}}, want: ready}

- apiVersion: cluster.x-k8s.io/v1beta2
  kinds: [Machine]
  ready:
    status:
      observedGeneration: 2
      phase: Running
      conditions:
        - {type: Ready, status: 'True', observedGeneration: 2}
        - {type: NodeHealthy, status: 'True', observedGeneration: 2}
  states:
    - name: its node is down
      conditions: {NodeHealthy: False NodeConditionsFailed disk pressure}
      want: waiting:NotReady
      says: disk pressure
    - name: failed
      patch: {status: {phase: Failed, failureMessage: the instance is gone}}
      want: OperationFailed
      says: the instance is gone
    - name: an error that is retried
      conditions: {Ready: Unknown InternalError see the logs}
      want: waiting:Degraded
      says: see the logs

- apiVersion: cluster.x-k8s.io/v1beta2
  kinds: [MachineHealthCheck]
  ready:
    status:
      expectedMachines: 3
      currentHealthy: 3
      conditions: [{type: RemediationAllowed, status: 'True', observedGeneration: 2}]
  states:
    - {name: one is unhealthy, patch: {status: {currentHealthy: 2}}, want: 'waiting:Degraded', says: 2 of 3}
