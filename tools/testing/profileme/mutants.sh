# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The ways in which scripts/mutants breaks the driver:
#   mutant NAME FILE OLD NEW \
#           READING PROGRAM CASE
# make test runs each of these cases under that reading of the hardware.

counters=arch/alpha/perf/counters.c event=arch/alpha/perf/event.c interrupt=arch/alpha/perf/interrupt.c
period=arch/alpha/perf/period.c pmu=arch/alpha/perf/pmu.c profileme=arch/alpha/perf/profileme.c
address=arch/alpha/perf/address.c
regs=arch/alpha/perf/regs.c site=arch/alpha/perf/site.c header=include/uapi/linux/alpha_profileme.h

mutant single-write $counters $'alpha_counters_park();\n\talpha_counters_write(values);' 'alpha_counters_write(values);' \
	usual races a_dropped_sample_rearms_the_counters
mutant single-write-when-stopped $counters $'alpha_counters_write(values);\n\talpha_counters_write(values);' 'alpha_counters_write(values);' \
	usual firmware either_rearm_gives_a_sample_for_each_period
mutant no-parking $counters 'cpu->needs_parking = true;' ';' \
	usual races disabling_and_closing_leave_the_counters_safe
mutant parked-before-read $counters $'alpha_counters_read(cpu);\n' \
	$'if (!cpu->paused) alpha_counters_park();\n\talpha_counters_read(cpu);\n' \
	usual counting a_stop_keeps_the_count_so_far
mutant disabled-before-read $counters $'alpha_counters_read(cpu);\n' \
	$'if (!alpha_in_profileme_mode(cpu)) wrperfmon(PERFMON_CMD_DISABLE, BOTH_COUNTERS);\n\talpha_counters_read(cpu);\n' \
	usual firmware a_rare_event_gains_nothing_from_being_stopped
mutant open-window-read $counters 'unlikely(!alpha_window_had_closed(before, sample))' false \
	slow firmware a_window_is_read_only_once_it_has_closed
mutant open-window-not-awaited $counters $'wrperfmon(PERFMON_CMD_ENABLE, BOTH_COUNTERS);\n' $'\n' \
	slow firmware a_window_is_read_only_once_it_has_closed
mutant read-counted-again $counters 'local64_set(&event->hw.prev_count, now);' ';' \
	usual counting reading_counts_nothing_twice
mutant rollback-takes-both $pmu 'if (cpu->assigned.events[i] == event)' 'if (cpu->assigned.events[i])' \
	usual counting a_group_that_is_rolled_back_disturbs_no_other_event
mutant old-interrupt-trusted $counters '!alpha_profileme_picked(event, before)' false \
	held races an_interrupt_pending_across_a_stop_gives_no_old_sample
mutant charged-to-next-task $event 'event->attach_state |= PERF_ATTACH_SCHED_CB;' ';' \
	exit races a_late_interrupt_charges_no_sample_to_the_next_task
mutant storm-not-throttled $interrupt 'cpu->enabled && event &&' '0 && event &&' \
	usual races a_chain_of_stale_interrupts_ends
mutant storm-not-stopped $interrupt $'perf_event_account_interrupt(event))\n\t\talpha_stop_sampling(event);' \
	$'perf_event_account_interrupt(event))\n\t\treturn;' \
	exit races an_event_that_a_stale_interrupt_throttles_is_stopped
harmless_on 7.3 storm-not-stopped 'perf_event_throttle() stops the event itself'
mutant refresh-as-throttle $interrupt '!event->pending_disable' true \
	usual periods the_end_of_a_refresh_does_not_lengthen_the_period
mutant full-range $counters '(COUNTER_RANGE / 2 - 1)' '(COUNTER_RANGE - 1)' \
	usual counting periods_around_the_counters_range_are_kept
mutant short-last-part $counters 'left -= MAX_DISTANCE / 2;' 'left = MAX_DISTANCE;' \
	usual periods a_long_period_does_not_end_in_the_handler
mutant wrap-counted-again $counters 'before) & ALPHA_PCTR_MASK' 'before) & (2 * COUNTER_RANGE - 1)' \
	usual counting an_overflow_that_a_read_saw_counts_once
mutant kernel-regs-as-users $site $'if (user)\n' $'if (0)\n' \
	usual registers kernel_registers_never_pass_for_the_users
mutant sp-inside-the-frame $regs '(unsigned long)(regs + 1)' '(unsigned long)regs' \
	usual registers the_kernel_stack_pointer_is_the_interrupted_one
mutant half-saved-regs-trusted $regs 'alpha_saved_user_regs()' '(alpha_saved_user_regs() ?: task_pt_regs(current))' \
	usual registers half_saved_user_registers_are_withheld
mutant precise-3 $event 'attr->precise_ip > ALPHA_MAX_PRECISE' false \
	usual interface precise_ip_3_is_refused
mutant i-stat-unmasked $counters ' & ALPHA_I_STAT_RECORDED' '' \
	held profileme the_raw_record_is_aligned_and_all_written
mutant jitter-in-32-bits $period 'alpha_period_randomize(u64 period' 'alpha_period_randomize(u32 period' \
	usual periods jitter_does_not_shorten_a_huge_period
mutant jitter-too-wide $period 'span = period / 8' 'span = period / 4' \
	usual periods randomize_stays_within_a_sixteenth_and_skips_no_sample
mutant stale-trp-trusted $header '!alpha_profileme_killed_early(s) && (s->i_stat' '(s->i_stat' \
	usual filters a_sample_matches_every_filter_that_is_set
mutant weight-in-palmode $profileme $'if (!exact)\n' \
	$'data.weight.full = ALPHA_PCTR_CTL_PCTR1(sample->pctr_ctl); data.sample_flags |= PERF_SAMPLE_WEIGHT_TYPE; if (!exact)\n' \
	usual memory weight_is_pctr1_when_exact_and_0_in_palmode
mutant prefetch-as-load $profileme '= PERF_MEM_OP_PFETCH' '= PERF_MEM_OP_LOAD' \
	usual memory a_prefetch_is_no_load
mutant filters-as-or $profileme 'alpha_filters_match(event->hw.config_base, sample, exact)' \
	'(alpha_filters_match(event->hw.config_base & 1, sample, exact) || alpha_filters_match(event->hw.config_base & 6, sample, exact))' \
	usual filters a_sample_matches_every_filter_that_is_set
mutant drops-not-accounted $profileme 'return perf_event_account_interrupt(event);' 'return 0;' \
	usual periods dropped_samples_are_throttled_too
mutant kernel-ip-let-through $profileme '!attr->exclude_kernel || (user_pmpc && user_ip)' true \
	usual filters an_ordinary_user_samples_user_code_only
mutant pal-pmpc-let-through $profileme '(user_pmpc && user_ip)' user_ip \
	usual filters an_ordinary_user_samples_user_code_only
mutant time-not-reported $interrupt 'perf_sample_event_took(cycles' 'perf_sample_event_took(0 * cycles' \
	usual periods the_handler_reports_its_time
mutant logging-as-documented $counters $'ALL_PROCESSES\t0' 'ALL_PROCESSES 1' \
	usual counting instructions_are_within_1_percent_of_a_known_loop
mutant jump-as-replay $profileme 'alpha_profileme_trapped(sample) && exact' 0 \
	held profileme a_mispredicted_jump_has_retired

mutant displacement-unsigned $address '+ insn_disp(insn)' '+ (u16)insn' \
	usual addresses a_dtb_miss_has_base_plus_displacement
mutant miss-at-any-pc $address 'regs->pc == pc && (user_mode' '(user_mode' \
	exit addresses no_address_comes_from_a_base_that_has_moved_on
mutant fault-not-from-a0 $address '>= 0 ? regs->r16' '>= 0 ? regs->r17' \
	usual addresses a_page_fault_has_its_address
mutant unaligned-at-its-own-pc $address 'trap->pc == pc + 4' 'trap->pc == pc' \
	usual addresses an_unaligned_access_has_its_address
mutant base-writes-ignored $address ' || insn_destination(insn) == base' '' \
	usual addresses no_address_comes_from_a_base_that_has_moved_on
mutant branches-not-followed $address '!add_path(&paths, branch' '0 && !add_path(&paths, branch' \
	usual addresses a_loop_that_moves_the_base_gives_no_address
mutant returns-trusted $address $'flow != FLOW_GOTO)\n\t\t\t\treturn false;' 'flow != FLOW_GOTO) break;' \
	usual addresses a_function_that_may_have_been_called_again_gives_no_address
mutant killed-access-located $address '!alpha_profileme_retired(sample) || ' '' \
	usual addresses a_killed_access_has_no_address
mutant kernel-address-let-through $address 'pc < TASK_SIZE && address >= TASK_SIZE' false \
	usual addresses user_code_never_has_a_kernel_address

mutant bit-mis $header '(1ULL << 40)' '(1ULL << 38)' \
	usual filters a_sample_matches_every_filter_that_is_set
mutant bit-killed $header '(1ULL << 26)' '(1ULL << 27)' \
	usual profileme precise_cycles_shows_only_what_was_executed
mutant bit-val $header $'VAL\t\t\t(1ULL << 1)' 'VAL (1ULL << 0)' \
	usual filters a_sample_matches_every_filter_that_is_set
mutant bits-trap-type $header '(reg) >> 34' '(reg) >> 33' \
	usual memory dtb_misses_land_on_the_load
mutant bits-pctr1 $header $'PCTR1_SHIFT\t\t\t6' 'PCTR1_SHIFT 7' \
	usual memory weight_is_pctr1_when_exact_and_0_in_palmode
