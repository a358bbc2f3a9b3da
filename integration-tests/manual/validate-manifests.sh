#!/usr/bin/env bash
# Validates the manifests of docs/operations/kubernetes.md with a Kubernetes API server of its own, on loopback.
# It uses three ports, from FIRST_PORT on, and never reads your kubeconfig.
set -euo pipefail

page=$(dirname "$0")/../../docs/operations/kubernetes.md
api_port=${FIRST_PORT:-26443}
etcd_url=http://127.0.0.1:$((api_port + 1))
peer_url=http://127.0.0.1:$((api_port + 2))

fail() {
  echo "$1" >&2
  exit 1
}

for program in etcd kube-apiserver kubectl openssl; do
  command -v $program >/dev/null || fail "$program is not on the PATH"
done

work=$(mktemp -d)
stop() {
  # Their data is thrown away, so they need no orderly shutdown.
  for pid in $(jobs -p); do
    kill -KILL "$pid" || true
  done
  wait
  rm -rf "$work"
} 2>/dev/null
trap stop EXIT

# Repeats a command until it works, for as long as the newest background program runs, and at most 120 times.
await() {
  local program=$1
  shift
  for _ in $(seq 120); do
    kill -0 $! 2>/dev/null || break
    "$@" >/dev/null 2>&1 && return
    sleep 0.5
  done
  fail "$program did not start: $(tail "$work/$program.log")"
}

token=$(openssl rand -hex 16)
echo "$token,validator,validator,system:masters" >"$work/tokens.csv"
openssl genrsa -out "$work/accounts.key" 2048 2>/dev/null

kube() {
  kubectl --kubeconfig=/dev/null --cache-dir="$work/cache" --server="https://127.0.0.1:$api_port" \
    --certificate-authority="$work/apiserver.crt" --token="$token" --request-timeout=20s "$@"
}

validate() {
  kube create --dry-run=server --validate=strict --warnings-as-errors -f -
}

etcd --data-dir="$work/etcd" --listen-client-urls="$etcd_url" --advertise-client-urls="$etcd_url" \
  --listen-peer-urls="$peer_url" --initial-advertise-peer-urls="$peer_url" --initial-cluster="default=$peer_url" \
  >"$work/etcd.log" 2>&1 &
await etcd grep "ready to serve client requests" "$work/etcd.log"

kube-apiserver --etcd-servers="$etcd_url" --bind-address=127.0.0.1 --secure-port="$api_port" \
  --advertise-address=127.0.0.1 --endpoint-reconciler-type=none --service-cluster-ip-range=10.0.0.0/24 \
  --cert-dir="$work" --token-auth-file="$work/tokens.csv" --authorization-mode=RBAC \
  --service-account-issuer=validator --service-account-key-file="$work/accounts.key" \
  --service-account-signing-key-file="$work/accounts.key" >"$work/kube-apiserver.log" 2>&1 &
await kube-apiserver kube get service kubernetes

manifests=$(awk '/^```/ { yaml = $0 == "```yaml"; if (yaml) print "---"; next } yaml' "$page")
kube-apiserver --version
validate <<<"$manifests"

# Shows that the validation can fail, for a field of each manifest.
for field in publishNotReadyAddresses preStop maxUnavailable; do
  if answer=$(validate <<<"${manifests//$field:/${field}x:}" 2>&1); then
    fail "The misspelt field ${field}x was accepted"
  fi
  grep -o "unknown field \"[^\"]*${field}x\"" <<<"$answer" | sed 's/^/Refused as it should be: /' || fail "$answer"
done
