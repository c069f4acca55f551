# Flux. Its controllers retry every error but Stalled, and record status.observedGeneration only once they have
# succeeded or stalled. Until then, only the conditions say which generation they are about.

- apiVersion: kustomize.toolkit.fluxcd.io/v1
  kind: Kustomization
  source: fluxcd/kustomize-controller docs/spec/v1/kustomizations.md
  description: It is Ready for its latest spec, and is not reconciling
  owned: false
  checkGeneration: false
  paused: &suspended spec.suspend && !isTrue('Ready')
  inProgress: &reconciling >-
    !isTrue('Stalled') && (isStale('Ready') ||
      (isFalse('Ready') ? condition('Ready').reason in ['Progressing', 'DependencyNotReady'] : isTrue('Reconciling')))
  stalled: isTrue('Stalled')
  degraded: &retrying isFalse('Ready') && !(condition('Ready').reason in ['Progressing', 'DependencyNotReady'])
  current: &ready >-
    isTrue('Ready') && !(has(status.observedGeneration) && status.observedGeneration < metadata.generation)
  message: &cause >-
    verdict == 'paused' ? 'spec.suspend keeps Flux from applying it' :
    isStale('Ready') ? 'Flux has yet to see the latest change' :
    describe(isTrue('Stalled') ? 'Stalled' : isTrue('Ready') ? 'Reconciling' : 'Ready')

# After a rollback, Ready tells of the rollback. What went wrong is in Released.
- apiVersion: helm.toolkit.fluxcd.io/v2
  kind: HelmRelease
  source: fluxcd/helm-controller internal/controller/helmrelease_controller.go
  description: It is Ready for its latest spec, and is not reconciling
  owned: false
  checkGeneration: false
  paused: *suspended
  inProgress: *reconciling
  stalled: isTrue('Stalled')
  degraded: *retrying
  current: *ready
  message: >-
    verdict == 'paused' ? 'spec.suspend keeps Flux from applying it' :
    isStale('Ready') ? 'Flux has yet to see the latest change' :
    verdict != 'inProgress' && isFalse('Released') ? describe('Released') :
    describe(isTrue('Stalled') ? 'Stalled' : isTrue('Ready') ? 'Reconciling' : 'Ready')

- apiVersion: source.toolkit.fluxcd.io/v1
  kinds: [GitRepository, OCIRepository, Bucket, HelmChart]
  source: fluxcd/source-controller docs/spec/v1/gitrepositories.md
  description: It is Ready for its latest spec, and is not reconciling
  owned: false
  checkGeneration: false
  paused: *suspended
  inProgress: *reconciling
  stalled: isTrue('Stalled')
  degraded: *retrying
  current: *ready
  message: *cause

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
