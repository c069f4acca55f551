package ansible

import (
	"crypto/sha256"
	"encoding/json"
	"reflect"
	"unsafe"
)

// memo has what Once has made during one run.
type memo map[memoKey]any

type memoKey struct {
	purpose string
	// A value that is inherited is found by its address and length, so that it is not even read again.
	// Any other is found by its content.
	address unsafe.Pointer
	length  int
	content [sha256.Size]byte
}

// Once returns what read makes of an option's value. It reads each value once for a purpose, however many entries of a
// list inherit or repeat it, so nothing may write to the result. It is not for concurrent use.
func Once[T any](call Call, purpose string, value any, read func() (T, error)) (T, error) {
	if call.memo == nil {
		return read()
	}
	var byAddress memoKey
	if v := reflect.ValueOf(value); v.Kind() == reflect.String || v.Kind() == reflect.Slice || v.Kind() == reflect.Map {
		byAddress = memoKey{purpose: purpose, address: v.UnsafePointer(), length: v.Len()}
	}
	if known, is := call.memo[byAddress].(T); is {
		return known, nil
	}
	encoded, _ := json.Marshal(value) // it came from JSON
	byContent := memoKey{purpose: purpose, content: sha256.Sum256(encoded)}
	made, known := call.memo[byContent].(T)
	if !known {
		var err error
		if made, err = read(); err != nil {
			return made, err
		}
	}
	call.memo[byContent] = made
	if byAddress.address != nil {
		call.memo[byAddress] = made
	}
	return made, nil
}
