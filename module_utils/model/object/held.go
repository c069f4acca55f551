package object

import (
	"context"

	"k8s.io/apimachinery/pkg/runtime"
)

type heldKey struct{}

// WithHeld returns the context for a list whose reader has listed before. held returns the reader's own copy of an
// object if that has not changed since, or else nil. Without it, each fresh read would double the memory.
func WithHeld(ctx context.Context, held func(Object) Object) context.Context {
	return context.WithValue(ctx, heldKey{}, held)
}

// Held returns the copy that the reader of a list has of an item, or nil.
func Held(ctx context.Context, item runtime.Object) runtime.Object {
	held, _ := ctx.Value(heldKey{}).(func(Object) Object)
	if o, is := item.(Object); is && held != nil {
		return held(o)
	}
	return nil
}
