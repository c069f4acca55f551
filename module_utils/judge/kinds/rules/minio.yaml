# currentState is a sentence. Only Initialized is the end, and the health is absent until it is first measured.
- apiVersion: minio.min.io/v2
  kind: Tenant
  source: minio/operator pkg/controller/main-controller.go
  description: Its state is Initialized, and no drive is reported offline
  degraded: >-
    status.currentState in [
      'Statefulset not controlled by operator', 'Another MinIO Tenant already exists in the namespace',
      'Tenant credentials are not set properly', 'Different versions across MinIO Pools',
      'Pool Decommissioning Not Allowed'
    ] || status.currentState == 'Initialized' && status.healthStatus in ['yellow', 'red']
  current: status.currentState == 'Initialized'
  message: >-
    status.currentState == 'Initialized' ? 'its health is ' + status.healthStatus : status.currentState
