name: CI

on:
  push:
    branches: [main]
    tags: ['v*']
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 20
          cache: npm
      - name: Provide micromamba, which installs code-server
        uses: mamba-org/setup-micromamba@v2
      - run: .ci/run
      - name: Run the host suite on desktop VS Code too
        run: xvfb-run -a npm test -- host
        env:
          SQUASHLINE_TEST_EDITOR: desktop
          SQUASHLINE_EVERY_STEP: 1
      - uses: actions/upload-artifact@v4
        with:
          name: vsix
          path: squashline.vsix
          if-no-files-found: error

  desktop:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
          cache: npm
      - run: npm test -- unit package host
        shell: bash
        env:
          SQUASHLINE_TEST_EDITOR: desktop
          SQUASHLINE_EVERY_STEP: 1

  # Publishes the very file that was tested. The `release` environment holds the variables AZURE_CLIENT_ID and
  # AZURE_TENANT_ID, of an identity that is a member of the Marketplace publisher, and the secret OVSX_PAT.
  publish:
    if: github.ref_type == 'tag'
    needs: [test, desktop]
    runs-on: ubuntu-latest
    environment: release
    permissions:
      contents: read
      id-token: write
    strategy:
      fail-fast: false
      matrix:
        registry: [marketplace, open-vsx]
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - name: Check that the tag names the package's version
        run: test "$GITHUB_REF_NAME" = "v$(node -p 'require("./package.json").version')"
      - uses: actions/download-artifact@v5
        with:
          name: vsix
      - if: matrix.registry == 'marketplace'
        uses: azure/login@v2
        with:
          client-id: ${{ vars.AZURE_CLIENT_ID }}
          tenant-id: ${{ vars.AZURE_TENANT_ID }}
          allow-no-subscriptions: true
      - name: Publish to the Visual Studio Marketplace
        if: matrix.registry == 'marketplace'
        run: |
          npm ci --ignore-scripts
          npx vsce publish --azure-credential --skip-duplicate --packagePath squashline.vsix
      - name: Publish to Open VSX
        if: matrix.registry == 'open-vsx'
        run: npx --yes ovsx@1.5.0 publish --skip-duplicate squashline.vsix
        env:
          OVSX_PAT: ${{ secrets.OVSX_PAT }}
