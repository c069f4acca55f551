---
# The built-in kinds that no trace has, for TestNoSavedFileBreaksExplain. Each list is one file. Model-written.
- - apiVersion: v1
    kind: Service
    metadata: {name: web}
    spec: {type: LoadBalancer, selector: {app: web}, ports: [{name: http, port: 80, targetPort: http}]}
    status: {loadBalancer: {ingress: [{ip: 192.0.2.1}]}}
  - apiVersion: discovery.k8s.io/v1
    kind: EndpointSlice
    metadata: {name: web-a, labels: {kubernetes.io/service-name: web}}
    addressType: IPv4
    ports: [{name: http, port: 80}]
    endpoints: [{addresses: [192.0.2.2], conditions: {ready: true}, targetRef: {kind: Pod, name: a}}]
  - {apiVersion: v1, kind: Endpoints, metadata: {name: web}, subsets: [{addresses: [{ip: 192.0.2.2}], ports: [{port: 80}]}]}
- - apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: data, uid: c}
    spec: {storageClassName: fast, resources: {requests: {storage: 2Gi}}}
    status: {phase: Pending}
  - {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: fast}, provisioner: example.test, volumeBindingMode: Immediate}
  - apiVersion: v1
    kind: Event
    metadata: {name: e}
    involvedObject: {kind: PersistentVolumeClaim, name: data, uid: c}
    type: Warning
    reason: ProvisioningFailed
    message: full
    series: {count: 2}
    lastTimestamp: '2030-01-01T12:00:00Z'
- - apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: data}
    spec: {volumeName: v, resources: {requests: {storage: 2Gi}}}
    status: {phase: Bound, capacity: {storage: 1Gi}, conditions: [{type: Resizing, status: 'True'}]}
  - {apiVersion: v1, kind: PersistentVolume, metadata: {name: v}, spec: {claimRef: {name: data}}, status: {phase: Failed, message: lost}}
- - apiVersion: v1
    kind: Node
    metadata: {name: a}
    spec: {unschedulable: true, taints: [{key: k, effect: NoSchedule}]}
    status: {conditions: [{type: Ready, status: 'False', reason: KubeletNotReady}]}
  - apiVersion: v1
    kind: Pod
    metadata: {name: p}
    spec: {nodeName: a, containers: [{name: c, image: i}], volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]}
    status: {phase: Pending, containerStatuses: [{name: c, state: {waiting: {reason: ContainerCreating}}}]}
- - apiVersion: v1
    kind: Namespace
    metadata: {name: old, deletionTimestamp: '2030-01-01T12:00:00Z'}
    spec: {finalizers: [kubernetes]}
    status: {phase: Terminating, conditions: [{type: NamespaceContentRemaining, status: 'True', message: some}]}
- - {apiVersion: v1, kind: ResourceQuota, metadata: {name: q}, spec: {hard: {pods: '1'}}, status: {hard: {pods: '1'}, used: {pods: '1'}}}
- - apiVersion: policy/v1
    kind: PodDisruptionBudget
    metadata: {name: b, generation: 1}
    spec: {minAvailable: 1}
    status: {observedGeneration: 1, currentHealthy: 0, desiredHealthy: 1}
- - apiVersion: route.openshift.io/v1
    kind: Route
    metadata: {name: r}
    spec: {host: h, to: {kind: Service, name: web}, port: {targetPort: http}}
    status: {ingress: [{host: h, routerName: default, conditions: [{type: Admitted, status: 'False', reason: Claimed}]}]}
- - apiVersion: networking.k8s.io/v1
    kind: Ingress
    metadata: {name: i}
    spec: {rules: [{http: {paths: [{backend: {service: {name: web, port: {number: 80}}}}]}}]}
    status: {loadBalancer: {ingress: [{ip: 192.0.2.1}]}}
- - apiVersion: apiregistration.k8s.io/v1
    kind: APIService
    metadata: {name: v1.example.test}
    spec: {service: {name: api, namespace: a}}
    status: {conditions: [{type: Available, status: 'False', reason: MissingEndpoints}]}
- - apiVersion: certificates.k8s.io/v1
    kind: CertificateSigningRequest
    metadata: {name: c}
    spec: {signerName: example.test/a}
    status: {certificate: YQ==, conditions: [{type: Approved, status: 'True'}]}
- - apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: dbs.example.test}
    spec: {group: example.test, scope: Namespaced, names: {kind: Db, plural: dbs}, versions: [{name: v1, subresources: {status: {}}}]}
    status: {conditions: [{type: Established, status: 'True'}]}
  - {apiVersion: example.test/v1, kind: Db, metadata: {name: d, generation: 1}, status: {phase: Ready}}
