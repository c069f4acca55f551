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
