# Builds and tests the binary on each platform of npm/, and packs them all. It publishes nothing.
name: Packages

on:
  push:
    tags: ['v*']
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  binary:
    name: ${{ matrix.platform }}
    strategy:
      fail-fast: false
      matrix:
        include:
          # The runner's glibc sets the oldest that the binary accepts, so these two stay on an old image.
          - { platform: linux-x64-gnu, runner: ubuntu-22.04, kind: unix }
          - { platform: linux-arm64-gnu, runner: ubuntu-22.04-arm, kind: unix }
          - { platform: linux-x64-musl, runner: ubuntu-24.04, kind: alpine }
          - { platform: linux-arm64-musl, runner: ubuntu-24.04-arm, kind: alpine }
          - { platform: darwin-x64, runner: macos-15-intel, kind: unix }
          - { platform: darwin-arm64, runner: macos-15, kind: unix }
          - { platform: win32-x64-msvc, runner: windows-2022, kind: windows }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - if: matrix.kind != 'alpine'
        uses: actions/setup-node@v4
        with:
          node-version: 24
      - if: matrix.kind != 'alpine'
        run: rustup update stable --no-self-update

      - name: Test, build and smoke
        if: matrix.kind == 'unix'
        run: |
          cargo test --locked
          scripts/pack-smoke

      - name: Test, build and smoke in Alpine
        if: matrix.kind == 'alpine'
        run: |
          docker run --rm --volume "$PWD:/src" --workdir /src node:24-alpine sh -ec '
            apk add --no-cache bash build-base rustup
            rustup-init -y --profile minimal
            ~/.cargo/bin/cargo test --locked
            scripts/pack-smoke
          '

      # The scripts and the DSH harness need a POSIX system.
      - name: Test, build and load
        if: matrix.kind == 'windows'
        run: |
          cargo test --locked
          cargo build --locked --release
          node scripts/lib/place-addon.mjs target/release release
          node --input-type=module -e "console.log((await import('./plugin/addon.ts')).loadAddon().matrixDefaults())"

      - uses: actions/upload-artifact@v4
        with:
          name: binary-${{ matrix.platform }}
          path: dsh-parley.${{ matrix.platform }}.node
          if-no-files-found: error

  packages:
    needs: binary
    runs-on: ubuntu-24.04
    timeout-minutes: 240
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - uses: actions/download-artifact@v4
        with:
          pattern: binary-*
          merge-multiple: true
          path: ${{ runner.temp }}/binaries
      - run: scripts/test --all
      - name: Pack and smoke
        run: |
          tag=$GITHUB_REF_NAME
          [[ $GITHUB_REF_TYPE == tag ]] || tag=v$(node -p 'require("./package.json").version')
          scripts/release-prepare dsh-parley "$tag" "$RUNNER_TEMP/packages" --binaries "$RUNNER_TEMP/binaries"
      - uses: actions/upload-artifact@v4
        with:
          name: packages
          path: ${{ runner.temp }}/packages
          if-no-files-found: error
