#!/usr/bin/env bash
# Runs when regate could not. The event may have been a reason to hold, so the
# pull requests that it concerns lose their green status until regate runs again.
# shellcheck source=action/common.sh
source "$GITHUB_ACTION_PATH/action/common.sh"

read -ra words <<<"${WITH_COMMAND//$'\n'/ }"
case ${words[0]:-run}:${WITH_DRY_RUN:-${REGATE_DRY_RUN:-false}} in
  run:false | run:False | run:FALSE | run:0 | sweep:false | sweep:False | sweep:FALSE | sweep:0) ;;
  *) exit 0 ;;
esac
# An argument may name another repository, or ask for a dry run.
if ((${#words[@]} > 1)); then
  annotate warning "the status regate may be out of date, as the command did not run"
  exit 0
fi

trap 'annotate error "green statuses could not be withdrawn, which takes curl, jq and statuses: write; do not trust them until regate runs again"' ERR

# post URL sends standard input. The token stays off the command line.
post() {
  fetch --retry 2 --config <(echo "header = \"Authorization: Bearer $GITHUB_TOKEN\"") \
    --header 'X-GitHub-Api-Version: 2022-11-28' --header 'Content-Type: application/json' --data-binary @- --url "$1"
}

# A head or a number. An event with neither concerns all, as does a sweep.
subject=
if [[ ${words[0]:-run} == run ]]; then
  subject=$(jq -j '.pull_request.number // .issue.number // .inputs.pull_request //
    .workflow_run.head_sha // .check_suite.head_sha // .check_run.head_sha // .merge_group.head_sha // .sha // ""' "$GITHUB_EVENT_PATH")
fi

# shellcheck disable=SC2016 # the variables are GraphQL's
query='query Green($owner: String!, $name: String!, $after: String) { repository(owner: $owner, name: $name) {
  pullRequests(states: [OPEN], first: 100, after: $after) { pageInfo { hasNextPage endCursor } nodes {
    number headRefOid commits(last: 1) { nodes { commit { oid status { contexts { context state } } } } } } } } }'
status=$(jq -n --arg url "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID" \
  '{context: "regate", state: "error", description: "regate could not run; see the log", target_url: $url}')

after=
while :; do
  page=$(jq -n --arg query "$query" --arg repo "$GITHUB_REPOSITORY" --arg after "$after" \
    '{query: $query, variables: {owner: ($repo | split("/")[0]), name: ($repo | split("/")[1]), after: (if $after == "" then null else $after end)}}' |
    post "$GITHUB_GRAPHQL_URL" | jq -e 'if .errors then error(.errors[0].message) else .data.repository.pullRequests end')
  # Past 250 commits the last one listed is not the head, whose status is then unknown.
  heads=$(jq -j --arg subject "${subject#\#}" '[.nodes[]
    | select($subject == "" or $subject == .headRefOid or $subject == (.number | tostring))
    | .commits.nodes[0].commit as $last
    | select($last.oid != .headRefOid or any($last.status.contexts[]?; (.context | ascii_downcase) == "regate" and .state == "SUCCESS"))
    | .headRefOid] | unique | join(" ")' <<<"$page")
  for head in $heads; do
    post "$GITHUB_API_URL/repos/$GITHUB_REPOSITORY/statuses/$head" <<<"$status" >/dev/null
    echo "Withdrew the green status of $head"
  done
  after=$(jq -j 'if .pageInfo.hasNextPage then .pageInfo.endCursor else "" end' <<<"$page")
  [[ -n $after ]] || break
done
