# shellcheck shell=bash
# What tests/run needs, and how to get it. Python packages and toolchains go under the target
# folder. System packages are installed only as root, or in CI with sudo.

tools=${target:?}/test-tools
python=$tools/python/bin/python

missing() {
  printf 'tests/run needs %s. Install it with:\n\n    %s\n' "$1" "$2" >&2
  exit 1
}

apt_install() {
  local sudo=()
  if [[ $EUID != 0 ]]; then sudo=(sudo -n); fi
  if ! command -v apt-get >/dev/null || [[ $EUID != 0 && -z ${CI:-} ]]; then
    missing "these Debian packages, or their equivalents" "sudo apt-get install $*"
  fi
  "${sudo[@]}" apt-get update -qq
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
}

need_rust() {
  command -v cargo >/dev/null || missing "Rust 1.95 or later" "the installer at https://rustup.rs"
  command -v cc >/dev/null || apt_install build-essential
  if ! cargo fmt --version || ! cargo clippy --version; then
    rustup component add rustfmt clippy || missing "rustfmt and clippy" "rustup component add rustfmt clippy"
  fi
}

need_python() {
  if ! cmp -s tests/requirements.txt "$tools/python/requirements.txt" || ! "$python" -c 'import numpy'; then
    python3 -c 'import ensurepip' 2>/dev/null || apt_install python3 python3-venv
    python3 -c 'import sys; sys.exit(sys.version_info < (3, 11))' ||
      missing "Python 3.11 or later" "your system's package manager"
    python3 -m venv --clear "$tools/python"
    "$python" -m pip install -q -r tests/requirements.txt
    cp tests/requirements.txt "$tools/python/"
  fi
}

need_window_tools() {
  local packages=(xvfb xauth xdotool libgl1 libgl1-mesa-dri libxi6 libxkbcommon0 libxcursor1)
  if [[ $(uname) != Linux ]]; then
    return
  elif command -v dpkg >/dev/null; then
    dpkg -s "${packages[@]}" >/dev/null 2>&1 || apt_install "${packages[@]}"
  elif ! command -v xvfb-run >/dev/null || ! command -v xdotool >/dev/null; then
    apt_install "${packages[@]}"
  fi
}

# The package itself runs on Node 20.19, but the Colyseus that it is tested against needs 22.
has_node() {
  node -e 'process.exit(parseInt(process.versions.node) >= 22 ? 0 : 1)' 2>/dev/null && command -v npm >/dev/null
}

# It may change $PATH.
need_node() {
  has_node && return
  mkdir -p "$tools"
  PATH=$(realpath "$tools")/node/bin:$PATH
  has_node && return
  command -v micromamba >/dev/null || missing "Node.js 22 or later, with npm" "the installer at https://nodejs.org"
  micromamba create -q -y -p "$(realpath "$tools")/node" -c conda-forge nodejs=22
}

need_web_tools() {
  if ! cmp -s web/package-lock.json web/node_modules/.installed; then
    npm ci --prefix web --no-audit --no-fund --loglevel error
    cp web/package-lock.json web/node_modules/.installed
  fi
  node web/scripts/wasm-cargo.mjs --version
}

need_store() {
  command -v valkey-server >/dev/null || command -v redis-server >/dev/null || apt_install redis-server
}

need_browsers() {
  node web/test/browser/find.mjs chromium >/dev/null || apt_install chromium
  node web/test/browser/find.mjs firefox >/dev/null || apt_install firefox-esr
}
