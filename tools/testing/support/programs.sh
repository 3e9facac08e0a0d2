# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# Programs from Debian, each with a workload, to profile on the Alpha.

need alpha-program
REAL_PROGRAMS=(lua sqlite3 lz4 xz)

# stage_program NAME: copies the program and its input to the current folder, and sets WORKLOAD to
# the words of a command that runs it there. The command starts no other process and prints little.
stage_program() {
	local inputs=$ROOT/tools/testing/profileme/data
	build_alpha_program "$1"
	cp "$ALPHA_PROGRAM" .
	case $1 in
	lua) cp "$inputs/work.lua" . && WORKLOAD=(./lua work.lua) ;;
	sqlite3) cp "$inputs/work.sql" . && WORKLOAD=(./sqlite3 -batch -init work.sql :memory: .quit) ;;
	lz4) cp "$ALPHA_PROGRAM.txt" . && WORKLOAD=(./lz4 -qf -12 lz4.txt /dev/null) ;;
	xz) cp "$ALPHA_PROGRAM.txt" . && WORKLOAD=(./xz -kf -6 xz.txt) ;;
	esac
}
