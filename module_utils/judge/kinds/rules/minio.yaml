# currentState is a sentence. Only Initialized is the end, and the health is absent until it is first measured.
# There is no observed generation, so the pools are counted.
- apiVersion: minio.min.io/v2
  kind: Tenant
  source: minio/operator pkg/controller/main-controller.go
  description: Its state is Initialized, it has the pools in its spec, and no drive is reported offline
  degraded: >-
    status.currentState in [
      'Statefulset not controlled by operator', 'Another MinIO Tenant already exists in the namespace',
      'Tenant credentials are not set properly', 'Different versions across MinIO Pools',
      'Pool Decommissioning Not Allowed'
    ] || status.currentState == 'Initialized' && status.healthStatus in ['yellow', 'red']
  current: >-
    status.currentState == 'Initialized' &&
    (!has(status.pools) || !self.?spec.?pools.hasValue() || size(status.pools) == size(spec.pools))
  message: >-
    status.currentState != 'Initialized' ? status.currentState :
    verdict == 'degraded' ? 'its health is ' + status.healthStatus :
    'it has %d pools, and its spec has %d'.format([size(status.pools), size(spec.pools)])
