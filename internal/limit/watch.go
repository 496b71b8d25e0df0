package limit

import "context"

// Watch is told of each evaluation of a repository's own rules, and may end it
// by calling stop with the reason. done is called when the evaluation is over.
//
// Go counts memory only for the whole process, so the limit on a rule's memory
// belongs to main, which hands it down as a Watch.
type Watch func(stop context.CancelCauseFunc) (done func())

type watchKey struct{}

// WithWatch returns a context whose evaluations are under the watch.
func WithWatch(ctx context.Context, watch Watch) context.Context {
	return context.WithValue(ctx, watchKey{}, watch)
}

// Watched returns the context for one evaluation, which the Watch of ctx can
// cancel, if there is one. The caller calls done when the evaluation is over.
func Watched(ctx context.Context) (watched context.Context, done func()) {
	watch, ok := ctx.Value(watchKey{}).(Watch)
	if !ok {
		return ctx, func() {}
	}
	ctx, stop := context.WithCancelCause(ctx)
	unwatch := watch(stop)
	return ctx, func() {
		unwatch()
		stop(nil)
	}
}
