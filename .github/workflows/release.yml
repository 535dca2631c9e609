name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        # An old Ubuntu, so that the program also runs on every later one.
        os: [ubuntu-22.04, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    env:
      # So that Windows needs no Visual C++ runtime installed.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - run: cargo build --release --locked
      - name: Measure a sample
        run: target/release/bubblescope detect assets/samples/hydraulic-oil.jpg --pdf target/report.pdf | grep 'D\[3,2\]'
      - name: Pack
        run: |
          name=bubblescope-$RUNNER_OS-$RUNNER_ARCH
          mkdir dist "$name"
          cp -r README.md docs LICENSE-* assets/third-party.txt "$name"
          if [[ $RUNNER_OS == Windows ]]; then
            cp target/release/bubblescope.exe "$name" && 7z a "dist/$name.zip" "$name"
          else
            cp target/release/bubblescope "$name" && tar czf "dist/$name.tar.gz" "$name"
          fi
      - if: runner.os == 'Linux'
        run: scripts/package-deb && cp target/*.deb dist
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ runner.os }}
          path: dist

  publish:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --title "$GITHUB_REF_NAME" ./*
        env:
          GH_TOKEN: ${{ github.token }}
