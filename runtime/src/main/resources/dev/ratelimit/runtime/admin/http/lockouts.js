import { attempt, onSubmit, report } from './actions.js';
import { callerLink, policyPath, request } from './api.js';
import { field, fill, fromTemplate, setText, time } from './dom.js';
import { rows } from './rows.js';

const SEARCH_SECONDS = 60;
const MOST_LISTED = 1000;

/** A search reads the whole store, so it runs when the view opens and when it is asked for, not with every refresh. */
export function lockoutList({ name, key }) {
    const element = fromTemplate('lockout-list');
    const form = element.querySelector('form');
    const end = element.querySelector('[name=end]');
    const show = rows(element.querySelector('tbody'), lockout => lockout.id, ({ id }) => {
        const row = fromTemplate('lockout');
        row.querySelector('a').href = callerLink(name, id);
        return { element: row, update: ({ caller, until }) => fill(row, { caller, until: time(until) }) };
    });
    const send = (method, first) =>
        request(method, `${policyPath(name)}/lockouts?${new URLSearchParams(first ? { key: first } : {})}`, undefined, SEARCH_SECONDS);
    let searched;

    async function search(first) {
        const found = await send('GET', first);
        searched = first;
        show(found);
        fill(element, { found: `${found.length < MOST_LISTED ? found.length : `The latest ${MOST_LISTED}`} found at ${time(Date.now())}.` });
        setText(end, first ? `End all lockouts of ${first}` : `End every lockout of policy ${name}`);
        end.hidden = found.length === 0;
    }

    form.querySelector('button').before(field(`${key[0]} (empty: all)`, 'key'));
    onSubmit(form, fields => search(fields.key));
    end.addEventListener('click', () => attempt(end, async () => {
        const { ended } = await send('DELETE', searched);
        form.elements.key.focus();
        report(`Lockouts ended: ${ended}.`, {});
        await search(searched);
    }));
    attempt(form, search);
    return element;
}
