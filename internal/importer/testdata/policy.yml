policy:
  approval:
    - signed
    - or:
        - two maintainers
        - docs by a member
  disapproval:
    if:
      has_labels: [frozen]
    requires:
      organizations: [acme]

approval_defaults:
  options:
    ignore_update_merges: true

approval_rules:
  - name: signed
    if:
      targets_branch: {pattern: ^release/}
    requires:
      conditions:
        has_valid_signatures: true
        has_status: {statuses: [build]}

  - name: two maintainers
    description: Any change can be approved by two of the maintainers.
    options:
      invalidate_on_push: true
      request_review: {enabled: true, mode: teams}
    requires:
      count: 2
      users: [auditor]
      teams: [acme/maintainers]

  - name: docs by a member
    if:
      only_changed_files: {globs: ["docs/**"]}
      only_has_contributors_in: {organizations: [acme], permissions: [maintain]}
      modified_lines: {total: < 100}
