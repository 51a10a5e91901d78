# A workflow that uses the action on the reference agent. In another repository, name the action by its owner and a
# tag, and start your own server.
name: Conformance
on: [push]
permissions:
  contents: read

jobs:
  conformance:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - name: Start the agent
        run: |
          npm run build
          node_modules/.bin/a2a-es serve --port 3000 --store memory --allow-webhook 127.0.0.1 &
          curl --silent --retry 20 --retry-connrefused --retry-delay 1 http://127.0.0.1:3000/.well-known/agent-card.json
      - uses: ./.github/actions/conformance
        with:
          url: http://127.0.0.1:3000
          args: |
            --require-webhooks
            --timeout=10s
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: a2a-conformance
          path: a2a-conformance
