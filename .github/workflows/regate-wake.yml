# Does nothing but end, which starts regate.yml from the default branch. A pull
# request can edit this file, so it gets no permissions and no secrets.
name: regate-wake

on:
  pull_request:
    types: [opened, reopened, synchronize, edited, labeled, unlabeled, ready_for_review, converted_to_draft]
  pull_request_review:
  merge_group:

permissions: {}

jobs:
  wake:
    runs-on: ubuntu-latest
    timeout-minutes: 5
    steps:
      - run: exit 0
