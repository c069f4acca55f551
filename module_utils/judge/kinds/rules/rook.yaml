# Rook, and OpenShift Data Foundation, which is built on it. Rook tries again after every error, and records
# status.observedGeneration only with a success.

# An error while it configures the cluster is told as Progressing=False. An external cluster is Connected, not Ready.
- apiVersion: ceph.rook.io/v1
  kind: CephCluster
  source: rook/rook pkg/operator/ceph/controller/conditions.go
  description: It is Ready (or Connected) for its latest spec, and Ceph's health is not HEALTH_ERR
  checkGeneration: false
  degraded: >-
    status.phase == 'Failure' || status.phase == 'Progressing' && isFalse('Progressing') ||
    status.ceph.health == 'HEALTH_ERR'
  current: >-
    (status.phase == 'Connected' || status.phase == 'Ready' && status.observedGeneration == metadata.generation) &&
    status.ceph.health in ['HEALTH_OK', 'HEALTH_WARN']
  message: >-
    verdict == '' && status.phase == 'Ready' && status.?observedGeneration.orValue(0) < metadata.generation ?
      'Rook has yet to apply the latest change' :
    ([['its phase is ' + status.phase, ?status.?message].join(': '), ?status.?ceph.?health] +
      status.?ceph.?details.orValue({}).map(check, status.ceph.details[check].message).sort()).join('; ')
  warning: >-
    status.ceph.health != 'HEALTH_WARN' ? '' :
    (['Ceph reports HEALTH_WARN'] +
      status.ceph.?details.orValue({}).map(check, status.ceph.details[check].message).sort()).join('; ')

- apiVersion: ceph.rook.io/v1
  kinds: [CephBlockPool, CephFilesystem, CephObjectStore]
  source: rook/rook pkg/operator/ceph, each kind's status.go
  description: Its phase is Ready for its latest spec
  checkGeneration: false
  inProgress: status.phase == 'Progressing'
  degraded: status.phase == 'Failure'
  current: status.phase in ['Ready', 'Connected'] && status.observedGeneration == metadata.generation
  message: >-
    status.phase == 'Ready' ? 'Rook has yet to apply the latest change' :
    ['its phase is ' + status.phase, ?status.?message].join(': ')

# Before Rook has done anything, the phase is empty, or Created in older versions. Not all record a generation.
- apiVersion: ceph.rook.io/v1
  kinds: [CephNFS, CephRBDMirror, CephFilesystemMirror, CephFilesystemSubVolumeGroup, CephBlockPoolRadosNamespace,
          CephClient, CephObjectRealm, CephObjectZoneGroup, CephObjectZone, CephObjectStoreUser, CephBucketTopic]
  source: rook/rook pkg/operator/ceph, each kind's controller.go
  description: Its phase is Ready, for its latest spec if it says which
  checkGeneration: false
  degraded: status.phase in ['Failure', 'Failed', 'ReconcileFailed']
  current: status.phase == 'Ready' && status.?observedGeneration.orValue(metadata.generation) == metadata.generation
  message: "status.phase == 'Ready' ? 'Rook has yet to apply the latest change' : 'its phase is ' + status.phase"

# A second StorageCluster in a namespace is Ignored.
- apiVersion: ocs.openshift.io/v1
  kind: StorageCluster
  source: red-hat-storage/ocs-operator internal/controller/storagecluster/reconcile.go
  description: It is Ready and Available, and neither Progressing nor Degraded
  degraded: isTrue('Degraded') || isTrue('VersionMismatch') || status.phase in ['Error', 'Ignored']
  current: >-
    status.?phase.orValue('Ready') == 'Ready' && isTrue('Available') && !isTrue('Progressing') &&
    !isFalse('ReconcileComplete')
  message: >-
    isTrue('Degraded') ? describe('Degraded') :
    isTrue('VersionMismatch') ? describe('VersionMismatch') :
    isFalse('ReconcileComplete') ? describe('ReconcileComplete') :
    isTrue('Progressing') ? describe('Progressing') :
    isFalse('Available') ? describe('Available') : 'its phase is ' + status.phase
