#!/usr/bin/env bash
# Unpacks Debian 12's WordPress, PHP and MariaDB for the tests. Nothing is installed.
set -euo pipefail
target="${XDG_CACHE_HOME:-$HOME/.cache}/agency-tests/wordpress"
[ -d "$target" ] && exit

mkdir -p "$(dirname "$target")"
work=$(mktemp -d "$target.XXXXXX")
trap 'rm -rf "$work"' EXIT
cd "$work"
apt-get download -qq wordpress wordpress-theme-twentytwentythree php-getid3 libjs-underscore \
  php8.2-{common,cli,mysql,opcache,xml} mariadb-{server,server-core,client-core,common} \
  libmariadb3 libaio1 liburing2 libnuma1 libedit2 libargon2-1 libsodium23
for package in *.deb; do dpkg -x "$package" root; done
mv root "$target"
