# METADATA
# title: No wip label
# description: A sample rule. Change it, or delete it with its test.
# custom:
#   remedy: Remove the label when the work is ready.
package regate.rules.team.no_wip_label

hold contains "it has the label wip" if "wip" in input.pr.labels
