- apiVersion: snapshot.storage.k8s.io/v1
  kinds: [VolumeSnapshot, VolumeSnapshotContent]
  ready: {status: {readyToUse: true}}
  states:
    - {name: being cut, patch: {status: {readyToUse: false}}, want: 'waiting:NotReady', says: not ready to use}
    - name: an error
      patch: {status: {readyToUse: false, error: {message: no such class}}}
      want: waiting:Degraded
      says: no such class
    - {name: new, patch: {status: null}, want: 'waiting:Progressing', says: readyToUse}
