- apiVersion: ceph.rook.io/v1
  kinds: [CephCluster]
  ready:
    status:
      observedGeneration: 2
      phase: Ready
      ceph: {health: HEALTH_OK}
      conditions: [{type: Ready, status: 'True'}]
  states:
    - {name: an older spec, patch: {status: {observedGeneration: 1}}, want: 'waiting:NotReady', says: yet to apply}
    - name: configuring
      patch: {status: {observedGeneration: 1, phase: Progressing, message: Configuring Ceph Mons}}
      conditions: {Progressing: 'True'}
      want: waiting:NotReady
      says: Configuring Ceph Mons
    - name: cannot be configured
      patch: {status: {observedGeneration: 1, phase: Progressing, message: too few nodes}}
      conditions: {Progressing: 'False'}
      want: waiting:Degraded
      says: too few nodes
    - name: an error in Ceph
      patch: {status: {ceph: {health: HEALTH_ERR, details: {OSD_FULL: {message: 1 full osd}}}}}
      want: waiting:Degraded
      says: 1 full osd
    - name: a warning in Ceph
      patch: {status: {ceph: {health: HEALTH_WARN, details: {MON_DISK_LOW: {message: low on space}}}}}
      want: ready
      says: low on space
    - {name: external, patch: {status: {observedGeneration: null, phase: Connected}}, want: ready}

- apiVersion: ceph.rook.io/v1
  kinds: [CephBlockPool, CephFilesystem, CephObjectStore]
  ready: {status: {observedGeneration: 2, phase: Ready}}
  states:
    - {name: an older spec, patch: {status: {observedGeneration: 1}}, want: 'waiting:NotReady', says: yet to apply}
    - name: an error
      patch: {status: {observedGeneration: 1, phase: Failure}}
      want: waiting:Degraded
      says: Failure

- apiVersion: ceph.rook.io/v1
  kinds: [CephNFS, CephRBDMirror, CephFilesystemMirror, CephFilesystemSubVolumeGroup, CephBlockPoolRadosNamespace,
          CephClient, CephObjectRealm, CephObjectZoneGroup, CephObjectZone, CephObjectStoreUser, CephBucketTopic]
  ready: {status: {observedGeneration: 2, phase: Ready}}
  states:
    - {name: no generation, patch: {status: {observedGeneration: null}}, want: ready}
    - {name: an older spec, patch: {status: {observedGeneration: 1}}, want: 'waiting:NotReady', says: yet to apply}
    - {name: only created, patch: {status: {observedGeneration: null, phase: Created}}, want: 'waiting:NotReady'}
    - name: an error
      patch: {status: {observedGeneration: 1, phase: ReconcileFailed}}
      want: waiting:Degraded
      says: ReconcileFailed

- apiVersion: ocs.openshift.io/v1
  kinds: [StorageCluster]
  ready:
    status:
      phase: Ready
      conditions:
        - {type: Available, status: 'True'}
        - {type: Progressing, status: 'False'}
        - {type: Degraded, status: 'False'}
        - {type: ReconcileComplete, status: 'True'}
  states:
    - {name: expanding, patch: {status: {phase: Expanding Capacity}}, want: 'waiting:NotReady', says: Expanding}
    - name: degraded
      conditions: {Degraded: True ClusterStateError no quorum}
      want: waiting:Degraded
      says: no quorum
    - {name: a second one, patch: {status: {phase: Ignored, conditions: null}}, want: 'waiting:Degraded', says: Ignored}
