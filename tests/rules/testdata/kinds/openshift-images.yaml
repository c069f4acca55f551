- apiVersion: build.openshift.io/v1
  kinds: [Build]
  ready: {status: {phase: Complete}}
  states:
    - name: failed
      patch: {status: {phase: Failed, reason: DockerBuildFailed, logSnippet: no such file}}
      want: OperationFailed
      says: no such file
    - {name: cancelled, patch: {status: {phase: Cancelled}}, want: OperationFailed, says: Cancelled}
    - name: waiting for its output
      patch: {status: {phase: New, reason: InvalidOutputReference}}
      want: waiting:Progressing
      says: InvalidOutputReference

- apiVersion: image.openshift.io/v1
  kinds: [ImageStream]
  ready:
    spec: {tags: [{name: v1, generation: 2, from: {kind: DockerImage, name: app}}]}
    status: {tags: [{tag: v1, items: [{generation: 2}]}]}
  states:
    - {name: for a build to push to, patch: {spec: {tags: null}, status: {tags: null}}, want: ready}
    - name: only a reference
      patch: {spec: {tags: [{name: v2, generation: 2, reference: true, from: {kind: DockerImage, name: app}}]}}
      want: ready
    - {name: not imported, patch: {status: {tags: null}}, want: 'waiting:NotReady', says: not every tag}
    - name: an older import
      patch: {status: {tags: [{tag: v1, items: [{generation: 1}]}]}}
      want: waiting:NotReady
      says: not every tag
    - name: the import failed
      patch:
        status:
          tags:
            - tag: v1
              items: null
              conditions: [{type: ImportSuccess, status: 'False', generation: 2, message: denied}]
      want: OperationFailed
      says: 'tag v1: ImportSuccess is False: denied'
    - name: an older import failed
      patch:
        status: {tags: [{tag: v1, items: null, conditions: [{type: ImportSuccess, status: 'False', generation: 1}]}]}
      want: waiting:NotReady
      says: not every tag
    - name: a scheduled import failed
      patch:
        spec: {tags: [{name: v1, generation: 2, importPolicy: {scheduled: true}, from: {kind: DockerImage, name: app}}]}
        status:
          tags:
            - tag: v1
              items: null
              conditions: [{type: ImportSuccess, status: 'False', generation: 2, message: denied}]
      want: waiting:Degraded
      says: denied

- apiVersion: image.openshift.io/v1
  kinds: [ImageStreamTag]
  ready: {generation: 2, tag: {generation: 2, from: {kind: DockerImage, name: app}}, image: {dockerImageReference: app}}
  states:
    - {name: pushed, patch: {tag: null}, want: ready}
    - {name: an older import, patch: {generation: 1}, want: 'waiting:NotReady', says: not been imported}
    - name: the import failed
      patch: {generation: 1, conditions: [{type: ImportSuccess, status: 'False', generation: 2, message: denied}]}
      want: OperationFailed
      says: denied
    - name: an older import failed
      patch: {generation: 1, conditions: [{type: ImportSuccess, status: 'False', generation: 1}]}
      want: waiting:NotReady

- apiVersion: image.openshift.io/v1
  kinds: [ImageTag]
  ready:
    spec: {name: v2, generation: 2, from: {kind: DockerImage, name: app}}
    status: {tag: v2, items: [{generation: 2, image: 'sha256:2'}]}
  states:
    - {name: pushed, patch: {spec: null}, want: ready}
    - {name: before its first import, patch: {status: null}, want: 'waiting:NotReady'}
    - {name: an older import, patch: {spec: {generation: 3}}, want: 'waiting:NotReady', says: not been imported}
    - name: the first import failed
      patch: {status: {items: null, conditions: [{type: ImportSuccess, status: 'False', generation: 2, message: denied}]}}
      want: OperationFailed
      says: denied
    - name: an older import failed
      patch: {status: {items: null, conditions: [{type: ImportSuccess, status: 'False', generation: 1}]}}
      want: waiting:NotReady

- apiVersion: build.openshift.io/v1
  kinds: [BuildConfig]
  ready:
    spec: {triggers: [{type: Generic}]}
    status: {lastVersion: 0}
  states:
    - {name: before its first Build, patch: {spec: {triggers: [{type: ConfigChange}]}}, want: "waiting:Progressing", says: first Build}
    - {name: its Builds were pruned, patch: {spec: {triggers: [{type: ConfigChange}]}, status: {lastVersion: 7}}, want: ready}

- apiVersion: template.openshift.io/v1
  kinds: [TemplateInstance]
  ready:
    status: {conditions: [{type: Ready, status: "True"}]}
  states:
    - {name: waiting, conditions: {Ready: False Waiting for a config}, want: "waiting:NotReady", says: for a config}
    - {name: failed, conditions: {Ready: False Failed, InstantiateFailure: True Failed readiness failed}, want: OperationFailed, says: readiness failed}
