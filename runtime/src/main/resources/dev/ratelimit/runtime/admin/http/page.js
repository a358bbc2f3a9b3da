import { policyPath, request } from './api.js';
import { attempt, fill, fromTemplate, list, setText, until, withWarnings } from './dom.js';
import { policyCard } from './policy.js';

const REFRESH_MILLIS = 2000;

const changes = document.getElementById('changes');
const store = document.getElementById('store');
const connection = document.getElementById('connection');
const showNodes = list(document.getElementById('nodes'), node => node.name, nodeRow);
const showPolicies = list(document.getElementById('policies'), policy => policy.name, ({ name }) => policyCard(name, refresh));
const showChanges = list(changes.querySelector('tbody'), change => `${change.policy} ${change.id} ${change.property}`, changeRow);
let latest = 0;

function nodeRow() {
    const element = fromTemplate('node');
    return {
        element,
        update: ({ name, state }) => {
            fill(element, { name, state });
            element.dataset.well = state === 'up';
        },
    };
}

function changeRow({ policy, property, id, caller }) {
    const element = fromTemplate('change');
    const what = id ? `${policy}: limit of ${caller}` : `${policy}: ${property}`;
    const path = `${policyPath(policy)}/${id ? `caller/limit?id=${id}` : `change?property=${property}`}`;
    const button = element.querySelector('button');
    button.setAttribute('aria-label', `Undo ${what}`);
    button.addEventListener('click', () => attempt(changes, async () => {
        const answer = await request('DELETE', path);
        changes.querySelector('h2').focus();
        refresh();
        return withWarnings('The change is undone.', answer);
    }));
    return {
        element,
        update: change => fill(element, { what, change: `${change.from} → ${change.to}`, by: change.by, until: until(change) }),
    };
}

function show(status) {
    const countedOn = status.nodes.filter(node => node.state === 'up').map(node => node.name).sort().join();
    setText(store, `Store: ${status.store.kind}, ${status.store.state}`);
    store.dataset.well = status.store.state === 'available';
    showNodes(status.nodes);
    showChanges(status.changes);
    showPolicies(status.policies.map(policy => ({ ...policy, countedOn })));
}

/** Shows the state now, and again after a pause. A refresh that a later one has overtaken does neither. */
async function refresh() {
    const turn = ++latest;
    const answer = await request('GET', 'status').catch(problem => problem);
    if (turn !== latest) {
        return;
    }
    const failed = answer instanceof Error;
    // Asking again without a valid login could lock the operator out.
    const loggedOut = failed && [401, 403].includes(answer.status);
    setText(connection, failed ? `These figures are old. ${answer.message}${loggedOut ? ' Reload the page.' : ''}` : '');
    if (!failed) {
        show(answer);
    }
    if (!loggedOut) {
        setTimeout(() => turn === latest && refresh(), REFRESH_MILLIS);
    }
}

refresh();
