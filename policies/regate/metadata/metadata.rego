# METADATA
# description: What the METADATA of a repository's rules says to the decision. The engine adds a file to this package.
package regate.metadata

# METADATA
# description: Whether a waiver can apply to a finding, by its own key or else by its rule's default.
waivable(finding) if object.get(finding, "waivable", ({finding.rule} & unwaivable) == set()) == true

# METADATA
# description: The ids of the rules whose findings cannot be waived unless they say so.
unwaivable contains "regate.default"
