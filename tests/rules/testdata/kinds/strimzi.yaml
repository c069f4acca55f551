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
