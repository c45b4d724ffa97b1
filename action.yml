name: simsched diff
description: Tells whether a pull request breaks your Kubernetes cluster, and says why in a comment.
branding: { icon: git-pull-request, color: blue }

inputs:
  path:
    description: The file, folder, kustomization or chart that is deployed to the cluster.
    required: true
  cluster:
    description: A scenario, a snapshot or a dump of the cluster. Give several on a line each.
    required: true
  base:
    description: The commit or branch to compare with.
    default: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha || github.event.before }}
  args:
    description: More words for `simsched diff`, separated by spaces or lines.
    default: ""
  comment:
    description: Whether to keep a comment on the pull request. It needs the permission `pull-requests:write`.
    default: "true"
  token:
    description: The token that writes the comment.
    default: ${{ github.token }}

outputs:
  status:
    description: "`ok`, `failed`, `inconclusive`, or `error` when the check could not run."
    value: ${{ steps.check.outputs.status }}
  reports:
    description: The folder that has `diff.md`, `diff.json`, `diff.xml` and `diff.html`.
    value: ${{ steps.check.outputs.reports }}

runs:
  using: composite
  steps:
    - uses: actions/setup-node@v4
      with: { node-version: 22 }
    - name: Build simsched
      shell: bash
      working-directory: ${{ github.action_path }}
      env: { COREPACK_ENABLE_DOWNLOAD_PROMPT: "0" }
      run: corepack pnpm install --frozen-lockfile --ignore-scripts && node scripts/build.mjs
    - name: Check the change
      id: check
      shell: bash
      env:
        DIFF_PATH: ${{ inputs.path }}
        DIFF_CLUSTER: ${{ inputs.cluster }}
        DIFF_BASE: ${{ inputs.base }}
        DIFF_ARGS: ${{ inputs.args }}
      run: bash "$GITHUB_ACTION_PATH/action/check.sh"
    - name: Comment
      if: ${{ !cancelled() && inputs.comment == 'true' && github.event.pull_request && steps.check.outputs.reports }}
      shell: bash
      env:
        GH_TOKEN: ${{ inputs.token }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
        DIFF_PATH: ${{ inputs.path }}
        DIFF_CLUSTER: ${{ inputs.cluster }}
        REPORTS: ${{ steps.check.outputs.reports }}
      run: bash "$GITHUB_ACTION_PATH/action/comment.sh"
