- apiVersion: postgresql.cnpg.io/v1
  kinds: [Cluster]
  ready:
    spec: {instances: 3, imageName: 'postgres:17'}
    status:
      phase: Cluster in healthy state
      instances: 3
      readyInstances: 3
      image: postgres:17
      currentPrimary: x-1
      targetPrimary: x-1
      conditions: [{type: Ready, status: 'True'}]
  states:
    - {name: more instances, patch: {spec: {instances: 4}}, want: 'waiting:NotReady', says: 3 of 4}
    - name: another image
      patch: {spec: {imageName: 'postgres:18'}}
      want: waiting:NotReady
      says: still runs postgres:17
    - name: the data is of the major version before
      patch: {status: {pgDataImageInfo: {image: 'postgres:16', majorVersion: 16}}}
      want: waiting:NotReady
      says: still runs postgres:16
    - name: another major version of the catalog
      patch:
        spec: {imageName: null, imageCatalogRef: {major: 18}}
        status: &data {pgDataImageInfo: {image: 'postgres:17', majorVersion: 17}}
      want: waiting:NotReady
      says: still runs postgres:17
    - {name: from a catalog, patch: {spec: {imageName: null, imageCatalogRef: {major: 17}}, status: *data}, want: ready}
    - name: switching over
      patch: {status: {phase: Switchover in progress, targetPrimary: x-2}}
      want: waiting:NotReady
      says: Switchover
    - name: failing over
      patch: {status: {phase: Failing over, phaseReason: x-1 is down}}
      want: waiting:Degraded
      says: x-1 is down
    - name: a supervised update
      patch: {status: {phase: Waiting for user action}}
      want: AwaitingApproval
      says: kubectl cnpg promote -n shop x
    - {name: told to hibernate, patch: {metadata: {annotations: {cnpg.io/hibernation: 'on'}}}, want: 'waiting:NotReady'}
    - name: hibernated
      patch: {metadata: {annotations: {cnpg.io/hibernation: 'on'}}, status: {readyInstances: null}}
      conditions: {cnpg.io/hibernation: 'True'}
      want: ready
      says: hibernated
    - {name: archiving fails, conditions: {ContinuousArchiving: False Failing no bucket}, want: ready, says: no bucket}
