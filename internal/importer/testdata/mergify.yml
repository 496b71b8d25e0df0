shared:
  green: &green
    - check-success = test
    - "#check-failure = 0"

defaults:
  actions:
    queue:
      name: default

queue_rules:
  - name: default
    merge_method: squash
    batch_size: 4
    commit_message_template: |
      {{ title }} (#{{ number }})

      {{ body }}
    merge_conditions:
      - and: *green

pull_request_rules:
  - name: Queue what is approved
    description: One approval will do, or none for a change to the docs alone.
    conditions:
      - base = main
      - label != frozen
      - or:
          - "#approved-reviews-by >= 1"
          - -files ~= ^(?!docs/)
    actions:
      queue:

  - name: Merge small bumps
    conditions:
      - author = dependabot[bot]
      - status-success = test
      - title ~= ^Bump \S+ from (\d+)\..+ to \1\.
    actions:
      merge:
        method: merge
      delete_head_branch:

  - name: Ask to resolve a conflict
    conditions: [conflict]
    actions:
      label:
        toggle: [conflict]
      comment:
        message: "{{ author }}, this has a conflict with {{ base }}."

  - name: Backport
    conditions: [merged, label = backport]
    actions:
      backport:
        branches: [stable]

merge_protections:
  - name: Billing is reviewed
    if: [files *= billing/**]
    success_conditions:
      - approved-reviews-by = @acme/payments
      - -draft

priority_rules:
  - name: Hotfixes first
    conditions: [label = hotfix]
    priority: high
