import { policyPath, request } from './api.js';
import { callerForms } from './caller.js';
import { chart } from './chart.js';
import { fill, fromTemplate, list, number, onSubmit, values, withWarnings } from './dom.js';

const SHOWN_CALLERS = 8;

/** One policy's part of the page. */
export function policyCard(name, refresh) {
    const element = fromTemplate('policy');
    const draw = chart(element.querySelector('figure'));
    const select = callerForms(element, name, refresh);
    const showTop = list(element.querySelector('.top tbody'), busy => busy.id, busy => busyCaller(busy, select));
    const form = element.querySelector('form[name=policy]');
    element.dataset.policy = name;

    onSubmit(form, async () => {
        const answer = await request('PATCH', policyPath(name), values(form, 'per-key', 'global', 'mode', 'for'));
        form.reset();
        refresh();
        return withWarnings('The policy is changed.', answer);
    });

    function update(policy) {
        const shown = property => (policy[property] ?? 'none') + (policy.change?.[property] ? ' (changed)' : '');
        fill(element, { name, 'per-key': shown('per-key'), global: shown('global'), mode: shown('mode') });
        draw(policy, policy.countedOn);
        showTop(policy.top.slice(0, SHOWN_CALLERS));
    }

    return { element, update };
}

function busyCaller({ id, caller }, select) {
    const element = fromTemplate('busy-caller');
    const button = element.querySelector('button');
    button.setAttribute('aria-label', `Select ${caller}`);
    button.addEventListener('click', () => select(id));
    return { element, update: busy => fill(element, { caller, calls: number(busy.calls), refused: number(busy.refused) }) };
}
