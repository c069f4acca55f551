---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    deployment.kubernetes.io/revision: "1"
  creationTimestamp: "2026-12-31T11:04:22Z"
  generation: 1
  managedFields:
  - time: "2026-12-31T11:04:22Z"
  - subresource: status
    time: "2026-12-31T11:04:28Z"
  name: web
  namespace: web
  resourceVersion: "403"
  uid: 54547e03-e71b-4e05-9850-15b840b7746e
spec:
  progressDeadlineSeconds: 600
  replicas: 1
  revisionHistoryLimit: 10
  selector:
    matchLabels:
      app: web
  strategy:
    rollingUpdate:
      maxSurge: 25%
      maxUnavailable: 25%
    type: RollingUpdate
  template:
    metadata:
      labels:
        app: web
    spec:
      containers:
      - command:
        - sh
        - -c
        - 'echo "FATAL: cannot log in with $password"; exit 3'
        envFrom:
        - secretRef:
            name: db
        image: 127.0.0.1:5000/busybox:1.35
        imagePullPolicy: IfNotPresent
        name: app
        resources: {}
        terminationMessagePath: /dev/termination-log
        terminationMessagePolicy: File
      dnsPolicy: ClusterFirst
      restartPolicy: Always
      schedulerName: default-scheduler
      securityContext: {}
      terminationGracePeriodSeconds: 30
status:
  conditions:
  - lastTransitionTime: "2026-12-31T11:04:22Z"
    lastUpdateTime: "2026-12-31T11:04:27Z"
    message: ReplicaSet "web-7fb84547d6" has successfully progressed.
    reason: NewReplicaSetAvailable
    status: "True"
    type: Progressing
  - lastTransitionTime: "2026-12-31T11:04:28Z"
    lastUpdateTime: "2026-12-31T11:04:28Z"
    message: Deployment does not have minimum availability.
    reason: MinimumReplicasUnavailable
    status: "False"
    type: Available
  observedGeneration: 1
  replicas: 1
  unavailableReplicas: 1
  updatedReplicas: 1
---
apiVersion: v1
kind: Pod
metadata:
  creationTimestamp: "2026-12-31T11:04:22Z"
  generateName: web-7fb84547d6-
  generation: 1
  labels:
    app: web
    pod-template-hash: 7fb84547d6
  name: web-7fb84547d6-cx7mz
  namespace: web
  ownerReferences:
  - apiVersion: apps/v1
    blockOwnerDeletion: true
    controller: true
    kind: ReplicaSet
    name: web-7fb84547d6
    uid: fae8cf89-1080-4b01-a09b-bd1db54f14aa
  resourceVersion: "457"
  uid: 828288ca-cc95-4242-88bf-04277593a980
spec:
  containers:
  - envFrom:
    - secretRef:
        name: db
    image: 127.0.0.1:5000/busybox:1.35
    name: app
    resources: {}
  nodeName: node1
  restartPolicy: Always
  schedulerName: default-scheduler
  terminationGracePeriodSeconds: 30
status:
  conditions:
  - lastProbeTime: null
    lastTransitionTime: "2026-12-31T11:04:27Z"
    observedGeneration: 1
    status: "True"
    type: PodReadyToStartContainers
  - lastProbeTime: null
    lastTransitionTime: "2026-12-31T11:04:22Z"
    observedGeneration: 1
    status: "True"
    type: Initialized
  - lastProbeTime: null
    lastTransitionTime: "2026-12-31T11:04:28Z"
    message: 'containers with unready status: [app]'
    observedGeneration: 1
    reason: ContainersNotReady
    status: "False"
    type: Ready
  - lastProbeTime: null
    lastTransitionTime: "2026-12-31T11:04:28Z"
    message: 'containers with unready status: [app]'
    observedGeneration: 1
    reason: ContainersNotReady
    status: "False"
    type: ContainersReady
  - lastProbeTime: null
    lastTransitionTime: "2026-12-31T11:04:22Z"
    observedGeneration: 1
    status: "True"
    type: PodScheduled
  containerStatuses:
  - image: 127.0.0.1:5000/busybox:1.35
    imageID: sha256:be6656b2d5c2c8a59200c33110dc0fbe8e8721b19b7a493b7086b26b0823d157
    lastState:
      terminated:
        containerID: containerd://f0d25af680506c35e16dfbe46d5a907fea7148a18bc190a1e299f451628d67b5
        exitCode: 3
        finishedAt: "2026-12-31T11:04:47Z"
        reason: Error
        startedAt: "2026-12-31T11:04:47Z"
    name: app
    ready: false
    restartCount: 3
    started: false
    state:
      terminated:
        containerID: containerd://c866b364c60344ec1245970be9bba577df167f07d01a8a805542f85f94f6b23d
        exitCode: 3
        finishedAt: "2026-12-31T11:05:01Z"
        reason: Error
        startedAt: "2026-12-31T11:05:01Z"
  hostIP: 10.89.0.1
  observedGeneration: 1
  phase: Running
  podIP: 10.88.0.5
  qosClass: BestEffort
  startTime: "2026-12-31T11:04:22Z"
---
apiVersion: apps/v1
kind: ReplicaSet
metadata:
  annotations:
    deployment.kubernetes.io/desired-replicas: "1"
    deployment.kubernetes.io/max-replicas: "2"
    deployment.kubernetes.io/revision: "1"
  creationTimestamp: "2026-12-31T11:04:22Z"
  generation: 1
  labels:
    app: web
    pod-template-hash: 7fb84547d6
  name: web-7fb84547d6
  namespace: web
  ownerReferences:
  - apiVersion: apps/v1
    blockOwnerDeletion: true
    controller: true
    kind: Deployment
    name: web
    uid: 54547e03-e71b-4e05-9850-15b840b7746e
  resourceVersion: "402"
  uid: fae8cf89-1080-4b01-a09b-bd1db54f14aa
spec:
  replicas: 1
  selector: null
  template:
    metadata:
      labels:
        app: web
        pod-template-hash: 7fb84547d6
    spec:
      containers:
      - command:
        - sh
        - -c
        - 'echo "FATAL: cannot log in with $password"; exit 3'
        envFrom:
        - secretRef:
            name: db
        image: 127.0.0.1:5000/busybox:1.35
        imagePullPolicy: IfNotPresent
        name: app
        resources: {}
        terminationMessagePath: /dev/termination-log
        terminationMessagePolicy: File
      dnsPolicy: ClusterFirst
      restartPolicy: Always
      schedulerName: default-scheduler
      securityContext: {}
      terminationGracePeriodSeconds: 30
status:
  fullyLabeledReplicas: 1
  observedGeneration: 1
  replicas: 1
---
apiVersion: v1
kind: Secret
metadata:
  creationTimestamp: "2026-12-31T11:04:22Z"
  managedFields:
  - subresource: data
    time: "2026-12-31T11:04:22Z"
  name: db
  namespace: web
  resourceVersion: "364"
  uid: 0771b1bf-bad8-4ef4-a7a4-9ff4d08e6e56
