<% with .Schema %># yaml-language-server: $schema=<% . %>
<% end %># regate's settings, from the preset <% .Preset %>. Only the default branch's copy counts.
# `regate test` checks this file.
version: 1

deps:
  # The bots whose updates can merge without a review.
  bots: [<% range $i, $bot := .Bots %><% if $i %>, <% end %>"<% $bot %>"<% end %>]
<%- if eq .Preset "flux" %>
  # A digest update is a new build of the same image tag.
  auto_merge: [minor, patch, digest]
<%- else if eq .Preset "regulated" %>
  # None does here. If your controls allow it, list types such as patch.
  auto_merge: []
<%- else %>
  auto_merge: [minor, patch]
<%- end %>

reviews:
<%- if eq .Preset "solo" %>
  # Nobody can approve their own pull request. A breaking update still waits for you.
  required: 0
<%- else %>
  required: 1
<%- end %>
<%- if eq .Preset "regulated" %>
  threads: true
  dismiss_stale: true
  # Whoever set a coding agent to work does not count among these.
  agents: {required: 2}

waivers:
  # Nobody waives a rule on their own work, not even an admin.
  own: false
  never: ["reviews.*", pr.protected_paths, pr.incomplete]
  # To leave waivers to one team, which takes an App's token:
  # by: [ORG/TEAM]
<%- end %>
<%- if eq .Preset "prow" %>
  # Together these count as the approval.
  labels: [lgtm, approved]

checks:
  # Tide waits for regate, so regate must not wait for Tide.
  ignore: [tide]
<%- end %>
<%- if eq .Preset "flux" %>

# regate reads the rendered diffs that CI posts as comments. If yours uploads
# them as artifacts, name those, and require them:
# reports:
#   artifacts: [manifests-*]
#   required: [manifests-helmrelease, manifests-kustomization]

# These always need an approval. A change here can stop Flux from applying its repair.
protected_paths: ["**/flux-system/**", "**/.sops.yaml"]
<%- else if ne .Preset "solo" %>

# These always need an approval, even in a bot's update.
protected_paths: [<% if eq .Preset "prow" %>"**/OWNERS", "**/OWNERS_ALIASES"<% else %>"**/CODEOWNERS"<% end %>]
<%- end %>

merge:
<%- if eq .Preset "prow" %>
  # Tide merges. regate only sets its status.
  auto: "off"
<%- else %>
  # safe: dependency updates, and pull requests labelled automerge. Or: approved, "off".
  auto: safe
<%- end %>
