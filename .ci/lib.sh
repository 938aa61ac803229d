# Shared by .ci/run and its steps.

# conda_env NAME PACKAGE...: installs the packages from conda-forge once, and puts them on PATH.
conda_env() {
  local prefix="${XDG_CACHE_HOME:-$HOME/.cache}/kubevet-ci/$1"
  shift
  if [ "$(cat "$prefix/.packages" 2>/dev/null)" != "$*" ]; then
    rm -rf "$prefix"
    micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@"
    echo "$*" > "$prefix/.packages"
  fi
  export PATH="$prefix/bin:$PATH"
}

# apt_install PACKAGE...: installs the Debian packages that are missing.
apt_install() {
  dpkg --status "$@" > /dev/null 2>&1 && return
  local sudo=
  [ "$(id -u)" = 0 ] || sudo=sudo
  $sudo apt-get update --quiet
  $sudo env DEBIAN_FRONTEND=noninteractive apt-get install --yes --quiet --no-install-recommends "$@"
}
