/** Why a request was not carried out, in plain words. `field` names the input at fault, if there is one. */
export class Problem extends Error {
    constructor(message, status, field) {
        super(message);
        this.status = status;
        this.field = field;
    }

    get needsLogin() {
        return this.status === 401 || this.status === 403;
    }
}

/** Paths are relative to this script, so they hold behind any prefix. */
export async function request(method, path, body, seconds = 10) {
    const url = new URL(path, import.meta.url);
    // The page may have been opened with a login in its address, which fetch refuses.
    url.username = url.password = '';
    const doubt = method === 'GET' ? '' : ' It may have carried this out all the same.';
    try {
        const response = await fetch(url, {
            method,
            // With the second header, a session that has ended gets a plain 401.
            headers: { Accept: 'application/json', 'X-Requested-With': 'JavaScript', ...(body && { 'Content-Type': 'application/json' }) },
            body: body && JSON.stringify(body),
            redirect: 'manual',
            signal: AbortSignal.timeout(seconds * 1000),
        });
        if (!response.ok) {
            throw problemOf(response, await response.json().catch(() => ({})), doubt);
        }
        return await response.json();
    } catch (failure) {
        throw failure instanceof Problem ? failure : new Problem(`The application does not answer.${doubt}`);
    }
}

function problemOf({ status, type }, { detail, field }, doubt) {
    // Only a login sends these requests elsewhere. OpenID Connect answers a script with 499.
    if (type === 'opaqueredirect' || status === 401 || status === 499) {
        return new Problem('The session has ended.', 401);
    }
    if (detail) {
        return new Problem(field ? detail.replace(`${field}: `, '') : detail, status, field);
    }
    if (status === 414 || status === 431) {
        return new Problem('This is too long to be sent.', status, 'key');
    }
    const known = { 403: 'This user may not do that.', 429: 'A rate limit refuses this page. It will try again.' };
    return new Problem(known[status] ?? `The application, or a proxy before it, has failed (HTTP ${status}).${doubt}`, status);
}

export const policyPath = name => `policies/${encodeURIComponent(name)}`;

/** The addresses of the views. A caller's has an id and never a key, which may be a secret. */
export const policyLink = name => `#/${policyPath(name)}`;
export const callerLink = (policy, id) => `${policyLink(policy)}/callers/${id}`;
