/** The server's answer to a request that it did not carry out. `field` names the input at fault, if there is one. */
export class Problem extends Error {
    constructor(status, { detail, field }) {
        super(detail ?? `The server answered ${status}.`);
        this.status = status;
        this.field = field;
    }
}

/** Paths are relative to this script, so they hold behind any prefix. */
export async function request(method, path, body) {
    const url = new URL(path, import.meta.url);
    // The page may have been opened with a login in its address, which fetch refuses.
    url.username = url.password = '';
    const response = await fetch(url, {
        method,
        headers: { Accept: 'application/json', ...(body && { 'Content-Type': 'application/json' }) },
        body: body && JSON.stringify(body),
        signal: AbortSignal.timeout(15_000),
    });
    if (!response.ok) {
        throw new Problem(response.status, await response.json().catch(() => ({})));
    }
    return response.json();
}

export const policyPath = name => `policies/${encodeURIComponent(name)}`;
