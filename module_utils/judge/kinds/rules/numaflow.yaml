# Numaplane, which upgrades these objects, marks one whose trial has failed with a label, and leaves it running.
# A pipeline is Paused for a moment after it is told to run again.
- apiVersion: numaflow.numaproj.io/v1alpha1
  kinds: [Pipeline, MonoVertex, InterStepBufferService]
  source: numaproj/numaflow pkg/reconciler/pipeline/controller.go
  description: It is in the phase that its spec asks for, and every condition is True
  degraded: >-
    metadata.?labels[?'numaplane.numaproj.io/progressive-result-state'].orValue('') == 'failed' ||
    status.phase == 'Failed' || status.conditions.exists(c, c.status == 'False' && c.type in ['Configured', 'Deployed'])
  current: >-
    status.phase == spec.?lifecycle.?desiredPhase.orValue('Running') &&
    status.conditions.all(c, c.status == 'True') &&
    (status.phase == 'Paused' || status.?currentHash.orValue('') == status.?updateHash.orValue('') &&
      status.?readyReplicas.orValue(0) >= status.?desiredReplicas.orValue(0))
  message: >-
    metadata.?labels[?'numaplane.numaproj.io/progressive-result-state'].orValue('') == 'failed' ?
      'Numaplane has marked its progressive upgrade as failed' :
    (['its phase is ' + status.phase, ?status.?message] +
      status.?conditions.orValue([]).filter(c, c.status != 'True').map(c, describe(c.type)) +
      (has(status.desiredReplicas) ? ['%d of %d replicas are updated and ready'.format([
        status.?updatedReadyReplicas.orValue(0), status.desiredReplicas])] : [])).join('; ')
