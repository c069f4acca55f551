- apiVersion: elasticsearch.k8s.elastic.co/v1
  kinds: [Elasticsearch]
  ready:
    spec: {version: 9.1.0, nodeSets: [{count: 1}, {count: 2}]}
    status: {observedGeneration: 2, phase: Ready, health: green, availableNodes: 3, version: 9.1.0}
  states:
    - {name: more nodes, patch: {spec: {nodeSets: [{count: 3}, {count: 2}]}}, want: 'waiting:NotReady', says: 3 nodes}
    - {name: an older version, patch: {status: {version: 9.0.0}}, want: 'waiting:NotReady', says: still runs 9.0.0}
    - {name: yellow, patch: {status: {health: yellow}}, want: 'waiting:NotReady', says: yellow}
    - name: yellow with one node
      patch: {spec: {nodeSets: [{count: 1}]}, status: {health: yellow, availableNodes: 1}}
      want: ready
      says: yellow
    - {name: red, patch: {status: {health: red}}, want: 'waiting:Degraded', says: red}
    - name: red while it changes
      patch: {status: {phase: ApplyingChanges, health: red}}
      want: waiting:Progressing
      says: ApplyingChanges
    - {name: invalid, patch: {status: {phase: Invalid}}, want: Stalled, says: Invalid}
    - &held
      name: paused with a change
      patch: &paused {metadata: {annotations: {eck.k8s.elastic.co/pause-orchestration: 'true'}}}
      conditions: &pending {OrchestrationPaused: True Paused spec changes are pending and will be applied on resume}
      want: Paused
    - &idle
      name: paused with none
      patch: *paused
      conditions: {OrchestrationPaused: True Paused no pending spec changes detected}
      want: ready
    - &resumed {name: just resumed, conditions: *pending, want: 'waiting:Progressing', says: yet to resume}

- apiVersion: kibana.k8s.elastic.co/v1
  kinds: [Kibana]
  ready:
    spec: {version: 9.1.0, count: 2}
    status: {observedGeneration: 2, health: green, availableNodes: 2, version: 9.1.0}
  states:
    - {name: green with too few, patch: {status: {availableNodes: 1}}, want: 'waiting:NotReady', says: 1 nodes}
    - {name: an older version, patch: {status: {version: 9.0.0}}, want: 'waiting:NotReady', says: still runs 9.0.0}
    - {name: red, patch: {status: {health: red, availableNodes: null}}, want: 'waiting:Degraded', says: red}
    - {name: at zero, patch: {spec: {count: 0}, status: {health: red, availableNodes: null}}, want: ready}
    - *held
    - *idle
    - *resumed
    - name: unmanaged with a change
      patch: {metadata: {annotations: {eck.k8s.elastic.co/managed: 'false'}}, status: {observedGeneration: 1}}
      want: Paused
    - {name: unmanaged with none, patch: {metadata: {annotations: {eck.k8s.elastic.co/managed: 'false'}}}, want: ready}
    - name: an association is pending
      patch: {status: {elasticsearchAssociationStatus: Pending}}
      want: waiting:NotReady
      says: elasticsearchAssociationStatus is Pending
    - name: associated
      patch:
        status: {elasticsearchAssociationStatus: Established, monitoringAssociationStatus: {shop/es: Established}}
      want: ready

- apiVersion: apm.k8s.elastic.co/v1
  kinds: [ApmServer]
  ready: {spec: {version: 9.1.0, count: 1}, status: {health: green, availableNodes: 1}}
  states:
    - {name: red, patch: {status: {health: red}}, want: 'waiting:Degraded', says: red}

- apiVersion: beat.k8s.elastic.co/v1beta1
  kinds: [Beat]
  ready: {spec: {version: 9.1.0}, status: {health: green, expectedNodes: 2, availableNodes: 2}}
  states:
    - {name: yellow, patch: {status: {health: yellow, availableNodes: 1}}, want: 'waiting:NotReady', says: yellow}
    - name: at zero
      patch:
        spec: {deployment: {replicas: 0}}
        status: {observedGeneration: 2, health: red, expectedNodes: null, availableNodes: null}
      want: ready

- apiVersion: agent.k8s.elastic.co/v1alpha1
  kinds: [Agent]
  ready: {spec: {version: 9.1.0}, status: {health: green, expectedNodes: 2, availableNodes: 2}}
  states:
    - {name: red, patch: {status: {health: red}}, want: 'waiting:Degraded', says: red}

- apiVersion: logstash.k8s.elastic.co/v1alpha1
  kinds: [Logstash]
  ready: {spec: {version: 9.1.0, count: 1}, status: {health: green, availableNodes: 1}}
  states:
    - {name: more nodes, patch: {spec: {count: 2}}, want: 'waiting:NotReady'}
    - name: one of its associations has failed
      patch: {status: {elasticsearchAssociationsStatus: {shop/a: Established, shop/b: Failed}}}
      want: waiting:NotReady
      says: 'shop/b: Failed'

- apiVersion: enterprisesearch.k8s.elastic.co/v1
  kinds: [EnterpriseSearch]
  ready: &associated {spec: {count: 1}, status: {health: green, availableNodes: 1, associationStatus: Established}}
  states: &unassociated
    - {name: its association is pending, patch: {status: {associationStatus: Pending}}, want: 'waiting:NotReady'}

- apiVersion: maps.k8s.elastic.co/v1alpha1
  kinds: [ElasticMapsServer]
  ready: *associated
  states: *unassociated
