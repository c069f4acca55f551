# GitOps Promoter. Every controller ends a pass by setting Ready, which says that the pass had no error, and nothing
# of how far a promotion has come.

# A CommitStatus only publishes the phase in its spec, so one that says failure has done its work.
- apiVersion: promoter.argoproj.io/v1alpha1
  kinds: [ScmProvider, ClusterScmProvider, GitRepository, PullRequest, CommitStatus]
  source: argoproj-labs/gitops-promoter internal/utils/utils.go
  description: It is Ready for its latest spec
  owned: false
  degraded: isFalse('Ready')
  current: isTrue('Ready')
  message: "isFalse('Ready') ? describe('Ready') : 'its latest spec has not been reconciled'"

- apiVersion: promoter.argoproj.io/v1alpha1
  kinds: [GitCommitStatus, TimedCommitStatus, WebRequestCommitStatus]
  source: argoproj-labs/gitops-promoter api/v1alpha1/gitcommitstatus_types.go
  description: It is Ready, and its check has passed in every environment
  owned: false
  degraded: >-
    isFalse('Ready') || isTrue('Ready') &&
    (status.?environments.orValue([]) + status.?promotionStrategyContext.?phasePerBranch.orValue([]))
      .exists(e, e.phase == 'failure')
  current: >-
    isTrue('Ready') &&
    (status.?environments.orValue([]) + status.?promotionStrategyContext.?phasePerBranch.orValue([]))
      .all(e, e.phase == 'success')
  message: >-
    isFalse('Ready') ? describe('Ready') : !isTrue('Ready') ? 'its latest spec has not been reconciled' :
    (status.?environments.orValue([]) + status.?promotionStrategyContext.?phasePerBranch.orValue([]))
      .filter(e, e.phase != 'success').map(e, 'its check of %s says %s'.format([e.branch, e.phase])).join('; ')

# With no Application selected it writes no commit status, and the promotion that it gates never goes on.
- apiVersion: promoter.argoproj.io/v1alpha1
  kind: ArgoCDCommitStatus
  source: argoproj-labs/gitops-promoter api/v1alpha1/argocdcommitstatus_types.go
  description: It is Ready, selects an Application, and all that it selects are healthy
  owned: false
  degraded: >-
    isFalse('Ready') || isTrue('Ready') &&
    cel.bind(apps, status.?applicationsSelected.orValue([]), size(apps) == 0 || apps.exists(a, a.phase == 'failure'))
  current: isTrue('Ready') && status.applicationsSelected.all(a, a.phase == 'success')
  message: >-
    isFalse('Ready') ? describe('Ready') : !isTrue('Ready') ? 'its latest spec has not been reconciled' :
    size(status.?applicationsSelected.orValue([])) == 0 ? 'it selects no Application' :
    status.applicationsSelected.filter(a, a.phase != 'success')
      .map(a, 'its check of Application %s says %s'.format([a.name, a.phase])).join('; ')

- apiVersion: promoter.argoproj.io/v1alpha1
  kind: ChangeTransferPolicy
  source: argoproj-labs/gitops-promoter api/v1alpha1/changetransferpolicy_types.go
  description: It is Ready, and the proposed commit is the active one
  owned: false
  degraded: >-
    isFalse('Ready') || isTrue('Ready') && status.proposed.dry.sha != status.active.dry.sha &&
    status.proposed.commitStatuses.exists(s, s.phase == 'failure')
  current: isTrue('Ready') && status.active.dry.sha != '' && status.active.dry.sha == status.proposed.dry.sha
  message: >-
    isFalse('Ready') ? describe('Ready') : !isTrue('Ready') ? 'its latest spec has not been reconciled' :
    (['commit %s is not promoted yet'.format([status.proposed.dry.sha])] +
      status.proposed.?commitStatuses.orValue([]).filter(s, s.phase != 'success')
        .map(s, 'check %s says %s'.format([s.key, s.phase])) +
      (spec.?autoMerge.orValue(true) ? [] : ['its pull request must be merged by hand'])).join('; ')

# A commit that changes nothing in an environment moves only the note on its proposed branch.
- apiVersion: promoter.argoproj.io/v1alpha1
  kind: PromotionStrategy
  source: argoproj-labs/gitops-promoter api/v1alpha1/promotionstrategy_types.go
  description: It is Ready, and the latest commit is active and has passed its checks in every environment
  owned: false
  degraded: >-
    isFalse('Ready') || isTrue('Ready') && status.environments.exists(e,
      (e.active.dry.sha == e.proposed.dry.sha ? e.active : e.proposed).commitStatuses.exists(s, s.phase == 'failure'))
  current: >-
    isTrue('Ready') && size(status.environments) > 0 &&
    status.environments.all(e, e.active.dry.sha != '' && e.active.dry.sha == e.proposed.dry.sha &&
      e.active.?commitStatuses.orValue([]).all(s, s.phase == 'success')) &&
    cel.bind(seen, status.environments.map(e, e.proposed.?note.?drySha.orValue(e.proposed.dry.sha)),
      seen.all(sha, sha == seen[0]))
  message: >-
    isFalse('Ready') ? describe('Ready') : !isTrue('Ready') ? 'its latest spec has not been reconciled' :
    cel.bind(lacks, status.environments.map(e, cel.bind(promoted, e.active.dry.sha == e.proposed.dry.sha,
        (promoted ? [] : ['commit %s is not promoted to %s yet'.format([e.proposed.dry.sha, e.branch])]) +
        (promoted ? e.active : e.proposed).?commitStatuses.orValue([]).filter(s, s.phase != 'success')
          .map(s, 'check %s of %s says %s'.format([s.key, e.branch, s.phase])))).flatten(),
      size(lacks) > 0 ? lacks.join('; ') :
      size(status.environments) == 0 ? 'it reports no environment' : 'not every environment has seen the latest commit')
