import { lasting, onSubmit, report } from './actions.js';
import { Problem, callerLink, policyLink, policyPath, request } from './api.js';
import { changeList } from './changes.js';
import { field, fill, fromTemplate, number, setText, time } from './dom.js';
import { rows } from './rows.js';

/** How each caller was looked up, by the address of their view, until the tab is closed. The server knows a mere id only while the caller is in one of its lists. */
const queries = sessionStorage;

export function lookUpForm({ name, key }) {
    const form = fromTemplate('look-up');
    const parts = key.join() === 'ip' ? [] : key;
    form.querySelector('button').before(
        ...parts.map(source => field(`Key: ${source}`, 'key')),
        field(parts.length ? 'Or, without a key, the address' : 'Address', 'address'));
    onSubmit(form, async fields => {
        if (Boolean(fields.key) === Boolean(fields.address)) {
            throw new Problem(parts.length ? 'Give either the key or the address.' : 'Give the address.', 400, parts.length ? 'key' : 'address');
        }
        const query = new URLSearchParams([...new FormData(form)].filter(([part]) => part in fields));
        const link = callerLink(name, (await request('GET', `${policyPath(name)}/caller?${query}`)).id);
        queries.setItem(link, query);
        form.reset();
        location.hash = link;
    });
    return form;
}

function limitRow() {
    const element = fromTemplate('limit');
    return {
        element,
        update: limit => fill(element, {
            limit: limit.limit,
            used: `${number(limit.used)} of ${number(limit.total + (limit.granted ?? 0))}`,
            billing: [[limit.granted, 'granted'], [limit.overage, 'overage'], [limit['previous-used'], 'in the period before']]
                .filter(([count]) => count > 0)
                .map(([count, what]) => `${number(count)} ${what}`)
                .join(', '),
            until: limit['resets-at'] && (limit.used > 0 || limit['period-start']) ? time(limit['resets-at']) : '',
        }),
    };
}

function notesOf(caller) {
    return [
        caller.lockout && `Locked out or paused until ${time(caller.lockout.until)}.`,
        !caller.recorded && 'No usage is recorded for this caller. If you expected some, check the key.',
        caller['may-have-other-plan'] && 'This caller may have another plan. A look-up by key finds one from a bean or an override. One from a role or a claim shows only while the caller is among the busiest.',
        ...caller.notes,
    ].filter(Boolean).join('\n');
}

/** Each caller gets a view of their own, so no form keeps what was typed for another. */
export function callerView(policy, id) {
    const element = fromTemplate('caller-view');
    const known = element.querySelector('.known');
    const form = name => element.querySelector(`form[name=${name}]`);
    const showLimits = rows(known.querySelector('tbody'), limit => limit.limit, limitRow);
    const changes = changeList();
    const send = (method, path, body) =>
        request(method, `${policyPath(policy.name)}/caller${path}?${queries.getItem(callerLink(policy.name, id)) ?? `id=${id}`}`, body);
    let name;

    const action = (formName, run, done) => onSubmit(form(formName), async fields => {
        const answer = await run(fields);
        form(formName).reset();
        report(done(fields, answer), answer);
    });
    action('block',
        fields => send('PUT', '/limit', { ...fields, limit: 'blocked' }),
        (fields, { warnings }) => `${warnings.length ? 'Saved a block of' : 'Blocked'} ${name} ${lasting(fields)}.`);
    action('limit',
        fields => send('PUT', '/limit', { ...fields, replace: Boolean(fields.replace) }),
        (fields, { limit }) => `Saved a limit for ${name} ${lasting(fields)}. Now it is ${limit}.`);
    action('grant', fields => send('POST', '/grant', fields), ({ tokens }) => `Granted ${tokens} more to ${name}.`);
    action('reset-counts', () => send('DELETE', ''), (fields, { limit }) => `Reset ${name}.${limit === 'blocked' ? ' The block remains.' : ''}`);

    const other = document.createElement('section');
    other.append(lookUpForm(policy));
    element.append(changes.element, other);
    element.querySelector('a').href = policyLink(policy.name);
    fill(element, { policy: policy.name });

    function show(caller) {
        name = caller.caller;
        fill(element, { caller: name, notes: notesOf(caller), plan: caller.plan ?? (caller['may-have-other-plan'] ? 'Unknown' : 'None'), limit: caller.limit });
        known.querySelectorAll('button bdi').forEach(label => setText(label, name));
        showLimits(caller.limits);
        form('grant').hidden = !caller.limits.some(limit => limit['period-start']);
        known.hidden = false;
    }

    return {
        element,
        async update(status) {
            changes.show(status.changes.filter(change => change.policy === policy.name && change['caller-id'] === id));
            try {
                show(await send('GET', ''));
            } catch (problem) {
                if (problem.field !== 'id') {
                    throw problem;
                }
                fill(element, { notes: 'This caller is in no list any more. Look them up by key or address.' });
                known.hidden = true;
            }
        },
    };
}
