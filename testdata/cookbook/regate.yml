custom:
  max_lines: 500
  stewards:
    - {path: /billing, logins: [accountant, treasurer]}
  retired_branches: [release-0.9]
