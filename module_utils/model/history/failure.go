package history

import (
	"errors"

	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/reason"
)

// Failure is an error, as far as a rule can tell one from another. The zero value is none.
type Failure struct {
	object.NotServed
	// OfKind is set for an object.NotServed. Any other error has only its Message.
	OfKind bool
}

// FailureOf records an error, which may be nil.
func FailureOf(err error) (f Failure) {
	if err != nil {
		f.NotServed, f.OfKind = errors.AsType[object.NotServed](err)
		f.Message = err.Error()
	}
	return f
}

// restore is the inverse of FailureOf.
func (f Failure) restore() error {
	switch {
	case f.OfKind:
		return reason.UnknownKind.Errorf("%w", f.NotServed)
	case f.Message != "":
		return errors.New(f.Message)
	}
	return nil
}
