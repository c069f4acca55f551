---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    deployment.kubernetes.io/revision: "2"
    meta.helm.sh/release-name: shop
    meta.helm.sh/release-namespace: shop
  creationTimestamp: "2026-12-31T11:04:13Z"
  generation: 2
  labels:
    app.kubernetes.io/managed-by: Helm
  managedFields:
  - time: "2026-12-31T11:04:18Z"
  - subresource: status
    time: "2026-12-31T11:04:19Z"
  name: shop
  namespace: shop
  resourceVersion: "360"
  uid: ffe54d7d-a222-4d25-8055-aa38719490a5
spec:
  progressDeadlineSeconds: 600
  replicas: 1
  revisionHistoryLimit: 10
  selector:
    matchLabels:
      app: shop
  strategy:
    rollingUpdate:
      maxSurge: 25%
      maxUnavailable: 25%
    type: RollingUpdate
  template:
    metadata:
      annotations:
        version: 1.0.0
      labels:
        app: shop
    spec:
      containers:
      - command:
        - sh
        - -c
        - 'echo starting; echo FATAL: the database refused $PASSWORD; exit 3'
        env:
        - name: PASSWORD
          value: '********'
        image: 127.0.0.1:5000/busybox:1.36
        imagePullPolicy: IfNotPresent
        name: app
        readinessProbe:
          failureThreshold: 3
          periodSeconds: 1
          successThreshold: 1
          tcpSocket:
            port: 8080
          timeoutSeconds: 1
        resources: {}
        terminationMessagePath: /dev/termination-log
        terminationMessagePolicy: File
      dnsPolicy: ClusterFirst
      restartPolicy: Always
      schedulerName: default-scheduler
      securityContext: {}
      terminationGracePeriodSeconds: 0
status:
  availableReplicas: 1
  conditions:
  - lastTransitionTime: "2026-12-31T11:04:16Z"
    lastUpdateTime: "2026-12-31T11:04:16Z"
    message: Deployment has minimum availability.
    reason: MinimumReplicasAvailable
    status: "True"
    type: Available
  - lastTransitionTime: "2026-12-31T11:04:13Z"
    lastUpdateTime: "2026-12-31T11:04:19Z"
    message: ReplicaSet "shop-6446c4bc99" is progressing.
    reason: ReplicaSetUpdated
    status: "True"
    type: Progressing
  observedGeneration: 2
  readyReplicas: 1
  replicas: 2
  unavailableReplicas: 1
  updatedReplicas: 1
---
apiVersion: v1
kind: Pod
metadata:
  creationTimestamp: "2026-12-31T11:04:18Z"
  generateName: shop-6446c4bc99-
  generation: 1
  labels:
    app: shop
    pod-template-hash: 6446c4bc99
  name: shop-6446c4bc99-xfhqk
  namespace: shop
  ownerReferences:
  - apiVersion: apps/v1
    blockOwnerDeletion: true
    controller: true
    kind: ReplicaSet
    name: shop-6446c4bc99
    uid: df6d5c6e-58f6-437b-8ed3-a4a2738a39b4
  resourceVersion: "424"
  uid: 62d1e2f9-228c-45d8-844e-3658c02bb3d4
spec:
  containers:
  - env:
    - name: PASSWORD
      value: '********'
    image: 127.0.0.1:5000/busybox:1.36
    name: app
    readinessProbe:
      failureThreshold: 3
      periodSeconds: 1
      successThreshold: 1
      tcpSocket:
        port: 8080
      timeoutSeconds: 1
    resources: {}
  nodeName: node1
  restartPolicy: Always
  schedulerName: default-scheduler
  terminationGracePeriodSeconds: 0
status:
  conditions:
  - lastProbeTime: null
    lastTransitionTime: "2026-12-31T11:04:22Z"
    observedGeneration: 1
    status: "True"
    type: PodReadyToStartContainers
  - lastProbeTime: null
    lastTransitionTime: "2026-12-31T11:04:19Z"
    observedGeneration: 1
    status: "True"
    type: Initialized
  - lastProbeTime: null
    lastTransitionTime: "2026-12-31T11:04:19Z"
    message: 'containers with unready status: [app]'
    observedGeneration: 1
    reason: ContainersNotReady
    status: "False"
    type: Ready
  - lastProbeTime: null
    lastTransitionTime: "2026-12-31T11:04:19Z"
    message: 'containers with unready status: [app]'
    observedGeneration: 1
    reason: ContainersNotReady
    status: "False"
    type: ContainersReady
  - lastProbeTime: null
    lastTransitionTime: "2026-12-31T11:04:18Z"
    observedGeneration: 1
    status: "True"
    type: PodScheduled
  containerStatuses:
  - image: 127.0.0.1:5000/busybox:1.35
    imageID: sha256:be6656b2d5c2c8a59200c33110dc0fbe8e8721b19b7a493b7086b26b0823d157
    lastState:
      terminated:
        containerID: containerd://1e53518f4d8d71dcdda535e0de3ee80f848c5af4907a82590da5b666c926341b
        exitCode: 3
        finishedAt: "2026-12-31T11:04:28Z"
        reason: Error
        startedAt: "2026-12-31T11:04:28Z"
    name: app
    ready: false
    restartCount: 3
    started: false
    state:
      terminated:
        containerID: containerd://594e98f4842667e85a19523520c544d4685c30cbfb7602a9fb58a0bfa2a40309
        exitCode: 3
        finishedAt: "2026-12-31T11:04:43Z"
        reason: Error
        startedAt: "2026-12-31T11:04:43Z"
  hostIP: 10.89.0.1
  observedGeneration: 1
  phase: Running
  podIP: 10.88.0.4
  qosClass: BestEffort
  startTime: "2026-12-31T11:04:19Z"
---
apiVersion: apps/v1
kind: ReplicaSet
metadata:
  annotations:
    deployment.kubernetes.io/desired-replicas: "1"
    deployment.kubernetes.io/max-replicas: "2"
    deployment.kubernetes.io/revision: "2"
    meta.helm.sh/release-name: shop
    meta.helm.sh/release-namespace: shop
  creationTimestamp: "2026-12-31T11:04:18Z"
  generation: 1
  labels:
    app: shop
    pod-template-hash: 6446c4bc99
  name: shop-6446c4bc99
  namespace: shop
  ownerReferences:
  - apiVersion: apps/v1
    blockOwnerDeletion: true
    controller: true
    kind: Deployment
    name: shop
    uid: ffe54d7d-a222-4d25-8055-aa38719490a5
  resourceVersion: "358"
  uid: df6d5c6e-58f6-437b-8ed3-a4a2738a39b4
spec:
  replicas: 1
  selector: null
  template:
    metadata:
      annotations:
        version: 1.0.0
      labels:
        app: shop
        pod-template-hash: 6446c4bc99
    spec:
      containers:
      - command:
        - sh
        - -c
        - 'echo starting; echo FATAL: the database refused $PASSWORD; exit 3'
        env:
        - name: PASSWORD
          value: '********'
        image: 127.0.0.1:5000/busybox:1.36
        imagePullPolicy: IfNotPresent
        name: app
        readinessProbe:
          failureThreshold: 3
          periodSeconds: 1
          successThreshold: 1
          tcpSocket:
            port: 8080
          timeoutSeconds: 1
        resources: {}
        terminationMessagePath: /dev/termination-log
        terminationMessagePolicy: File
      dnsPolicy: ClusterFirst
      restartPolicy: Always
      schedulerName: default-scheduler
      securityContext: {}
      terminationGracePeriodSeconds: 0
status:
  fullyLabeledReplicas: 1
  observedGeneration: 1
  replicas: 1
---
apiVersion: v1
kind: Pod
metadata:
  creationTimestamp: "2026-12-31T11:04:13Z"
  generateName: shop-6c6d4678c9-
  generation: 1
  labels:
    app: shop
    pod-template-hash: 6c6d4678c9
  name: shop-6c6d4678c9-n2cvj
  namespace: shop
  ownerReferences:
  - apiVersion: apps/v1
    blockOwnerDeletion: true
    controller: true
    kind: ReplicaSet
    name: shop-6c6d4678c9
    uid: 0c392db4-cf85-42e5-a57a-75373276203b
  resourceVersion: "341"
  uid: 4253914c-4678-42ac-a4a8-3dae2e754d2f
spec:
  containers:
  - env:
    - name: PASSWORD
      value: '******** (2)'
    image: 127.0.0.1:5000/busybox:1.35
    name: app
    readinessProbe:
      failureThreshold: 3
      periodSeconds: 1
      successThreshold: 1
      tcpSocket:
        port: 8080
      timeoutSeconds: 1
    resources: {}
  nodeName: node1
  restartPolicy: Always
  schedulerName: default-scheduler
  terminationGracePeriodSeconds: 0
status:
  conditions:
  - lastProbeTime: null
    lastTransitionTime: "2026-12-31T11:04:15Z"
    observedGeneration: 1
    status: "True"
    type: PodReadyToStartContainers
  - lastProbeTime: null
    lastTransitionTime: "2026-12-31T11:04:13Z"
    observedGeneration: 1
    status: "True"
    type: Initialized
  - lastProbeTime: null
    lastTransitionTime: "2026-12-31T11:04:15Z"
    observedGeneration: 1
    status: "True"
    type: Ready
  - lastProbeTime: null
    lastTransitionTime: "2026-12-31T11:04:15Z"
    observedGeneration: 1
    status: "True"
    type: ContainersReady
  - lastProbeTime: null
    lastTransitionTime: "2026-12-31T11:04:13Z"
    observedGeneration: 1
    status: "True"
    type: PodScheduled
  containerStatuses:
  - image: 127.0.0.1:5000/busybox:1.35
    imageID: sha256:be6656b2d5c2c8a59200c33110dc0fbe8e8721b19b7a493b7086b26b0823d157
    lastState: {}
    name: app
    ready: true
    restartCount: 0
    started: true
    state:
      running:
        startedAt: "2026-12-31T11:04:15Z"
  hostIP: 10.89.0.1
  observedGeneration: 1
  phase: Running
  podIP: 10.88.0.3
  qosClass: BestEffort
  startTime: "2026-12-31T11:04:13Z"
---
apiVersion: apps/v1
kind: ReplicaSet
metadata:
  annotations:
    deployment.kubernetes.io/desired-replicas: "1"
    deployment.kubernetes.io/max-replicas: "2"
    deployment.kubernetes.io/revision: "1"
    meta.helm.sh/release-name: shop
    meta.helm.sh/release-namespace: shop
  creationTimestamp: "2026-12-31T11:04:13Z"
  generation: 1
  labels:
    app: shop
    pod-template-hash: 6c6d4678c9
  name: shop-6c6d4678c9
  namespace: shop
  ownerReferences:
  - apiVersion: apps/v1
    blockOwnerDeletion: true
    controller: true
    kind: Deployment
    name: shop
    uid: ffe54d7d-a222-4d25-8055-aa38719490a5
  resourceVersion: "343"
  uid: 0c392db4-cf85-42e5-a57a-75373276203b
spec:
  replicas: 1
  selector: null
  template:
    metadata:
      annotations:
        version: 1.0.0
      labels:
        app: shop
        pod-template-hash: 6c6d4678c9
    spec:
      containers:
      - command:
        - sh
        - -c
        - exec httpd -f -p 8080
        env:
        - name: PASSWORD
          value: '******** (2)'
        image: 127.0.0.1:5000/busybox:1.35
        imagePullPolicy: IfNotPresent
        name: app
        readinessProbe:
          failureThreshold: 3
          periodSeconds: 1
          successThreshold: 1
          tcpSocket:
            port: 8080
          timeoutSeconds: 1
        resources: {}
        terminationMessagePath: /dev/termination-log
        terminationMessagePolicy: File
      dnsPolicy: ClusterFirst
      restartPolicy: Always
      schedulerName: default-scheduler
      securityContext: {}
      terminationGracePeriodSeconds: 0
status:
  availableReplicas: 1
  fullyLabeledReplicas: 1
  observedGeneration: 1
  readyReplicas: 1
  replicas: 1
---
apiVersion: v1
kind: Secret
metadata:
  creationTimestamp: "2026-12-31T11:04:13Z"
  labels:
    modifiedAt: "1798715053"
    name: shop
    owner: helm
    status: superseded
    version: "1"
  managedFields:
  - time: "2026-12-31T11:04:18Z"
  name: sh.helm.release.v1.shop.v1
  namespace: shop
  resourceVersion: "348"
  uid: 0ef34683-09c8-4efe-a747-eb2d48b49abf
---
apiVersion: v1
helmRelease:
  apply_method: ""
  chart:
    metadata:
      appVersion: "1"
      name: shop
      version: 1.0.0
  config:
    image: '******** (4)'
    password: '********'
    script: '******** (5)'
  hooks: []
  info:
    deleted: ""
    description: Upgrade complete
    first_deployed: "2026-12-31T11:04:12.736162871Z"
    last_deployed: "2026-12-31T11:04:17.190099792Z"
    rollback_revision: 0
    status: deployed
  manifest:
  - apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: shop
    spec:
      selector:
        matchLabels:
          app: shop
      template:
        metadata:
          annotations:
            version: 1.0.0
          labels:
            app: shop
        spec:
          containers:
          - command:
            - sh
            - -c
            - 'echo starting; echo FATAL: the database refused $PASSWORD; exit 3'
            env:
            - name: PASSWORD
              value: '********'
            image: 127.0.0.1:5000/busybox:1.36
            name: app
            readinessProbe:
              periodSeconds: 1
              tcpSocket:
                port: 8080
          terminationGracePeriodSeconds: 0
  name: shop
  namespace: shop
  version: 2
kind: Secret
metadata:
  creationTimestamp: "2026-12-31T11:04:18Z"
  labels:
    modifiedAt: "1798715053"
    name: shop
    owner: helm
    status: deployed
    version: "2"
  managedFields:
  - time: "2026-12-31T11:04:18Z"
  name: sh.helm.release.v1.shop.v2
  namespace: shop
  resourceVersion: "350"
  uid: 0678f1ce-7954-443c-aebf-e6c0cb514aa7
type: helm.sh/release.v1
