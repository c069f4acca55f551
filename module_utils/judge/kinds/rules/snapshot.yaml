# Volume snapshots. The controller tries again after an error, and clears it on success.

- apiVersion: snapshot.storage.k8s.io/v1
  kinds: [VolumeSnapshot, VolumeSnapshotContent]
  source: kubernetes-csi/external-snapshotter pkg/common-controller/snapshot_controller.go
  description: It is ready to use
  owned: false
  degraded: has(status.error) && !status.?readyToUse.orValue(false)
  current: status.readyToUse
  message: status.?error.?message.orValue('it is not ready to use yet')
