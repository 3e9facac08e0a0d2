# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The mails of scripts/series that add our own files:
#   topic NUMBER SUBJECT TEXT PATH...
# Each goes before the hook patch with that number. A file belongs to the first topic that names it.

topic 0001 'perf tools: Add libperfx, with the code that its libraries share' \
	'Decoding, state and report text can then be written in C++ and tested without perf.' \
	tools/lib/perfx/{Makefile,sources.mk,base} tools/perf/{Makefile.perfx,util/compat/older-perf.h}
topic 0003 'perf tools: Add the version and the prefix of perf-extras' \
	'The prefix is the folder of the program if its helpers lie beside it.' \
	'tools/perf/util/perf-extras.*'

topic 0100 'perf/uapi: Define the raw record of an Alpha ProfileMe sample' \
	'The header is not under arch/, since recordings are read on other machines too.' \
	include/uapi/linux/alpha_profileme.h arch/alpha/include/uapi/asm/perf_event.h
topic 0100 'alpha: Add an unwinder that reads the code' \
	'Alpha code has no frame pointer. Follow a function to its return, or else read its prologue, and check each step.' \
	arch/alpha/perf/unwind
topic 0100 'alpha: Give perf samples registers and call chains' \
	'These work with any event, and so on processors without usable counters too.' \
	arch/alpha/include/asm/perf_{entry,event}.h arch/alpha/include/uapi/asm/perf_regs.h \
	arch/alpha/perf/{callchain.c,regs.c,site.c,site.h,entry-macros.S}
topic 0100 'alpha: Add a performance counter driver with ProfileMe' \
	'It offers what the older driver does, and precise samples with a weight, a data source and filters. It has run on a model of the EV67 counters only.' \
	arch/alpha/perf Documentation/ABI

topic 0110 'perf tools: Add a library for Alpha ProfileMe samples' \
	'It decodes the raw record, disassembles, explains refusals, and estimates what each instruction costs.' \
	tools/lib/perfx/profileme tools/perf/util/profileme
topic 0110 'perf alpha: Describe the events, registers and instructions' \
	'This is what perf record, perf mem and perf annotate need to know of the architecture.' \
	tools/perf/arch/alpha tools/perf/util/{perf-regs-arch,callchain-hits.h}
topic 0250 'perf profileme: Add the command and its manual' \
	'It reports executions, time, mispredicts and DTB misses by function or by instruction.' \
	'tools/perf/*profileme*'
topic 0300 'selftests/alpha: Test the counters, registers and call chains' \
	'The tests open their own events. compare.sh prints their figures beside published ones.' \
	tools/testing/selftests/alpha

topic 0300 'perf tools: Add a library that reads the logs of NVMe drives' \
	'It sends one command for each log and interval, and never lets a drive hold up other events.' \
	tools/lib/perfx/nvme tools/build/feature/test-libnvme.c
topic 0310 'perf nvme: Add the glue, the command, the test suite and the manual' \
	'Each controller becomes a PMU whose events are fields of its logs. perf nvme shows all drives in a table, or exports them.' \
	'tools/perf/*nvme*' tools/perf/util/pmu-ops

topic 0400 'perf tools: Add helpers for the recordings of newer versions, and for pipes' \
	'Larger attributes are read if their extra bytes are zero. A pipe can be copied to a file.' \
	tools/perf/util/compat 'tools/perf/util/data-spool.*'
topic 0410 "perf tools: Add a decoder for POWER's dispatch trace log" \
	'It also sums up and draws the time that the hypervisor took from each virtual CPU.' \
	tools/lib/perfx/vpa-dtl
topic 0410 'perf dtl: Add the glue, the command and the manual' \
	'Entries become samples of the event vpa-dtl, in time order with all others.' \
	'tools/perf/*dtl*' tools/perf/arch/powerpc
topic 0420 'perf tools: Add functions that print without a format string' \
	'perf script spends most of its time in fprintf().' \
	tools/perf/util/put.h

topic 0510 'selftests/perf_events: Test inherited sample reads and inherit_stat' \
	'They pin the behaviour of the kernel that exact counts for each thread rely on.' \
	tools/testing/selftests/perf_events
topic 0510 'perf tools: Add a library for inherited sample reads' \
	'It subtracts for each life of a thread, and writes a form that older readers get right.' \
	tools/lib/perfx/sample-read 'tools/perf/*sample-read*'
