deps:
  licenses: true
custom:
  max_lines: 500
  stewards:
    - {path: /billing, logins: [accountant, treasurer]}
  retired_branches: [release-0.9]
  licenses: [MIT, Apache-2.0, BSD-3-Clause, ISC, MIT OR Apache-2.0]
