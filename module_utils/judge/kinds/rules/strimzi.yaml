# Strimzi. An error replaces Ready with NotReady, which a new Kafka has too, with the reason Creating.
# The operator tries again at every reconciliation.
# A connector is restarted by an annotation, which the operator removes. A topic is Ready while its replicas change.

- apiVersion: kafka.strimzi.io/v1beta2
  kinds: [Kafka, KafkaConnect, KafkaConnector, KafkaMirrorMaker2, KafkaBridge, KafkaTopic, KafkaUser]
  source: strimzi/strimzi-kafka-operator AbstractConnectOperator.java and StatusUtils.java
  description: It is Ready for its latest spec, and its reconciliation is not paused
  paused: >-
    metadata.annotations['strimzi.io/pause-reconciliation'] == 'true' &&
    (!isTrue('Ready') || status.observedGeneration < metadata.generation)
  inProgress: >-
    condition('NotReady').reason == 'Creating' || isTrue('Ready') && (
      status.?replicasChange.?state.orValue('') in ['pending', 'ongoing'] ||
      kind in ['KafkaConnector', 'KafkaMirrorMaker2'] && metadata.?annotations.orValue({}).exists(key,
        key.startsWith('strimzi.io/restart') || key == 'strimzi.io/connector-offsets'))
  degraded: isTrue('NotReady') || isFalse('Ready')
  current: isTrue('Ready') || isTrue('Unmanaged')
  message: >-
    verdict == 'paused' ? 'the annotation strimzi.io/pause-reconciliation keeps the operator from applying it' :
    verdict == 'inProgress' && isTrue('Ready') ? (has(status.replicasChange) ?
      ['the change of its replicas is ' + status.replicasChange.state, ?status.replicasChange.?message].join(': ') :
      'the operator has yet to do what an annotation asks') :
    describe(hasCondition('NotReady') ? 'NotReady' : 'Ready')
  warning: "isTrue('Unmanaged') ? 'the annotation strimzi.io/managed keeps the operator from applying it' : ''"
