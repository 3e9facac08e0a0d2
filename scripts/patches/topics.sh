# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The order of the mails of scripts/series. Each must build with only those before it.
#   fixes kernel|tools               a mail for each fix to that part of Linux
#   files NUMBER SUBJECT TEXT PATH... a mail that adds our files, before the hook with that number;
#                                    a file belongs to the first mail that names it
#   cover NUMBER SUBJECT TEXT        ends a topic before the hook with that number, and gives its cover letter

fixes kernel
cover 0000 'alpha, perf/core: Fix the attribution of time and of counts' \
	'These fixes stand alone. Each message says how to see the fault, and its state upstream.'

fixes tools
cover 0000 'perf tools: Fix crashes, and failures without a message' \
	'These fixes stand alone. Each message says how to see the fault, and its state upstream.'

files 0001 'perf tools: Add libperfx, with the code that its libraries share' \
	'Decoding, state and report text can then be written in C++ and tested without perf.' \
	tools/lib/perfx/{Makefile,sources.mk,base} tools/perf/{Makefile.perfx,util/compat}
files 0003 'perf tools: Add the version and the prefix of perf-extras' \
	'The prefix is the folder of the program if its helpers lie beside it.' \
	'tools/perf/util/perf-extras.*'
files 0003 'perf session: Add helpers that release the pages of a file' \
	'A command that reads a large recording once then needs no memory for it.' \
	'tools/perf/util/session-pages.*'
cover 0090 'perf tools: Link a C++ library of decoders and reports' \
	'The topics that follow keep their logic in this library, behind small C headers.'

files 0090 'perf/uapi: Define the raw record of an Alpha ProfileMe sample' \
	'The header is not under arch/, since recordings are read on other machines too.' \
	include/uapi/linux/alpha_profileme.h arch/alpha/include/uapi/asm/perf_event.h
files 0090 'alpha: Add an unwinder that reads the code' \
	'Alpha code has no frame pointer. Follow a function to its return, or else read its prologue, and check each step.' \
	arch/alpha/perf/unwind
files 0090 'alpha: Give perf samples registers and call chains' \
	'These work with any event, and so on processors without usable counters too.' \
	arch/alpha/include/asm/perf_{entry,sample}.h arch/alpha/include/uapi/asm/perf_regs.h \
	arch/alpha/perf/{callchain.c,regs.c,site.c,site.h,entry-macros.S}
files 0100 'alpha: Add a performance counter driver with ProfileMe' \
	'It offers what the older driver does, and precise samples with a weight, a data source, a data address and filters. It has run on a model of the EV67 counters only.' \
	arch/alpha/perf Documentation/ABI
files 0101 'selftests/alpha: Test the counters, registers and call chains' \
	'The tests open their own events. compare.sh prints their figures beside published ones.' \
	tools/testing/selftests/alpha
cover 0101 'alpha: Add ProfileMe sampling, call chains and registers' \
	'The EV67 and later can follow single instructions through the pipeline. This makes precise samples of that, and gives every Alpha call chains without frame pointers. It has run on a model of the counters in QEMU, and on no real Alpha.'

files 0110 'perf tools: Add a library for Alpha ProfileMe samples' \
	'It decodes the raw record, disassembles, explains refusals, and estimates what each instruction costs.' \
	tools/lib/perfx/profileme tools/perf/util/profileme tools/perf/Documentation/by-time.txt
files 0210 'perf alpha: Describe the events, registers and instructions' \
	'This is what perf record, perf mem and perf annotate need to know of the architecture.' \
	tools/perf/arch/alpha tools/perf/util/perf-regs-arch
files 0250 'perf profileme: Add the command and its manual' \
	'It reports executions, time, mispredicts and DTB misses by function or by instruction.' \
	'tools/perf/*profileme*'
cover 0300 'perf tools: Support Alpha and its ProfileMe samples' \
	'perf record, report, mem and annotate learn the Alpha, and perf profileme says what each instruction costs.'

files 0300 'perf tools: Add a library that reads the logs of NVMe drives' \
	'It sends one command for each log and interval, and never lets a drive hold up other events.' \
	tools/lib/perfx/nvme tools/build/feature/test-libnvme.c
files 0310 'perf nvme: Add the glue, the command, the test suite and the manual' \
	'Each controller becomes a PMU whose events are fields of its logs. perf nvme shows all drives in a table, or exports them.' \
	'tools/perf/*nvme*' tools/perf/util/pmu-ops
cover 0400 'perf stat: Count the logs of NVMe drives' \
	'Each controller becomes a PMU. The names of the PMUs and of the first events are those of a series by Ian Rogers.'

files 0400 'perf tools: Add helpers that copy a pipe to a file' \
	'A file that comes through a pipe, or a trace in one, can then be read out of order.' \
	'tools/perf/util/data-spool.*'
files 0410 'perf tools: Add a library that draws a timeline' \
	'It writes tasks, stolen time, samples and counters as an SVG picture or as Trace Event JSON.' \
	tools/lib/perfx/timeline
files 0410 "perf tools: Add a decoder for POWER's dispatch trace log" \
	'It also sums up and draws the time that the hypervisor took from each virtual CPU.' \
	tools/lib/perfx/vpa-dtl
files 0410 'perf dtl: Add the glue, the command and the manual' \
	'Entries become samples of the event vpa-dtl, in time order with all others.' \
	'tools/perf/*dtl*' tools/perf/util/task-records.h
files 0413 'perf powerpc: Set up the recording of the dispatch trace' \
	'The setup needs no POWER, so it lives in util/, where it is tested on every machine.' \
	tools/perf/arch/powerpc
files 0420 'perf tools: Add functions that print without a format string' \
	'perf script spends most of its time in fprintf().' \
	tools/perf/util/put.h
files 0430 'perf timeline: Add the glue, the command and the manual' \
	'A picture needs the span of the recording beforehand, so a quick pass finds that first.' \
	'tools/perf/*timeline*'
cover 0510 'perf tools: Sum up and draw the dispatch trace of POWER' \
	'perf dtl shows when and why a hypervisor took time from each virtual CPU. It has run in QEMU, and on no real hypervisor.'

files 0510 'selftests/perf_events: Test inherited sample reads and inherit_stat' \
	'They pin the behaviour of the kernel that exact counts for each thread rely on.' \
	tools/testing/selftests/perf_events
files 0510 'perf tools: Add a library for inherited sample reads' \
	'It subtracts for each life of a thread, and writes a form that older readers get right.' \
	tools/lib/perfx/sample-read 'tools/perf/*sample-read*'
cover 0540 'perf tools: Give each thread its own periods with inherited sample reads' \
	'perf record follows new threads with :S, and writes files that older versions read right.'

cover 0600 'perf tools: Read the recordings of newer versions' \
	'Deferred call chains are joined to their samples before any command sees them.'

cover 9999 'perf version: Name these additions' 'Scripts can then test for each.'
