package convention

import (
	"strings"

	"settled.k8s/module_utils/model/status"
)

var (
	// verdictWords are not False merely because something is starting.
	verdictWords = setOf(`healthy valid validated accepted admitted succeeded success successful compliant synced
		reconciled`)
	// spoilers turn a name that ends well, as in PartiallyReady or FailedToSync.
	spoilers = setOf(`partially failed unable cannot to`)
	// faultEnds name a fault only at the end of a type: ACK.Recoverable, KEDA's Fallback, a Node's DiskPressure.
	faultEnds = setOf(`recoverable fallback pressure`)
	// recoveries put an error in the past.
	recoveries = setOf(`recovered cleared resolved ignored tolerated`)
)

// senseOfType is what a condition of this type says when it is True. Its last word decides, so that an
// ErrorPageReady is no error.
func senseOfType(name words) sense {
	endsWell := goalWords[name.last()] || stepWords[name.last()] || name.joined() == "scheduled"
	if endsWell && !name.has(negations) && !name.has(spoilers) && !name.has(needWords) {
		return good
	}
	return name.sense()
}

// senseOf finds the polarity of a condition from its type. Of a stale one, it says only whether it matters.
func senseOf(c status.Condition, name words) (sense, weight) {
	named := senseOfType(name)
	goal := named == good && (name.has(goalWords) || name.has(stepWords) || name.deniesFault() ||
		name.joined() == "scheduled")
	switch {
	case name.joined() == "stalled" && c.Is("True"):
		return stalled, firm
	case c.Stale && (goal || (named != unknown && strings.EqualFold(c.Status, "True"))):
		return named, firm
	case c.Stale:
		return unknown, firm
	case named == underway:
		return senseOfWork(c, name), firm
	case named > good:
		return senseOfFault(c, name, named), firm
	case goal:
		return senseOfGoal(c, name)
	case c.Is("False") && split(c.Reason).tellsOfError():
		return troubled, firm
	case c.Is("True") && split(c.Reason).tellsOfError():
		return troubled, minor
	case named == unknown:
		return senseOfOther(c, name)
	case len(name) > 1:
		return unknown, firm
	case !c.Is("True"):
		// An object that has finished is not Running, and one that has nothing to do is not Active.
		return worsened(unready, c), faint
	case name.joined() == "running" && isOperatorsLoop(c):
		return underway, minor
	}
	return good, firm
}

// senseOfOther reads a condition whose type says nothing, by the rest of it.
func senseOfOther(c status.Condition, name words) (sense, weight) {
	why, state := split(c.Reason), split(c.Status).sense()
	switch {
	case c.Is("True") && faultEnds[name.last()]:
		return troubled, firm
	case c.Is("True"), why.has(excuses):
		return unknown, firm
	case !c.Is("False") && !c.Is("Unknown") && state > good:
		// A state stands in place of True or False.
		return worsened(min(state, troubled), c), minor
	case why.busy():
		return underway, minor
	case c.Is("Unknown"):
		// By the API conventions, a controller sets its conditions to Unknown when it first sees an object.
		return worsened(underway, c), faint
	case c.Is("False") && (why.sense() >= unready || split(c.Message).tellsOfError()):
		return worsened(unready, c), faint
	}
	return unknown, firm
}

// isOperatorsLoop reports whether what is Running is the operator's own work, as those made with Ansible mean it.
func isOperatorsLoop(c status.Condition) bool {
	said := split(c.Message)
	return !split(c.Reason).has(goalWords) && (said.busy() || said.last() == "reconciliation")
}

// senseOfWork reads a condition like Progressing or Upgrading.
func senseOfWork(c status.Condition, name words) sense {
	why := split(c.Reason).sense()
	switch {
	case why == troubled || why == failed:
		return troubled
	case !c.Is("True"):
		return unknown
	case why == unapproved:
		return unapproved
	case name.joined() == "reconciling":
		return reconciling
	case name.joined() == "progressing" && why == good && split(c.Reason).has(goalWords):
		// Those who copy the Deployment leave it True when they are done.
		return unknown
	}
	return underway
}

// senseOfFault reads a condition that is bad when True, like Degraded or NotReady.
func senseOfFault(c status.Condition, name words, named sense) sense {
	switch {
	case !c.Is("True"):
		return unknown
	case named == failed && (namesStep(name) || split(c.Reason).has(retryWords)):
		return troubled
	}
	return worsened(named, c)
}

// namesStep reports whether a failure is that of one step, which a controller tries again: a ReplicaFailure or a
// FailedScale, but not a JobFailed.
func namesStep(name words) bool {
	return len(name) > 2 || name.last() == "failure" || (len(name) == 2 && name[0] == "failed")
}

// senseOfGoal reads a condition that is good when True, like Ready or DatabaseProvisioned.
func senseOfGoal(c status.Condition, name words) (sense, weight) {
	why := split(c.Reason)
	summary := isSummary(name)
	switch {
	case c.Is("True") && !summary && name.has(goalWords) && why.sense() == failed:
		// Complete or Finished says only that it is over.
		return troubled, firm
	case c.Is("True") && why.tellsOfError() && senseOfType(why) != good && !why.has(recoveries):
		// What was there before still serves, but the latest change did not take.
		return troubled, firm
	case c.Is("True") && name.has(goalWords):
		return good, firm
	case c.Is("True"), !summary && why.has(excuses):
		return unknown, firm
	}
	s := worsened(max(unready, min(split(c.Status).sense(), troubled)), c)
	busy := why.busy() || split(c.Message).affirms(busyWords)
	switch {
	case !c.Is("False") || busy:
	case name.joined() == "succeeded" && s == troubled:
		s = failed
	case s == unready && (name.has(verdictWords) || name.deniesFault()):
		s = troubled
	}
	if !summary && (c.Severity == "Info" || (s == unready && c.Is("Unknown"))) {
		return s, minor
	}
	return s, firm
}

// worsened is s, or what a condition's reason and message add to it. They never make a failure final.
func worsened(s sense, c status.Condition) sense {
	if s <= good {
		return s
	}
	why := split(c.Reason).sense()
	switch {
	case why >= troubled, c.Severity == "Error", split(c.Message).tellsOfError():
		return max(s, troubled)
	case why == paused, why == unapproved:
		return max(s, why)
	}
	return s
}
