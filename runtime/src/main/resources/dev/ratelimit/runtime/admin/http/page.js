import { say } from './actions.js';
import { request } from './api.js';
import { callerView } from './caller.js';
import { changeList } from './changes.js';
import { fill, fromTemplate, number, setText, time } from './dom.js';
import { overview } from './overview.js';
import { policyView } from './policy.js';
import { guardClicks, rows } from './rows.js';

const REFRESH_MILLIS = 2000;
const STALE_MILLIS = 6000;
const VIEW_BEFORE_LOGIN = 'rate-limit-view';

const byId = id => document.getElementById(id);
const showNodes = rows(byId('nodes'), node => `${node.name} ${node.state}`, () => {
    const element = fromTemplate('node');
    return {
        element,
        update({ name, state, since }) {
            fill(element, { name, state: since ? `${state} since ${time(since)}` : state });
            element.dataset.well = state === 'up';
        },
    };
});

/** An element, and how to bring it up to date with a status. It is made when the first status after a change of address comes. */
let view;
let lastStatus;
let lastSuccess = Date.now();
let problem;
let latest = 0;

function viewOf(hash, status) {
    const [, name, id] = hash.match(/^#\/policies\/([\w-]+)(?:\/callers\/([0-9a-f]{32}))?$/) ?? [];
    const policy = status.policies.find(each => each.name === name);
    if (policy) {
        return id ? callerView(policy, id) : policyView(policy);
    }
    if (hash === '#/changes') {
        return changeList();
    }
    return hash.length <= 2 ? overview() : { element: fromTemplate('missing'), update() {} };
}

async function show(status) {
    lastStatus = status;
    setText(byId('store'), `Store: ${status.store.kind}, ${status.store.state}`);
    byId('store').dataset.well = status.store.state === 'available';
    setText(byId('change-count'), number(status.changes.length));
    showNodes(status.nodes);
    if (!view) {
        view = viewOf(location.hash, status);
        document.querySelector('main').replaceChildren(view.element);
        view.element.querySelector('h2').focus();
    }
    await view.update(status);
}

function showAge() {
    const age = Date.now() - lastSuccess;
    const isStale = Boolean(problem) || age > STALE_MILLIS;
    const seconds = Math.round(age / 1000);
    document.body.classList.toggle('stale', isStale);
    byId('stale').hidden = !isStale;
    byId('log-in').hidden = !problem?.needsLogin;
    setText(byId('age'), isStale && lastStatus ? `These figures are ${seconds < 120 ? `${seconds} s` : `${Math.round(seconds / 60)} min`} old.` : '');
    setText(byId('cause'), problem?.message ?? '');
}

/** Shows the state now, and again after a pause. A refresh that a later one has overtaken does neither. */
async function refresh() {
    const turn = ++latest;
    const failure = await request('GET', 'status').then(status => (turn === latest ? show(status) : undefined)).catch(caught => caught);
    if (turn === latest) {
        problem = failure;
        lastSuccess = problem ? lastSuccess : Date.now();
        showAge();
        // Asking again without a valid login could lock the operator out.
        if (!problem?.needsLogin) {
            setTimeout(() => turn === latest && refresh(), REFRESH_MILLIS);
        }
    }
}

addEventListener('hashchange', () => {
    say('');
    view?.close?.();
    view = undefined;
    // The old view must go at once, or its buttons would act under the new address. The refresh reports any failure.
    if (lastStatus) {
        show(lastStatus).catch(() => {});
    }
    refresh();
});

// A login form returns to the page, but not to the part of its address after the #.
byId('log-in').addEventListener('click', () => {
    sessionStorage.setItem(VIEW_BEFORE_LOGIN, location.hash);
    location.reload();
});
if (!location.hash && sessionStorage.getItem(VIEW_BEFORE_LOGIN)) {
    location.hash = sessionStorage.getItem(VIEW_BEFORE_LOGIN);
}
sessionStorage.removeItem(VIEW_BEFORE_LOGIN);

document.addEventListener('changed', refresh);
setInterval(showAge, 1000);
guardClicks();
refresh();
