# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What a stranger does with a new clone: the README's two commands, then each way of installing.
# If /srv/released holds the packages of an earlier release, the new ones upgrade those.
set -euxo pipefail
checkout=$PWD

make demo
make test

sudo make install
cd "$(mktemp -d)"
perf-extras dtl summary -i "$checkout/tools/testing/vpa-dtl/data/sched.data" | grep 'dispatches on 4 CPUs'
sudo make -C "$checkout" uninstall
[[ -z $(find /usr/local -name 'perf*') && -z $(find "$checkout" ~/.cache ! -user "$UID") ]]

make -C "$checkout" deb
[[ ! -d /srv/released ]] || sudo apt-get install -y --no-install-recommends /srv/released/*.deb
sudo apt-get install -y --no-install-recommends linux-perf "$checkout"/build/*.deb
hash -r
[[ -z $(dpkg --verify perf-extras perf-extras-lab) ]]
[[ $(perf-extras version --build-options) == "$("$checkout/build/perf" version --build-options)" ]]
ls /usr/share/man/man1/perf-{dtl,nvme,profileme,timeline}.1.gz /usr/share/bash-completion/completions/perf-extras
seq 20000 >words
perf-extras-lab alpha -- perf record -e cycles:p sort words -o sorted
perf-extras report --stdio --sort mem | grep LOAD
sudo apt-get purge -y perf-extras perf-extras-lab
[[ -z $(find /usr -name 'perf-extras*') && -z $(dpkg --verify linux-perf) ]]
echo 'All is well on this machine.'
