apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: knobs.GROUP
spec:
  group: GROUP
  scope: Namespaced
  names: {plural: knobs, kind: Knob}
  versions:
    - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}
