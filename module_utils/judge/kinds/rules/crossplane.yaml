# Crossplane's own kinds. Managed and composite resources come in any group, and the conventions judge them.

# Healthy stays True for the old revision while a new package is fetched.
- apiVersion: pkg.crossplane.io/v1
  kinds: [Provider, Configuration, Function]
  source: crossplane/crossplane internal/controller/pkg/manager/reconciler.go
  description: The package in its spec is Installed and Healthy
  paused: metadata.annotations['crossplane.io/paused'] == 'true'
  inProgress: isStale('Installed') || isStale('Healthy')
  awaitingApproval: >-
    spec.revisionActivationPolicy == 'Manual' && condition('Installed').reason == 'InactivePackageRevision'
  degraded: isFalse('Healthy') || isFalse('Installed') && condition('Installed').reason == 'UnpackingPackage'
  current: isTrue('Installed') && isTrue('Healthy') && status.?currentIdentifier.orValue(spec.package) == spec.package
  message: >-
    verdict == 'paused' ? 'the annotation crossplane.io/paused keeps Crossplane from applying it' :
    verdict == 'inProgress' ? 'Crossplane has yet to see the latest change' :
    verdict == 'awaitingApproval' ?
      """its revision is not active: kubectl patch %srevision %s --type merge -p '{"spec":{"desiredState":"Active"}}'"""
        .format([kind.lowerAscii(), status.currentRevision]) :
    !isTrue('Installed') ? describe('Installed') :
    !isTrue('Healthy') ? describe('Healthy') :
    'it still runs ' + status.currentIdentifier

- apiVersion: apiextensions.crossplane.io/v1
  kind: CompositeResourceDefinition
  source: crossplane/crossplane internal/controller/apiextensions/definition/reconciler.go
  description: It is Established, and Offered if it defines a claim
  owned: false
  current: isTrue('Established') && (!has(spec.claimNames) || isTrue('Offered'))
  message: >-
    !isTrue('Established') ? describe('Established') :
    hasCondition('Offered') ? describe('Offered') : 'its claim is not offered yet'
