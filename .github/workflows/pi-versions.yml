name: Pi versions

on:
  push:
  pull_request:

permissions:
  contents: read

jobs:
  ready:
    name: Pi ${{ matrix.pi }} is ready for SoL-Pi
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    strategy:
      fail-fast: false
      matrix:
        pi: ["0.84.2", "0.85.1", "1.10.0", "1.11.0"]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: "22"
      - name: Install Pi
        env:
          PI_VERSION: ${{ matrix.pi }}
        run: npm install --global --ignore-scripts "@earendil-works/pi-coding-agent@$PI_VERSION"
      - name: Check the host
        uses: ./
        with:
          command: preflight
      - name: Check a config
        uses: ./
        with:
          command: check-config
          args: --config tests/captures/0.85.1/action-fusion/agent/sol-pi.json
