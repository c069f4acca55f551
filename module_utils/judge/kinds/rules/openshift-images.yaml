# OpenShift 4: builds, templates and image streams.

- apiVersion: build.openshift.io/v1
  kind: Build
  source: openshift/api build/v1/types.go
  description: Its phase is Complete
  task: true
  inProgress: status.phase in ['New', 'Pending', 'Running']
  failed: status.phase in ['Failed', 'Error', 'Cancelled']
  current: status.phase == 'Complete'
  message: >-
    ['its phase is ' + status.phase, ?status.?reason, ?status.?message, ?status.?logSnippet].join(': ')

# A ConfigChange trigger starts only the first Build (openshift-controller-manager pkg/build/controller/buildconfig).
- apiVersion: build.openshift.io/v1
  kind: BuildConfig
  source: openshift/openshift-controller-manager pkg/build/controller/buildconfig/buildconfig_controller.go
  description: Its latest Build, if it has one or is about to start its first, is Complete
  owned: false
  inProgress: >-
    status.?lastVersion.orValue(0) == 0 && has(spec.triggers) && spec.triggers != null &&
    spec.triggers.exists(t, t.type == 'ConfigChange')
  current: status.lastVersion >= 0
  message: "'its first Build has yet to start'"
  products:
    - {apiVersion: build.openshift.io, kind: Build, holds: true, ref: "metadata.name + '-' + string(status.lastVersion)"}

# Neither condition is ever taken back.
- apiVersion: template.openshift.io/v1
  kind: TemplateInstance
  source: openshift/openshift-controller-manager pkg/template/controller/templateinstance_controller.go
  description: It is Ready
  failed: isTrue('InstantiateFailure')
  current: isTrue('Ready')
  message: "describe(isTrue('InstantiateFailure') ? 'InstantiateFailure' : 'Ready')"

# Each tag has a generation of its own, and an older import's image stays in the status while a newer one fails.
# Only a scheduled import is tried again. A tag that is pushed to, as by a build, promises nothing.
- apiVersion: image.openshift.io/v1
  kind: ImageStream
  source: openshift/api image/v1/types.go
  description: Every tag that is imported has the image of its latest change
  owned: false
  failed: >-
    spec.tags.exists(t, !t.?importPolicy.?scheduled.orValue(false) && status.tags.exists(s, s.tag == t.name &&
      isFalse(s, 'ImportSuccess') && s.conditions.exists(c, c.generation >= t.generation)))
  degraded: >-
    spec.tags.exists(t, status.tags.exists(s, s.tag == t.name &&
      isFalse(s, 'ImportSuccess') && s.conditions.exists(c, c.generation >= t.generation)))
  current: >-
    (spec.?dockerImageRepository.orValue('') == '' || size(status.tags) > 0) &&
    spec.?tags.orValue([]).all(t, t.?from.?kind.orValue('') != 'DockerImage' || t.?reference.orValue(false) ||
      status.?tags.orValue([]).exists(s,
        s.tag == t.name && s.items != null && s.items.exists(i, i.generation >= t.generation)))
  message: >-
    verdict == '' ? 'not every tag has been imported yet' :
    status.tags.filter(s, isFalse(s, 'ImportSuccess'))
      .map(s, 'tag ' + s.tag + ': ' + describe(s, 'ImportSuccess')).join('; ')

# It has no spec or status. Its tag is null if the image was pushed.
- apiVersion: image.openshift.io/v1
  kind: ImageStreamTag
  source: openshift/api image/v1/types.go
  description: It has an image, which is that of the tag's latest change
  owned: false
  failed: >-
    isFalse(self, 'ImportSuccess') && self.conditions.exists(c, c.generation >= self.tag.generation) &&
    !self.tag.?importPolicy.?scheduled.orValue(false)
  degraded: isFalse(self, 'ImportSuccess') && self.conditions.exists(c, c.generation >= self.tag.generation)
  current: >-
    self.image.dockerImageReference != '' &&
    (!has(self.tag) || self.tag == null || self.tag.?from.?kind.orValue('') != 'DockerImage' ||
      self.tag.?reference.orValue(false) || self.generation >= self.tag.generation)
  message: "verdict == '' ? 'its image has not been imported yet' : describe(self, 'ImportSuccess')"

# Unlike an ImageStreamTag, it exists before its first import. Its spec is null if the image was pushed.
- apiVersion: image.openshift.io/v1
  kind: ImageTag
  source: openshift/api image/v1/types.go
  description: It has an image, which is that of the tag's latest change
  owned: false
  failed: >-
    isFalse('ImportSuccess') && status.conditions.exists(c, c.generation >= spec.generation) &&
    !spec.?importPolicy.?scheduled.orValue(false)
  degraded: isFalse('ImportSuccess') && status.conditions.exists(c, c.generation >= spec.generation)
  current: >-
    has(status.items) && status.items != null && size(status.items) > 0 &&
    (!has(self.spec) || self.spec == null || spec.?from.?kind.orValue('') != 'DockerImage' ||
      spec.?reference.orValue(false) || status.items[0].generation >= spec.generation)
  message: "verdict == '' ? 'its image has not been imported yet' : describe('ImportSuccess')"
