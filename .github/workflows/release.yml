name: Release

on:
  push:
    branches: [main]

concurrency: release

permissions:
  contents: read

jobs:
  # Keeps a pull request that turns the changesets into a version. Merging it makes a release due.
  version:
    runs-on: ubuntu-24.04
    permissions:
      contents: write
      pull-requests: write
    outputs:
      due: ${{ steps.changesets.outputs.hasChangesets == 'false' && steps.tag.outputs.name == '' }}
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: pnpm/action-setup@v4
      - run: pnpm install --frozen-lockfile
      - id: tag
        run: echo "name=$(git tag --list "@tensorport/core@$(jq -r .version packages/core/package.json)")" >> "$GITHUB_OUTPUT"
      - id: changesets
        uses: changesets/action@v1
        env:
          GITHUB_TOKEN: ${{ secrets.GITHUB_TOKEN }}

  build:
    needs: version
    if: needs.version.outputs.due == 'true'
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    # The addons need a glibc as new as this image's.
    container: node:20-bookworm
    steps:
      - uses: actions/checkout@v4
      - uses: pnpm/action-setup@v4
      - run: git config --global --add safe.directory "$PWD"
      - run: apt-get update && apt-get install --yes --no-install-recommends python3-pip cargo-web
      - run: pnpm release:pack
      - run: pnpm --filter @tensorport/acceptance test main-job selective default-backend
      - run: .ci/onnx-cases
      - run: pnpm exec tensorport-tooling pack --smallest
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.runner }}
          if-no-files-found: error
          path: |
            packages/*/prebuilds
            release/*-linux-*.tgz

  # Packs once more, now with both platforms' addons and runtimes at hand.
  publish:
    needs: build
    runs-on: ubuntu-24.04
    container: node:20-bookworm
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - uses: pnpm/action-setup@v4
      - run: git config --global --add safe.directory "$PWD"
      - run: apt-get update && apt-get install --yes --no-install-recommends python3-pip cargo-web
      - run: npm run setup
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: pnpm exec tensorport-tooling pack --smallest
      - uses: changesets/action@v1
        with:
          publish: .github/publish
        env:
          GITHUB_TOKEN: ${{ secrets.GITHUB_TOKEN }}
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
