# Strimzi. An error replaces Ready with NotReady, which a new Kafka has too, with the reason Creating.
# The operator tries again at every reconciliation.

- apiVersion: kafka.strimzi.io/v1beta2
  kinds: [Kafka, KafkaConnect, KafkaConnector, KafkaMirrorMaker2, KafkaBridge, KafkaTopic, KafkaUser]
  source: strimzi/strimzi-kafka-operator documentation/modules/managing/con-custom-resources-status.adoc
  description: It is Ready for its latest spec, and its reconciliation is not paused
  paused: >-
    metadata.annotations['strimzi.io/pause-reconciliation'] == 'true' &&
    (!isTrue('Ready') || status.observedGeneration < metadata.generation)
  inProgress: condition('NotReady').reason == 'Creating'
  degraded: isTrue('NotReady') || isFalse('Ready')
  current: isTrue('Ready')
  message: >-
    verdict == 'paused' ? 'the annotation strimzi.io/pause-reconciliation keeps the operator from applying it' :
    describe(hasCondition('NotReady') ? 'NotReady' : 'Ready')
