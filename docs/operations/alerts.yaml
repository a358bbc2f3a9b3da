# Alerting rules for Prometheus. Replace the 3 with your number of nodes.
groups:
  - name: rate-limits
    rules:
      - alert: RateLimitStoreFailing
        expr: max by (job) (ratelimit_store_failing) == 1
        for: 1m
        annotations:
          summary: The store has failed, so on-store-failure decides calls
      - alert: RateLimitNodeMissing
        expr: min by (job) (ratelimit_cluster_nodes) < 3
        for: 5m
        annotations:
          summary: A node does not share its buckets with all the others
      - alert: RateLimitQuotasFull
        expr: sum by (job) (increase(ratelimit_quota_overflows_total[5m])) > 0
        annotations:
          summary: New callers' quotas are not counted. Raise store.max-keys
      - alert: RateLimitEvicting
        expr: sum by (job) (rate(ratelimit_store_evictions_total[5m])) > 0
        for: 15m
        annotations:
          summary: Buckets are dropped before they have refilled
      - alert: RateLimitUnavailable
        expr: sum by (job, policy) (rate(ratelimit_decisions_total{outcome="unavailable"}[5m])) > 0
        for: 5m
        annotations:
          summary: Calls get 503 because the store or a resolver bean fails
      - alert: RateLimitKeysMissing
        expr: sum by (job, policy) (rate(ratelimit_missing_keys_total[5m])) > 1
        for: 15m
        annotations:
          summary: Calls lack their key, and are counted by address
      - alert: RateLimitRefusingMany
        expr: sum by (job, policy) (rate(ratelimit_decisions_total{mode="enforce",outcome="refused"}[5m])) / sum by (job, policy) (rate(ratelimit_decisions_total{mode="enforce"}[5m])) > 0.2
        for: 10m
        annotations:
          summary: Over a fifth of a policy's calls are refused
