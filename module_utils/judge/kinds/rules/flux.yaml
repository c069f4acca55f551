# Flux. Its controllers retry every error but Stalled, and record status.observedGeneration only once they have
# succeeded or stalled. Until then, only the conditions say which generation they are about.

# Each interval's check turns Ready to Unknown. It is no change if it is of the revision that has been applied, and the
# check before it passed.
- apiVersion: kustomize.toolkit.fluxcd.io/v1
  kind: Kustomization
  source: fluxcd/kustomize-controller internal/controller/kustomization_controller.go
  description: It is Ready for its latest spec and its source's revision, and so are the workloads in its inventory
  owned: false
  checkGeneration: false
  paused: &suspended spec.suspend && !isTrue('Ready')
  stalled: isTrue('Stalled')
  degraded: &retrying isFalse('Ready') && !(condition('Ready').reason in ['Progressing', 'DependencyNotReady'])
  inProgress: >-
    !isTrue('Stalled') && (isStale('Ready') ||
      (isFalse('Ready') ? condition('Ready').reason in ['Progressing', 'DependencyNotReady'] : isTrue('Reconciling')) &&
      !(!isFalse('Ready') && !isFalse('Healthy') && status.?observedGeneration.orValue(0) == metadata.generation &&
        condition('Reconciling').message.contains(' revision ' + status.?lastAppliedRevision.orValue('?') + ' ') &&
        status.?history[?0].?lastReconciledStatus.orValue('ReconciliationSucceeded') == 'ReconciliationSucceeded'))
  current: >-
    (isTrue('Ready') || isTrue('Reconciling')) &&
    !(has(status.observedGeneration) && status.observedGeneration < metadata.generation)
  message: &cause >-
    verdict == 'paused' ? 'spec.suspend keeps Flux from applying it' :
    isStale('Ready') ? 'Flux has yet to see the latest change' :
    describe(isTrue('Stalled') ? 'Stalled' : isTrue('Ready') ? 'Reconciling' : 'Ready')
  sources:
    - apiVersion: source.toolkit.fluxcd.io
      ref: spec.sourceRef
      offered: source.status.artifact.revision
      taken: status.lastAttemptedRevision
  # An ID is NAMESPACE_NAME_GROUP_KIND. Only the names of RBAC's objects can have more underscores.
  products:
    - ref: &inventory >-
        has(spec.kubeConfig) ? [] : status.inventory.entries.map(e, e.id.split('_')).filter(id, size(id) == 4)
          .map(id, {'namespace': id[0], 'name': id[1], 'apiVersion': id[2], 'kind': id[3]})

# After a rollback, Ready tells of the rollback. What went wrong is in Released. A chart that is known by its digest
# has that in its version too, so the digests are compared. Older controllers keep no inventory.
- apiVersion: helm.toolkit.fluxcd.io/v2
  kind: HelmRelease
  source: fluxcd/helm-controller internal/controller/helmrelease_controller.go
  description: It is Ready for its latest spec and its chart, and so are the workloads of its release
  owned: false
  checkGeneration: false
  paused: *suspended
  inProgress: &reconciling >-
    !isTrue('Stalled') && (isStale('Ready') ||
      (isFalse('Ready') ? condition('Ready').reason in ['Progressing', 'DependencyNotReady'] : isTrue('Reconciling')))
  stalled: isTrue('Stalled')
  degraded: *retrying
  current: &ready >-
    isTrue('Ready') && !(has(status.observedGeneration) && status.observedGeneration < metadata.generation)
  message: >-
    verdict == 'paused' ? 'spec.suspend keeps Flux from applying it' :
    isStale('Ready') ? 'Flux has yet to see the latest change' :
    verdict != 'inProgress' && isFalse('Released') ? describe('Released') :
    describe(isTrue('Stalled') ? 'Stalled' : isTrue('Ready') ? 'Reconciling' : 'Ready')
  sources:
    - apiVersion: source.toolkit.fluxcd.io
      ref: >-
        has(spec.chartRef) ? dyn(spec.chartRef) : cel.bind(chart, status.helmChart.split('/'),
          {'kind': 'HelmChart', 'namespace': chart[0], 'name': chart[1]})
      offered: cel.bind(parts, source.status.artifact.revision.split('@'), parts[size(parts) - 1])
      taken: >-
        cel.bind(parts, status.?lastAttemptedRevisionDigest.orValue(status.lastAttemptedRevision).split('@'),
          parts[size(parts) - 1])
  products:
    - ref: *inventory
    - helmRelease: >-
        has(spec.kubeConfig) || has(status.inventory) ? [] :
          [{'name': status.history[0].name, 'namespace': status.history[0].namespace}]

# A source turns Ready a moment before it records its new artifact, which only the message names by then.
- apiVersion: source.toolkit.fluxcd.io/v1
  kinds: [GitRepository, OCIRepository, Bucket]
  source: fluxcd/source-controller internal/controller/gitrepository_controller.go
  description: It is Ready for its latest spec, and is not reconciling
  owned: false
  checkGeneration: false
  paused: *suspended
  inProgress: *reconciling
  stalled: isTrue('Stalled')
  degraded: *retrying
  current: &stored >-
    isTrue('Ready') && !(has(status.observedGeneration) && status.observedGeneration < metadata.generation) &&
    cel.bind(said, condition('ArtifactInStorage').message,
      !said.contains("'") || said.contains(status.?artifact.?revision.orValue('')))
  routine: &unchanged >-
    status.observedGeneration == metadata.generation && has(status.artifact) && verdict != '' &&
    !isTrue('ArtifactOutdated') && !isTrue('Stalled')
  message: *cause

- apiVersion: source.toolkit.fluxcd.io/v1
  kind: HelmChart
  source: fluxcd/source-controller internal/controller/helmchart_controller.go
  description: It is Ready for its latest spec and its source's revision, and is not reconciling
  owned: false
  checkGeneration: false
  paused: *suspended
  inProgress: *reconciling
  stalled: isTrue('Stalled')
  degraded: *retrying
  current: *stored
  # A new commit in which the chart cannot be built is a change, though the chart's own generation stays.
  routine: >-
    status.observedGeneration == metadata.generation && has(status.artifact) && verdict != '' &&
    !isTrue('ArtifactOutdated') && !isTrue('Stalled') && !isTrue('BuildFailed')
  message: *cause
  sources:
    - apiVersion: source.toolkit.fluxcd.io
      ref: spec.sourceRef
      offered: source.status.artifact.revision
      taken: status.observedSourceArtifactRevision

# One of type oci only holds an address for others to use, and never gets a status.
- apiVersion: source.toolkit.fluxcd.io/v1
  kind: HelmRepository
  source: fluxcd/source-controller docs/spec/v1/helmrepositories.md
  description: It is Ready for its latest spec, or is of type `oci`
  owned: false
  checkGeneration: false
  paused: spec.suspend && !isTrue('Ready') && spec.?type.orValue('') != 'oci'
  inProgress: *reconciling
  stalled: isTrue('Stalled')
  degraded: *retrying
  current: isTrue('Ready') || spec.?type.orValue('') == 'oci' && !hasCondition('Ready')
  routine: *unchanged
  message: *cause

- apiVersion: image.toolkit.fluxcd.io/v1
  kinds: [ImageRepository, ImagePolicy, ImageUpdateAutomation]
  source: fluxcd/image-reflector-controller docs/spec/v1beta2/imagerepositories.md
  description: It is Ready for its latest spec, and is not reconciling
  owned: false
  checkGeneration: false
  paused: *suspended
  inProgress: *reconciling
  stalled: isTrue('Stalled')
  degraded: *retrying
  current: *ready
  message: *cause
