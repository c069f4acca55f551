# Reports the installation of the release "shop" at the chart version 2.4.1. The pod logs each change of
# phase, and is Ready only while that version is deployed and its workloads are ready.
# Apply it in the release's namespace, with the image built from the Containerfile beside this file.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: installation-status
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: installation-status
rules:
  # Helm's records. RBAC cannot narrow a list to them, so this is every Secret of the namespace.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, list, watch]
  # The kinds in the chart, and their children. Add those that yours has, and remove the others.
  - apiGroups: [apps]
    resources: [deployments, replicasets, statefulsets, controllerrevisions]
    verbs: [list, watch]
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [pods, services]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: installation-status
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: installation-status
subjects:
  - kind: ServiceAccount
    name: installation-status
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: installation-status
spec:
  # The pod of the last version must not go on saying Ready beside this one.
  strategy:
    type: Recreate
  selector:
    matchLabels:
      app.kubernetes.io/name: installation-status
  template:
    metadata:
      labels:
        app.kubernetes.io/name: installation-status
    spec:
      serviceAccountName: installation-status
      containers:
        - name: status
          image: settled:1.2.0
          command: [/settled, helm, shop, --chart-version=2.4.1, --follow]
          readinessProbe:
            exec:
              command: [/settled, helm, shop, --chart-version=2.4.1, --wait=false, --log-lines=0]
            periodSeconds: 5
            timeoutSeconds: 10
            failureThreshold: 1
          resources:
            requests:
              cpu: 10m
              memory: 64Mi
          securityContext:
            runAsNonRoot: true
            runAsUser: 65534
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities:
              drop: [ALL]
