package object

import (
	"strconv"

	"k8s.io/apimachinery/pkg/types"
)

// Stored is one version of one object, as a server has named it.
type Stored struct {
	UID             types.UID
	Generation      int64
	ResourceVersion string
}

// Precedes reports whether o is known to have been stored after s.
func (s Stored) Precedes(o Object) bool { return ascending(s.ResourceVersion, o.GetResourceVersion()) }

// Follows reports whether o is known to have been stored before s.
func (s Stored) Follows(o Object) bool { return ascending(o.GetResourceVersion(), s.ResourceVersion) }

// ascending compares versions of one resource. They have an order if both are numbers, as with any server on etcd.
func ascending(first, second string) bool {
	a, errFirst := strconv.ParseUint(first, 10, 64)
	b, errSecond := strconv.ParseUint(second, 10, 64)
	return errFirst == nil && errSecond == nil && a < b
}
