- apiVersion: kafka.strimzi.io/v1beta2
  kinds: [Kafka, KafkaConnect, KafkaConnector, KafkaMirrorMaker2, KafkaBridge, KafkaTopic, KafkaUser]
  ready:
    status:
      observedGeneration: 2
      conditions: [{type: Warning, status: 'True', reason: KafkaStorage}, {type: Ready, status: 'True'}]
  states:
    - name: being created
      conditions: {Ready: null, NotReady: True Creating}
      want: waiting:Progressing
      says: Creating
    - name: an error
      conditions: {Ready: null, NotReady: True TimeoutException a pod is not ready}
      want: waiting:Degraded
      says: a pod is not ready
    - name: an older spec's error
      patch: {status: {observedGeneration: 1, conditions: [{type: NotReady, status: 'True', reason: TimeoutException}]}}
      want: waiting:Progressing
    - name: paused
      patch:
        metadata: {annotations: {strimzi.io/pause-reconciliation: 'true'}}
        status: {observedGeneration: 1, conditions: [{type: ReconciliationPaused, status: 'True'}]}
      want: Paused
      says: pause-reconciliation
    - name: just resumed
      patch: {status: {conditions: [{type: ReconciliationPaused, status: 'True'}]}}
      want: waiting:NotReady

- apiVersion: kafka.strimzi.io/v1
  kinds: [KafkaConnector, KafkaMirrorMaker2]
  ready: &ready {status: {observedGeneration: 2, conditions: [{type: Ready, status: 'True'}]}}
  states:
    - name: a restart is asked for
      patch: {metadata: {annotations: {strimzi.io/restart: 'true'}}}
      want: waiting:Progressing
      says: what an annotation asks

- apiVersion: kafka.strimzi.io/v1
  kinds: [KafkaTopic]
  ready: *ready
  states:
    - name: more replicas
      patch: {status: {replicasChange: {state: ongoing}}}
      want: waiting:Progressing
      says: ongoing
    - {name: unmanaged, conditions: {Ready: null, Unmanaged: 'True'}, want: ready, says: strimzi.io/managed}
