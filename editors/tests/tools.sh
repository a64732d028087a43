#!/usr/bin/env bash
# Installs what the editor checks need, unless it is there already. Source it from the repository's root.

tools=$PWD/target/editors

# from_debian PACKAGE...
from_debian() {
  dpkg --status "$@" >/dev/null 2>&1 && return
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >/dev/null
}

# from_conda_forge PACKAGE VERSION: also puts its programs on PATH.
from_conda_forge() {
  local prefix=$tools/$1-$2
  [[ -d $prefix/bin ]] || micromamba create -y -q -p "$prefix" -c conda-forge "$1=$2"
  PATH=$prefix/bin:$PATH
}

# The packages of editors/package-lock.json, linked as editors/node_modules.
from_npm() {
  command -v npm >/dev/null || from_conda_forge nodejs 22
  if ! cmp -s editors/package-lock.json "$tools/npm/installed.json"; then
    mkdir -p "$tools/npm"
    cp editors/{.npmrc,package.json,package-lock.json} "$tools/npm"
    (cd "$tools/npm" && npm ci --loglevel error && cp package-lock.json installed.json)
  fi
  [[ -d editors/node_modules && ! -L editors/node_modules ]] || ln -sfn "$tools/npm/node_modules" editors/node_modules
}
