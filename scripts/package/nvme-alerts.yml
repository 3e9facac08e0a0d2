# SPDX-License-Identifier: GPL-2.0
# Prometheus alerts for "perf nvme export". Name this file under rule_files in prometheus.yml.
# The ranges suit an export and a scrape each minute.
groups:
  - name: perf-nvme
    rules:
      - alert: NvmeDriveNotAnswering
        expr: perf_nvme_up == 0
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.device }} ({{ $labels.serial }}) on {{ $labels.instance }} is hung, failing or removed"

      - alert: NvmeCriticalWarning
        expr: perf_nvme_critical_warning != 0
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.device }} ({{ $labels.serial }}) on {{ $labels.instance }} gives critical warning {{ $value }}"
          description: "Bits: 1 spare low, 2 temperature, 4 reliability, 8 read-only, 16 backup failed, 32 persistent memory"

      - alert: NvmeMediaErrors
        expr: increase(perf_nvme_media_errors_total[1h]) > 0
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.device }} ({{ $labels.serial }}) on {{ $labels.instance }} had unrecovered errors in the last hour"

      - alert: NvmeHot
        expr: perf_nvme_temperature_celsius >= perf_nvme_warning_temperature_celsius
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.device }} ({{ $labels.serial }}) on {{ $labels.instance }} is at {{ $value }} C, its warning temperature or more"

      # OCP drives may refresh their counters only every ten minutes.
      - alert: NvmeThermalThrottling
        expr: >-
          increase(perf_nvme_light_throttling_seconds_total[15m]) > 0
          or increase(perf_nvme_heavy_throttling_seconds_total[15m]) > 0
          or perf_nvme_ocp_throttling_level > 0
          or perf_nvme_intel_throttling_ratio > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.device }} ({{ $labels.serial }}) on {{ $labels.instance }} has slowed down to cool"

      - alert: NvmeEbsLimitExceeded
        expr: rate(perf_nvme_ebs_limit_exceeded_seconds_total[5m]) > 0.1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.device }} ({{ $labels.serial }}) on {{ $labels.instance }} is over its {{ $labels.limit }} limit {{ $value | humanizePercentage }} of the time"

      - alert: NvmeWornOut
        expr: perf_nvme_wear_ratio >= 0.9
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.device }} ({{ $labels.serial }}) on {{ $labels.instance }} has used {{ $value | humanizePercentage }} of its rated life"

      # In these two cases the alerts above cannot fire.
      - alert: NvmeLogsNotReadable
        expr: perf_nvme_logs_readable == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "perf nvme export on {{ $labels.instance }} lacks CAP_SYS_ADMIN, /dev/{{ $labels.device }} or libnvme"

      - alert: NvmeExportStale
        expr: time() - perf_nvme_export_timestamp_seconds > 600
        labels: {severity: warning}
        annotations:
          summary: "perf nvme export on {{ $labels.instance }} last ran {{ $value | humanizeDuration }} ago"
