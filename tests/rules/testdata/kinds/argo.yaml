- apiVersion: argoproj.io/v1alpha1
  kinds: [Application]
  ready:
    spec: {destination: {namespace: shop}, source: {repoURL: repo, targetRevision: v1}, syncPolicy: {automated: {}}}
    status:
      health: {status: Healthy}
      sync:
        status: Synced
        revision: abc
        comparedTo: {destination: {namespace: shop}, source: {repoURL: repo, targetRevision: v1}}
      operationState: {phase: Succeeded, syncResult: {revision: abc, source: {repoURL: repo, targetRevision: v1}}}
  states:
    - name: another revision
      patch: {spec: {source: {targetRevision: v2}}}
      want: waiting:Progressing
      says: yet to act
    - name: other values
      patch: {spec: {source: {helm: {valuesObject: {size: 2}}}}}
      want: waiting:Progressing
      says: yet to act
    - name: a value turned off
      patch: {spec: {source: {helm: {valuesObject: {ingress: false}}}}}
      want: waiting:Progressing
    - {name: another prefix, patch: {spec: {source: {kustomize: {namePrefix: b-}}}}, want: 'waiting:Progressing'}
    - name: the same prefix
      patch:
        spec: {source: {kustomize: {namePrefix: b-, forceCommonLabels: false}}}
        status: {sync: {comparedTo: {source: {kustomize: {namePrefix: b-}}}}}
      want: ready
    - name: another cluster
      patch: {spec: {destination: {name: two}}, status: {sync: {comparedTo: {destination: {name: one}}}}}
      want: waiting:Progressing
    - name: a cluster by name
      patch: {spec: {destination: {name: one}}, status: {sync: {comparedTo: {destination: {name: one, server: s}}}}}
      want: ready
    - name: a difference is no longer ignored
      patch: {status: {sync: {comparedTo: {ignoreDifferences: [{kind: Deployment}]}}}}
      want: waiting:Progressing
    - name: hydrated
      patch:
        spec: {source: null, sourceHydrator: &dry {drySource: {targetRevision: v1}}}
        status: {sourceHydrator: {currentOperation: {phase: Hydrated, sourceHydrator: *dry}}}
      want: ready
    - name: another dry revision
      patch:
        spec: {source: null, sourceHydrator: {drySource: {targetRevision: v2}}}
        status: {sourceHydrator: {currentOperation: {phase: Hydrated, sourceHydrator: *dry}}}
      want: waiting:Progressing
    - name: hydration failed
      patch:
        spec: {source: null, sourceHydrator: *dry}
        status: {sourceHydrator: {currentOperation: {phase: Failed, message: no such path, sourceHydrator: *dry}}}
      want: waiting:Degraded
      says: no such path
    - name: empty values spelled out
      patch: {spec: {source: {path: '', directory: {recurse: false}, helm: {valueFiles: []}}}}
      want: ready
    - name: several sources
      patch:
        spec: {source: null, sources: [{repoURL: a}, {repoURL: b}]}
        status: {sync: {comparedTo: {sources: [{repoURL: a}, {repoURL: b}]}}}
      want: ready
    - name: one source more
      patch:
        spec: {source: null, sources: [{repoURL: a}, {repoURL: b}]}
        status: {sync: {comparedTo: {sources: [{repoURL: a}]}}}
      want: waiting:Progressing
    - {name: a sync is asked for, patch: {operation: {sync: {}}}, want: 'waiting:Progressing'}
    - name: a refresh is asked for
      patch: {metadata: {annotations: {argocd.argoproj.io/refresh: normal}}}
      want: waiting:Progressing
    - name: syncing
      patch: {status: {operationState: {phase: Running, message: waiting for a hook}}}
      want: waiting:Progressing
      says: waiting for a hook
    - name: the sync failed
      patch: {status: {sync: {status: OutOfSync}, operationState: {phase: Failed, message: denied}}}
      want: OperationFailed
      says: denied
    - name: an older commit's sync failed
      patch: {status: {sync: {status: OutOfSync, revision: def}, operationState: {phase: Failed}}}
      want: waiting:NotReady
      says: OutOfSync
    - name: a hook failed
      patch:
        status: {operationState: {phase: Failed, syncResult: {resources: [{hookType: PostSync, hookPhase: Failed}]}}}
      want: OperationFailed
    - name: in sync after a failure
      patch: {status: {operationState: {phase: Failed, message: denied}}}
      want: ready
      says: 'its last sync failed: denied'
    - name: synced by hand
      patch: {spec: {syncPolicy: null}, status: {sync: {status: OutOfSync}}}
      want: AwaitingApproval
      says: argocd app sync x
    - name: degraded
      patch:
        status: {health: {status: Degraded}, resources: [{kind: Deployment, name: web, health: {status: Degraded}}]}
      want: waiting:Degraded
      says: Deployment web
    - name: invalid
      patch:
        status:
          sync: {status: Unknown, comparedTo: null}
          conditions: [{type: InvalidSpecError, message: no such project}]
      want: waiting:Degraded
      says: no such project
    - {name: new, patch: {status: null}, want: 'waiting:Progressing'}

- apiVersion: argoproj.io/v1alpha1
  kinds: [Workflow]
  ready:
    spec: {templates: [{name: gate, suspend: {}}, {name: nap, suspend: {duration: 10m}}]}
    status: {phase: Succeeded}
  states:
    - name: failed
      patch: {status: {phase: Failed, nodes: {a: {type: Pod, phase: Failed, displayName: test, message: exit code 1}}}}
      want: OperationFailed
      says: 'step test: exit code 1'
    - name: a step is retried
      patch: {status: {phase: Running, nodes: {a: {type: Pod, phase: Failed, displayName: test}}}}
      want: waiting:NotReady
      says: Running
    - name: at a gate
      patch: {status: {phase: Running, nodes: {a: {type: Suspend, phase: Running, templateName: gate}}}}
      want: AwaitingApproval
      says: argo resume -n shop x
    - name: in a timed pause
      patch: {status: {phase: Running, nodes: {a: {type: Suspend, phase: Running, templateName: nap}}}}
      want: waiting:NotReady
    - {name: suspended, patch: {spec: {suspend: true}, status: {phase: Running}}, want: AwaitingApproval}

- apiVersion: argoproj.io/v1alpha1
  kinds: [AnalysisRun]
  ready: {spec: {}, status: {phase: Successful}}
  states:
    - name: failed
      patch: {status: {phase: Failed, metricResults: [{name: smoke, phase: Failed}]}}
      want: OperationFailed
      says: metric smoke
    - {name: inconclusive, patch: {status: {phase: Inconclusive}}, want: OperationFailed, says: Inconclusive}
    - name: one measurement failed
      patch: {status: {phase: Running, metricResults: [{name: smoke, phase: Running, failed: 1}]}}
      want: waiting:Progressing
    - {name: cut short, patch: {spec: {terminate: true}}, want: ready, says: told to stop}

- apiVersion: argoproj.io/v1alpha1
  kinds: [CronWorkflow]
  ready: {spec: {}, status: {}}
  states:
    - {name: a bad schedule, conditions: {SpecError: True Invalid five fields}, want: 'waiting:Degraded', says: five}
    - {name: cannot submit, conditions: {SubmissionError: True Denied no room}, want: 'waiting:Degraded', says: no room}
    - {name: suspended, patch: {spec: {suspend: true}}, want: ready, says: suspended}
