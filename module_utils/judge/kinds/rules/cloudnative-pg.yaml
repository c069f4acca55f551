# CloudNativePG. Its phases are sentences.

# There is no observed generation, so the instances and the image are compared with the spec. For the same reason an
# error may be about an older spec, and none is taken for final.
- apiVersion: postgresql.cnpg.io/v1
  kind: Cluster
  source: cloudnative-pg/api pkg/api/v1/cluster_types.go
  description: It is healthy, with the instances and the image that its spec asks for, or is hibernated on purpose
  awaitingApproval: status.phase == 'Waiting for user action'
  degraded: >-
    status.phase.startsWith('Cluster cannot ') || status.phase in [
      'Failing over', 'Invalid cluster definition', 'Unable to create required cluster objects',
      'Cluster has incomplete or invalid image catalog', 'Cluster is unrecoverable and needs manual intervention']
  current: >-
    metadata.?annotations[?'cnpg.io/hibernation'].orValue('') == 'on' ? isTrue('cnpg.io/hibernation') :
    status.phase == 'Cluster in healthy state' && !isFalse('Ready') &&
    status.instances == spec.instances && status.?readyInstances.orValue(0) == spec.instances &&
    status.currentPrimary == status.targetPrimary &&
    (!has(spec.imageName) || !has(status.image) || status.image == spec.imageName)
  message: >-
    verdict == 'awaitingApproval' ?
      'its primary waits for a switchover: kubectl cnpg promote -n %s %s INSTANCE'.format(
        [metadata.namespace, metadata.name]) :
    has(spec.imageName) && status.?image.orValue(spec.imageName) != spec.imageName && verdict == '' ?
      'it still runs ' + status.image :
    '%d of %d instances are ready; '.format([status.?readyInstances.orValue(0), spec.instances]) +
      [status.phase, ?status.?phaseReason].join(': ')
  warning: >-
    isTrue('cnpg.io/hibernation') ? 'it is hibernated, and runs no instance' :
    isFalse('ContinuousArchiving') ? describe('ContinuousArchiving') : ''
