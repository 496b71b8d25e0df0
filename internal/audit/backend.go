package audit

import "context"

// backend keeps a store's files, whose names have forward slashes. It knows
// nothing of records, so any transactional map from names to bytes can be one.
type backend interface {
	// inspect calls look with a view that no write changes.
	inspect(ctx context.Context, hint prefetch, look func(view) error) error
	// update adds what plan returns, all or none. If the store has changed since
	// the view, it calls plan again with a new one. A nil change writes nothing.
	update(ctx context.Context, hint prefetch, plan func(view) (*change, error)) error
	// contents returns the whole store as it is at one moment, or ErrNoStore.
	contents(ctx context.Context) (*contents, error)
}

// prefetch names what will be asked of a view, so that a remote backend can
// fetch it in one round trip. A backend may ignore it.
type prefetch struct {
	files, folders []string
	// blobs are the names that will be passed to holds.
	blobs []string
	// repository is that of all the records to add, if each has a chain of its own.
	repository string
	// willWrite says that the plan returns a change whatever it reads.
	willWrite bool
}

// view reads a store at one moment.
type view interface {
	// isNew reports whether a store with no head has never had one, as opposed to having lost it.
	isNew() (bool, error)
	// list returns the names in a folder. An absent folder is empty.
	list(ctx context.Context, folder string) ([]string, error)
	// read returns those of the files that exist.
	read(ctx context.Context, names ...string) (map[string][]byte, error)
	// holds reports whether the store has exactly this file.
	holds(ctx context.Context, f file) (bool, error)
}

// contents is a whole store at one moment.
type contents struct {
	// names lists every file.
	names []string
	// ends has formatFile and headFile, as far as they exist.
	ends map[string][]byte
	// read returns a file, or errMissing. It is safe for concurrent use.
	read func(name string) ([]byte, error)
	// chains is nil if the store is one chain. Otherwise links has the records
	// of all chains in the order recorded, and names only the other files.
	chains []chain
	links  []link
	// checkColumns, if set, compares a record with what a database's indexes say of it.
	checkColumns func(chain, Record) error
	// release frees what was downloaded or opened.
	release func()
}

type file struct {
	name string
	data []byte
}

// change is one write: records in the order of the chain, the blobs that they
// need, and the new head.
type change struct {
	message string
	blobs   []file
	records []file
	head    []byte
}
