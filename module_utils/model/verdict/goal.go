package verdict

import (
	"time"

	"settled.k8s/module_utils/model/object"
)

// Goal is something to wait for. It is judged again whenever what it read has changed.
// Judging does no I/O and reads no clock.
type Goal interface {
	// Key identifies the goal among the parts of one verdict. While the key stays, so does the goal's memory.
	Key() string
	Judge(Input) Verdict
}

// Input is the cluster and the wait at one moment, as one goal sees them.
type Input struct {
	object.View
	Now time.Time
	// Role is the goal's, in the verdict that it is a part of.
	Role Role
	// OthersStarting is set while a goal is starting up that is neither this one nor above it.
	OthersStarting bool
	// Once is set if there will be no later look, so nothing can be asked to last.
	Once bool
	// Last is set for such a look, and for those at the timeout.
	Last bool
}

// Part is a goal below another: a selector's member, a release's object.
type Part struct {
	Goal
	Role Role
}

// Role says how a part counts towards its whole.
type Role int

// The roles.
const (
	// Required parts must be ready. So must the goals that the user names.
	Required Role = iota
	// Installed parts are required, and known to have been created. One that has no rollout passes
	// if it cannot be read.
	Installed
	// MayBeGone parts were installed, and are required only if they still exist.
	MayBeGone
	// Member parts are required while their whole lists them, so their deletion is no failure.
	Member
	// Explains is for parts that do not count, and only show why the whole is not ready.
	Explains
	// Causes is Explains for the product of an object that has failed. A fault of its pods becomes that one's reason.
	Causes
)

// Parts gives each of the goals the role.
func (r Role) Parts(goals ...Goal) []Part {
	parts := make([]Part, len(goals))
	for i, goal := range goals {
		parts[i] = Part{goal, r}
	}
	return parts
}

// Counts reports whether the part must be ready for its whole to be.
func (r Role) Counts() bool { return r < Explains }

// WasInstalled reports whether the part is known to have been created.
func (r Role) WasInstalled() bool { return r == Installed || r == MayBeGone }
