# The gate. It runs from the default branch and never checks out a pull request.
# regate leaves its own runs out of the checks by this name, so keep it.
name: regate

on:
  workflow_run:
    # Every workflow that checks pull requests. `regate doctor` finds any that is missing.
    workflows:
      - regate-wake
<%- range .CI %>
      - <% pattern . %>
<%- end %>
    types: [completed]
  # CI outside GitHub Actions.
  status:
  check_suite:
    types: [completed]
  # /regate commands, blockers and reports.
  issue_comment:
  # A change of policy judges every open pull request again.
  push:
    branches:
      - <% pattern .Branch %>
    paths:
      - .github/regate.y*ml
      - .github/regate/**
      - .github/workflows/regate.yml
  # For what sends no event: time passing, a conflict, an upstream release.
  # A private repository pays for at least a minute a run.
  schedule:
    - cron: "<% .Cron %>"
  workflow_dispatch:
    inputs:
      pull_request:
        description: The number of a pull request, or empty for all
        required: false

permissions: {}

jobs:
  gate:
    # Skips, at no cost: comments on issues, regate's own comment and status, and
    # CI of the default branch.
    if: >-
      !(github.event_name == 'issue_comment' && !github.event.issue.pull_request) &&
      !(github.event.sender.type == 'Bot' && startsWith(github.event.comment.body, '<!-- regate -->')) &&
      !(github.event_name == 'status' && github.event.context == 'regate') &&
      !(github.event_name == 'workflow_run' && !startsWith(github.event.workflow_run.event, 'pull_request') &&
      github.event.workflow_run.head_branch == github.event.repository.default_branch)
    # A newer run replaces the one that waits in its group, so a group holds only
    # runs that do the same work. It is the job's, so that a skipped run replaces none.
    # Only a merge group's own run posts its status, so that has a group apart.
    concurrency:
      group: >-
        regate-${{ github.event.workflow_run.event == 'merge_group' && 'merge-group' || 'pull' }}-${{
        github.event.workflow_run.head_sha || github.event.check_suite.head_sha || github.event.sha ||
        github.event.issue.number || inputs.pull_request || 'sweep' }}
      cancel-in-progress: false
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
<%- range .Permissions %>
      <% .Scope %>: <% .Level %> # <% .For %>
<%- end %>
    steps:
<%- if .Local %>
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with:
          ref: ${{ github.event.repository.default_branch }}
          persist-credentials: false
<%- end %>
<%- if .Queue %>
      # The merge queue needs an App's token, because a push with GITHUB_TOKEN starts no CI.
      - uses: actions/create-github-app-token@67018539274d69449ef7c02e8e71183d1719ab42 # v2.1.4
        id: app
        with:
          app-id: ${{ vars.REGATE_APP_ID }}
          private-key: ${{ secrets.REGATE_APP_KEY }}
<%- end %>
      - uses: <% .Action %>
<%- if .Queue %>
        with:
          token: ${{ steps.app.outputs.token }}
<%- end %>
