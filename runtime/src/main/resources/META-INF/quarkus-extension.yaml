name: Rate Limit
description: Exact per-caller and global rate limits across a cluster
metadata:
  short-name: rate-limit
  keywords:
    - rate-limit
    - rate-limiting
    - throttling
    - quota
    - "429"
    - token-bucket
    - leaky-bucket
    - infinispan
  categories:
    - web
    - security
  status: preview
  config:
    - quarkus.rate-limit.
