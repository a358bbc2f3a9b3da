import { attempt, report } from './actions.js';
import { callerLink, policyLink, request } from './api.js';
import { fill, fromTemplate, number, setText, time } from './dom.js';
import { rows } from './rows.js';

const AT_A_TIME = 50;

const whatOf = ({ policy, property, caller }) => `${policy}: ${caller === undefined ? property : `limit of ${caller}`}`;

function changeRow(made, heading) {
    const element = fromTemplate('change');
    const button = element.querySelector('button');
    const described = `${whatOf(made)}, ${made.to}`;
    element.querySelector('a').href = made['caller-id'] ? callerLink(made.policy, made['caller-id']) : policyLink(made.policy);
    button.ariaLabel = `Undo ${described}`;
    button.addEventListener('click', () => attempt(button, async () => {
        const answer = await request('DELETE', `changes/${made.id}`);
        heading.focus({ preventScroll: true });
        report(`Undone: ${described}.`, answer);
    }));
    fill(element, {
        what: whatOf(made),
        change: `${made.from} → ${made.to}`,
        by: made.by,
        at: time(made.at),
        until: made.until ? time(made.until) : 'Until undone',
    });
    return { element, update: ({ covered }) => fill(element, { covered: covered ? 'Another change lies on top of it' : '' }) };
}

/** The newest first. */
export function changeList() {
    const element = fromTemplate('change-list');
    const filter = element.querySelector('input');
    const more = element.querySelector('[name=more]');
    const showRows = rows(element.querySelector('tbody'), change => change.id, change => changeRow(change, element.querySelector('h2')));
    let all = [];
    let most = AT_A_TIME;

    function show(changes) {
        // The server works a change's time out anew for each answer. The first one stays, so that no row moves for that.
        const times = new Map(all.map(change => [change.id, change.at]));
        all = changes.map(change => ({ ...change, at: times.get(change.id) ?? change.at }));
        const words = filter.value.toLowerCase().split(/\s+/);
        const matching = all
            .filter(change => words.every(word => `${whatOf(change)} ${change.to} ${change.by}`.toLowerCase().includes(word)))
            .sort((one, other) => Date.parse(other.at) - Date.parse(one.at));
        showRows(matching.slice(0, most));
        filter.parentElement.hidden = all.length < 5 && !filter.value;
        fill(element, { none: all.length ? 'None matches.' : 'None. The configured values apply.' });
        more.hidden = matching.length <= most;
        setText(more, `Show more (${number(most)} of ${number(matching.length)} shown)`);
    }

    filter.addEventListener('input', () => show(all));
    more.addEventListener('click', () => {
        most += AT_A_TIME;
        show(all);
    });
    return { element, show, update: status => show(status.changes) };
}
