name: Prepare
description: Installs what `cargo xtask` needs in order to install the rest

runs:
  using: composite
  steps:
    - name: Install the oldest Rust that is supported
      shell: bash
      run: |
        version=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
        rustup toolchain install "$version" --profile minimal --component clippy,rustfmt
        rustup default "$version"
    - uses: actions/setup-node@v5
      with:
        node-version: 22
    - uses: actions/setup-python@v6
      with:
        python-version: "3.11"
    - uses: mamba-org/setup-micromamba@v2
      with:
        init-shell: none
