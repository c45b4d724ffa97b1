# Runs the action as a user does, on a pull request that changes it.
name: action
on:
  pull_request:
    paths: [action.yml, action/**]
permissions: { contents: read }
jobs:
  diff:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - id: diff
        uses: ./
        with:
          path: test/fixtures/pull-request/base
          cluster: test/fixtures/pull-request/cluster.yaml
          comment: "false"
      - run: test "$STATUS" = ok
        env:
          STATUS: ${{ steps.diff.outputs.status }}
