package pull

// CanWrite reports whether a permission on a repository lets its holder push.
func CanWrite(permission string) bool {
	return permission == "admin" || permission == "maintain" || permission == "write"
}
