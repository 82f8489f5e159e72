# Prometheus rules for pds-stream workers.
groups:
  - name: pds-stream
    rules:
      - alert: PdsNoWorker
        expr: absent(pds_healthy)
        for: 2m
        labels: {severity: page}
        annotations:
          summary: No worker is reporting. If one stopped over lost data, its log says so.
      - alert: PdsUnhealthy
        expr: pds_healthy == 0
        for: 2m
        labels: {severity: page}
        annotations:
          summary: "{{ $labels.instance }} has stalled. Its /health names the stage or partition."
      - alert: PdsFallingBehind
        expr: pds_lag > 5000 and deriv(pds_lag[10m]) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.topic }} partition {{ $labels.partition }} is falling behind."
      - alert: PdsRejects
        expr: increase(pds_messages_total{type="rejected"}[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: Inputs were rejected. `pds-stream rejects` lists them.
      - alert: PdsRestarting
        expr: increase(pds_restarts_total[15m]) > 5
        labels: {severity: warning}
        annotations:
          summary: "The {{ $labels.stage }} stage keeps restarting ({{ $labels.cause }})."
      - alert: PdsManyTeams
        expr: pds_teams > 100
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} holds over 100 teams. Add workers, or set daemon.teams."
      - alert: PdsSlowSolves
        expr: rate(pds_solve_seconds_sum[15m]) / rate(pds_solve_seconds_count[15m]) > 5
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Solving the rewards delays advice by more than five seconds.
