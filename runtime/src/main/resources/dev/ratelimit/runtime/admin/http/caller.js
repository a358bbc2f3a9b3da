import { policyPath, request } from './api.js';
import { attempt, fill, number, onSubmit, until, values, withWarnings } from './dom.js';

/** Wires the forms that look a caller up and act on one. Returns a function that selects a caller by id. */
export function callerForms(card, policy, refresh) {
    const find = card.querySelector('form[name=find]');
    const form = card.querySelector('form[name=caller]');
    const path = `${policyPath(policy)}/caller`;
    let selected;

    function show(caller) {
        const own = caller['own-limit'];
        fill(form, {
            caller: caller.caller,
            usage: `Limit: ${caller.limit}${own ? `, set by ${own.by} until ${until(own)}` : ''}.`
                + (caller.burst ? ` ${number(caller.available)} of ${number(caller.burst)} available.` : '')
                + (caller.lockout ? ` Locked out for ${number(caller.lockout['seconds-left'])} more seconds.` : ''),
        });
        form.elements.remove.hidden = !own;
    }

    async function select(query) {
        form.hidden = true;
        const caller = await request('GET', `${path}?${query}`);
        selected = query;
        await attempt(form, () => show(caller));
        form.hidden = false;
        form.querySelector('h3').focus();
    }

    const setLimit = limit => request('PUT', `${path}/limit?${selected}`, { ...values(form, 'for'), ...limit });
    const actions = {
        set: ['The limit is set.', () => setLimit(values(form, 'limit'))],
        block: ['The caller is blocked.', () => setLimit({ limit: 'blocked' })],
        remove: ['The own limit is removed.', () => request('DELETE', `${path}/limit?${selected}`)],
        'reset-bucket': ['The bucket is full.', () => request('DELETE', `${path}?${selected}`)],
    };

    onSubmit(form, async button => {
        const [done, act] = actions[button.name];
        const caller = await act();
        show(caller);
        if (button.hidden) {
            form.querySelector('h3').focus();
        }
        refresh();
        return withWarnings(done, caller);
    });

    onSubmit(find, () => {
        const { key, address } = values(find, 'key', 'address');
        const query = new URLSearchParams(key?.split('\n').map(part => ['key', part.trim()]));
        if (address) {
            query.append('address', address);
        }
        return select(query);
    });

    return id => attempt(find, () => select(new URLSearchParams({ id })));
}
