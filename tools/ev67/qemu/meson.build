# SPDX-License-Identifier: GPL-2.0
# Builds the EV67 model into qemu-system-alpha. QEMU's own meson.build enters this folder.

add_languages('cpp', native: false)

ev67 = static_library('ev67',
  files('../counters/counters.cpp', '../counters/interrupt_log.cpp', '../counters/status.cpp',
        '../counters/wrperfmon.cpp', '../ev67.cpp', '../memory/memory.cpp', '../options.cpp',
        '../pipeline/aborts.cpp', '../pipeline/instruction.cpp', '../pipeline/pipeline.cpp',
        '../pipeline/tb_miss.cpp', '../processor.cpp', '../sample_log.cpp', '../truth.cpp'),
  include_directories: include_directories('../..'),
  # QEMU's hardening would run once for each guest instruction. The unit tests have the checks.
  cpp_args: ['-fno-stack-protector', '-fzero-call-used-regs=skip', '-ftrivial-auto-var-init=uninitialized',
             '-U_GLIBCXX_ASSERTIONS'],
  override_options: ['cpp_std=gnu++20'])

alpha_system_ss.add(files('glue.c'), declare_dependency(link_with: ev67))
