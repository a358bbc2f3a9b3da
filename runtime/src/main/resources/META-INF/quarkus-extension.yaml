name: Rate Limit
description: Exact per-caller and global rate limits across a cluster
metadata:
  keywords:
    - rate-limit
    - throttling
    - token-bucket
    - leaky-bucket
    - infinispan
  categories:
    - web
  status: preview
  config:
    - quarkus.rate-limit.
