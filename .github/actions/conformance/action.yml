name: A2A conformance
description: Tests an A2A server on every transport and version that its card declares

inputs:
  url:
    description: The agent's origin, path or card. The server must already be listening.
    required: true
  bearer:
    description: A bearer token to call with
  other-bearer:
    description: A second caller's token, for the isolation checks
  api-key:
    description: An API key to call with, sent where the card says
  other-api-key:
    description: A second caller's key
  baseline:
    description: A file of known failures
  max-messages:
    description: The most messages to send
  args:
    description: More arguments for `a2a-es conformance`, one on each line
  report-folder:
    description: Where report.json, report.xml and report.html are written
    default: a2a-conformance

outputs:
  verdict:
    description: pass, fail or could-not-run
    value: ${{ steps.test.outputs.verdict }}

runs:
  using: composite
  steps:
    # The suite is built from the same commit as this action, with the job's own Node.js (20.20 or later).
    - name: Build the suite
      shell: bash
      run: node "$GITHUB_ACTION_PATH/../../../scripts/ready.mjs"
    - name: Test the agent
      id: test
      shell: bash
      # Inputs reach the script as variables, so that the shell never reads them as code.
      env:
        AGENT_URL: ${{ inputs.url }}
        A2A_CONFORMANCE_BEARER: ${{ inputs.bearer }}
        A2A_CONFORMANCE_OTHER_BEARER: ${{ inputs.other-bearer }}
        A2A_CONFORMANCE_API_KEY: ${{ inputs.api-key }}
        A2A_CONFORMANCE_OTHER_API_KEY: ${{ inputs.other-api-key }}
        BASELINE: ${{ inputs.baseline }}
        MAX_MESSAGES: ${{ inputs.max-messages }}
        MORE_ARGS: ${{ inputs.args }}
        REPORT_FOLDER: ${{ inputs.report-folder }}
      run: bash "$GITHUB_ACTION_PATH/run.sh"
