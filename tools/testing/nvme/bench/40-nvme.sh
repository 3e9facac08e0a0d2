# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What NVMe events and an export cost. Documentation/measurements.md has the method.
# shellcheck source=scripts/lib/common.sh
. "$(dirname "$0")/../../../../scripts/lib/common.sh"
# shellcheck source=tools/testing/support/show.sh
. "$ROOT/tools/testing/support/show.sh"
# shellcheck source=tools/testing/nvme/drives.sh
. "$ROOT/tools/testing/nvme/drives.sh"

make_scratch
need perf stock-perf programs
build_programs main nvme
cd "$SCRATCH" || exit
heading "NVMe: CPU time"

CPU_TIME=("$PYTHON" -IS "$ROOT/tools/testing/nvme/bench/cpu_time.py")
READINGS=300
EXPORTS=5

# each FILE FORMULA: awk's formula for each round of cpu_time.py.
each() { awk "{ print $2 }" "$1"; }

# In the guest. Prints the Get Log Page commands of one export and the logs that it shows, then the
# CPU times of one export, of EXPORTS more, and of nvme smart-log for an eighth of the drives.
export_in_lab() {
	local before
	before=$(grep -c pci_nvme_get_log trace)
	perf nvme export >/tmp/export
	echo $(($(grep -c pci_nvme_get_log trace) - before)) \
		"$(grep -Ec '^perf_nvme_(wear_ratio|(endurance|fdp|ocp)_media_written_bytes_total)' /tmp/export)"
	# shellcheck disable=SC2016 # for the inner shell
	"$@" 5 perf nvme export -o /tmp/export ::: perf nvme export -o /tmp/export -I 500 -n $((1 + EXPORTS)) ::: \
		sh -ec 'for drive in 0 1 2 3 4 5 6 7; do nvme smart-log -o json /dev/nvme$drive; done'
}

against_nvme_cli() {
	local commands logs
	"$ROOT/scripts/lab" nvme --cpus 1 --drives 64 --trace trace -- \
		bash -c "EXPORTS=$EXPORTS; $(declare -f export_in_lab); export_in_lab \"\$@\"" bash "${CPU_TIME[@]}" >output
	{ read -r commands logs && cat >rounds; } <output
	figure "an export of 64 drives: commands / logs (in the lab)" "$commands" "$logs" "" at-most 1
	# shellcheck disable=SC2016 # awk's columns
	{
		figure "64 nvme smart-log / an export, with its start (in the lab)" "$(each rounds '8 * $3')" \
			"$(each rounds '$1')" us at-least 30
		figure "64 nvme smart-log / an export of -I (in the lab)" "$(each rounds '8 * $3')" \
			"$(each rounds "(\$2 - \$1) / $EXPORTS")" us at-least 30
	}
}

# The cost of one drive's reading among this many drives, in each round. A short and a long run
# differ by READINGS readings, without the start.
per_drive() {
	local sysfs=$SCRATCH/sys$1
	local stat=(env "SYSFS_PATH=$sysfs" "FAKE_NVME=$(printf '%*s' $(($1 - 1)) '' | tr ' ' ';')"
		"LD_PRELOAD=$PROGRAMS/main/nvme/fake-kernel.so" "$PERF" stat '-x,'
		-e 'smart_temperature,smart_data_units_written' -I 10 --interval-count)
	mkdir "$sysfs"
	ln -s /sys/{bus,devices,fs,kernel} "$sysfs"
	"${CPU_TIME[@]}" 5 "${stat[@]}" 1 ::: "${stat[@]}" $((1 + READINGS)) >rounds
	each rounds "(\$2 - \$1) / $((READINGS * $1))"
}

if nvme_lab_runs_here; then
	against_nvme_cli
else
	echo "No comparison with nvme-cli: the guest needs $NVME_LAB_NEEDS."
fi

"${CPU_TIME[@]}" 500 "$PERF" stat true ::: "$STOCK_PERF" stat true >rounds
figure "perf stat true: ours / unpatched" "$(each rounds \$1)" "$(each rounds \$2)" us at-most 1.02

few=$(per_drive 4)
for drives in 16 64; do
	figure "a drive's reading: among $drives fake drives / among 4" "$(per_drive $drives)" "$few" us at-most 1.25
done
