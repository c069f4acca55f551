- apiVersion: promoter.argoproj.io/v1alpha1
  kinds: [ScmProvider, ClusterScmProvider, GitRepository, PullRequest, CommitStatus]
  ready: {status: {conditions: &ready [{type: Ready, status: 'True', observedGeneration: 2}]}}
  states:
    - &unseen {name: not reconciled, conditions: {Ready: null}, want: 'waiting:NotReady', says: not been reconciled}
    - &older
      name: an older spec
      patch: {status: {conditions: [{type: Ready, status: 'True', observedGeneration: 1}]}}
      want: waiting:NotReady
    - &error
      name: an error
      conditions: {Ready: False ReconciliationError bad credentials}
      want: waiting:Degraded
      says: bad credentials

- apiVersion: promoter.argoproj.io/v1alpha1
  kinds: [CommitStatus]
  ready: {spec: {phase: failure}, status: {phase: failure, conditions: *ready}}

- apiVersion: promoter.argoproj.io/v1alpha1
  kinds: [GitCommitStatus, TimedCommitStatus, WebRequestCommitStatus]
  ready: {status: {conditions: *ready, environments: [{branch: live, phase: success}]}}
  states:
    - *unseen
    - *older
    - *error
    - name: pending
      patch: {status: {environments: [{branch: live, phase: pending}]}}
      want: waiting:NotReady
      says: live says pending
    - {name: refused, patch: {status: {environments: [{branch: live, phase: failure}]}}, want: 'waiting:Degraded'}

- apiVersion: promoter.argoproj.io/v1alpha1
  kinds: [WebRequestCommitStatus]
  ready: {status: {conditions: *ready, promotionStrategyContext: {phasePerBranch: [{branch: live, phase: success}]}}}
  states:
    - name: one request for all is pending
      patch: {status: {promotionStrategyContext: {phasePerBranch: [{branch: live, phase: pending}]}}}
      want: waiting:NotReady

- apiVersion: promoter.argoproj.io/v1alpha1
  kinds: [ArgoCDCommitStatus]
  ready: {status: {conditions: *ready, applicationsSelected: [{name: cart, phase: success}]}}
  states:
    - *unseen
    - *error
    - {name: no match, patch: {status: {applicationsSelected: null}}, want: 'waiting:Degraded', says: no Application}
    - name: syncing
      patch: {status: {applicationsSelected: [{name: cart, phase: pending}]}}
      want: waiting:NotReady
      says: cart
    - name: unhealthy
      patch: {status: {applicationsSelected: [{name: cart, phase: failure}]}}
      want: waiting:Degraded

- apiVersion: promoter.argoproj.io/v1alpha1
  kinds: [ChangeTransferPolicy]
  ready: {spec: {}, status: {conditions: *ready, active: &first {dry: {sha: aa}}, proposed: *first}}
  states:
    - *unseen
    - *error
    - {name: proposed, patch: {status: {proposed: {dry: {sha: bb}}}}, want: 'waiting:NotReady', says: commit bb}
    - name: merged by hand
      patch: {spec: {autoMerge: false}, status: {proposed: {dry: {sha: bb}}}}
      want: waiting:NotReady
      says: by hand
    - name: a check refuses it
      patch: {status: {proposed: &refused {dry: {sha: bb}, commitStatuses: [{key: lint, phase: failure}]}}}
      want: waiting:Degraded
      says: lint says failure
    - name: merged in spite of a check
      patch: {status: {active: {dry: {sha: bb}}, proposed: *refused}}
      want: ready

- apiVersion: promoter.argoproj.io/v1alpha1
  kinds: [PromotionStrategy]
  ready: {status: {conditions: *ready, environments: [&trial {branch: trial, active: *first, proposed: *first}]}}
  states:
    - *unseen
    - *error
    - name: on its way
      patch: {status: {environments: [*trial, {branch: live, active: {dry: {sha: '00'}}, proposed: *first}]}}
      want: waiting:NotReady
      says: not promoted to live
    - name: not hydrated everywhere
      patch:
        status: {environments: [*trial, {branch: live, active: {dry: {sha: '00'}}, proposed: {dry: {sha: '00'}}}]}
      want: waiting:NotReady
      says: not every environment
    - name: no change for one environment
      patch:
        status:
          environments:
            - *trial
            - {branch: live, active: {dry: {sha: '00'}}, proposed: {dry: {sha: '00'}, note: {drySha: aa}}}
      want: ready
    - name: a check refuses it
      patch: {status: {environments: [{branch: live, active: *first, proposed: *refused}]}}
      want: waiting:Degraded
      says: lint of live
    - name: promoted and starting
      patch:
        status:
          environments:
            - {branch: live, active: {dry: {sha: aa}, commitStatuses: [{key: up, phase: pending}]}, proposed: *first}
      want: waiting:NotReady
      says: up of live says pending
