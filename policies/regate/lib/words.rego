package regate.lib

# METADATA
# description: A count with its noun, such as 1 error or 2 errors.
plural(n, noun) := sprintf("1 %s", [noun]) if n == 1

else := sprintf("%d %ss", [n, noun])

# METADATA
# description: Names for a message, sorted. Past five, the rest are counted.
list(names) := concat(", ", sort(names)) if count(names) <= 5

else := sprintf("%s and %d more", [concat(", ", array.slice(sort(names), 0, 5)), count(names) - 5])
