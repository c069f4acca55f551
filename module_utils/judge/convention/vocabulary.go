package convention

import "strings"

// set is a set of lower-case words.
type set map[string]bool

func setOf(list string) set {
	s := set{}
	for word := range strings.FieldsSeq(list) {
		s[word] = true
	}
	return s
}

// Words for how things stand.
var (
	// goalWords name a state that an object must reach, so that a condition of this name must not be False.
	goalWords = setOf(`ready available healthy health succeeded success successful successfully complete completed
		synced synchronized sync reconciled deployed installed provisioned established programmed bound applied
		operational online connected reachable compliant stable ok normal done finished passed pass issued uptodate
		converged satisfied functional`)
	// stepWords name a step on the way: needed, but no proof that the object has arrived.
	stepWords = setOf(`accepted admitted valid validated verified resolved configured initialized initialised
		created registered attached prepared bootstrapped authenticated authorized allocated published
		propagated met joined approved`)
	// firstSteps are those that come before the work, so that even as a state they prove nothing.
	firstSteps = setOf(`accepted admitted approved created prepared initialized initialised`)
	// runWords are the goal of a service, and a step for a task, which goes on to one of the endWords.
	runWords = setOf(`running started`)
	endWords = setOf(`complete completed finished succeeded successful done`)
	// offStates are as good as ready if the spec asks for them.
	offStates = setOf(`paused suspended hibernated stopped removed`)
	// restWords are good as a state. As a condition they can be False on a sound object.
	restWords = setOf(`running active up green serving live alive started updated upgraded promoted released
		restored loaded enabled idle exists present`)

	failureWords = setOf(`failed failure fatal aborted terminal unrecoverable irrecoverable cancelled canceled`)
	// errorWords report an error wherever they stand, even in prose.
	errorWords = setOf(`error errors errored err exception failing failures fail fails degraded invalid rejected
		denied forbidden unauthorized refused cannot unable panic crashloop crashed crashing misconfigured
		misconfiguration malformed rejection`)
	// troubleWords report one in a state or a reason, but not in prose, where they also describe a normal start.
	troubleWords = setOf(`unhealthy unreachable timeout timedout exceeded backoff crash conflict conflicted conflicts
		conflicting expired revoked missing notfound broken red lost insufficient mismatch unsupported incompatible
		bad wrong illegal corrupt corrupted stuck stalled blocked fault faulted faulty problem problems critical
		unschedulable unresolvable exhausted violation violated noncompliant unsuccessful warning duplicate
		inconclusive impaired inaccessible abnormal rolledback alreadyexists oom evicted notallowed notpermitted
		notsupported orphaned killed oomkilled panicked deadlock inconsistent unresponsive unauthenticated
		unrecognized unprocessable declined disallowed prohibited throttled overloaded outage splitbrain
		warn nok`)

	unreadyWords = setOf(`unready unavailable unknown offline down disconnected inactive stopped terminated deleted
		yellow partial partially unbound unsynced outofsync outdated uninitialized incomplete unresolved drifted
		unapplied unattached unconfigured undeployed uninstalled unprovisioned unreconciled unregistered unsatisfied
		unscheduled unstable unsynchronized unverified unmet halted shutdown orange amber`)
	pauseWords = setOf(`paused suspended hibernated hibernating`)

	// busyWords say that work is going on.
	busyWords = setOf(`pending progressing progress inprogress waiting wait awaiting queued submitted requested
		scheduling creating provisioning deploying installing initializing initialising initiating starting
		restarting stopping updating upgrading downgrading reconciling syncing synchronizing scaling resizing
		expanding rolling rollingout migrating restoring recovering building processing preparing configuring
		reconfiguring applying bootstrapping deleting terminating destroying removing uninstalling deprovisioning
		draining pausing suspending resuming promoting finalizing finalising validating verifying issuing
		importing cloning copying uploading downloading pulling loading attaching detaching binding connecting
		registering joining modifying rebooting rebalancing retrying planning launching allocating activating
		executing transitioning converging patching replacing resolving unpacking generating renewing rotating
		adding adopting analyzing assigning booting canceling cancelling checking cleaning
		completing compiling cordoning decommissioning demoting deregistering deactivating disabling discovering
		enabling enqueued enrolling establishing evaluating evicting fetching forming inspecting
		instantiating invalidating ordering pushing reclaiming recreating redeploying refreshing reloading
		repairing rerunning resetting resyncing reverting rollingback seeding shrinking shutting snapshotting
		stabilizing submitting succeeding switching transferring unbinding warming`)
	// earlyWords are a state at the start of a life, but mean nothing as part of a longer name.
	earlyWords = setOf(`new init initial setup scheduled update upgrade`)

	negations = setOf(`not no non without never`)
	// excuses say that a part is off by design.
	excuses = setOf(`disabled skipped notrequired notneeded notapplicable notenabled notconfigured notrequested
		notused unused unmanaged`)
	// compounds are single words, however they are spelled.
	compounds = setOf(`notfound timedout rolledback alreadyexists outofsync uptodate backoff inprogress noncompliant
		notrequired notneeded notapplicable notenabled notconfigured notrequested notused notallowed notpermitted
		notsupported splitbrain`)
)

// Words in the names of fields.
var (
	stateKeys = setOf(`phase state status health result progress`)
	// looseKeys hold a state only at the top of the status. Below it they have too many other uses.
	looseKeys = setOf(`stage outcome verdict readiness availability lifecycle condition`)
	// foreignKeys hold a copy of the spec, what is wished for, the past, or mere warnings.
	foreignKeys = setOf(`spec config configuration template metadata labels annotations selector parameters inputs
		outputs desired target expected requested next previous prev old history histories events log logs timeline
		transitions timestamps warning warnings`)
	// memberNouns are what an object is made of.
	memberNouns = setOf(`replicas instances nodes members pods machines workers shards servers brokers size`)
	// versionNouns are what a status has a current and a desired one of.
	versionNouns = setOf(`version revision hash image state phase release`)
)
