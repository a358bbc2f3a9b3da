import { lasting, onSubmit, report } from './actions.js';
import { callerLink, policyPath, request } from './api.js';
import { lookUpForm } from './caller.js';
import { changeList } from './changes.js';
import { hourChart } from './chart.js';
import { field, fill, fromTemplate, limitsOf, number, refusedTitle, timeZone } from './dom.js';
import { lockoutList } from './lockouts.js';
import { rows } from './rows.js';

function setUpChanging(form, { name, plans }) {
    form.elements.mode.closest('label').before(...Object.keys(plans).map(plan => field(`Plan ${plan}`, `plans.${plan}`)));
    onSubmit(form, async ({ replace, ...fields }) => {
        const policy = await request('PATCH', policyPath(name), { ...fields, replace: Boolean(replace) });
        const now = Object.keys(fields)
            .filter(property => property !== 'for')
            .map(property => `${property} is ${policy[property] ?? policy.plans[property.replace('plans.', '')]}`);
        form.reset();
        report(`Changed ${name} ${lasting(fields)}. Now ${now.join('; ')}.`, policy);
    });
}

const HOUR_MILLIS = 3_600_000;

/** One count stands for both kinds of refusal, so the title says when the hour had both. */
function refusedTitleOfHour(policy) {
    const hadBoth = policy.marks.some(({ property, from, to, at }) =>
        property === 'mode' && [from, to].includes('shadow') && Date.parse(at) > Date.now() - HOUR_MILLIS);
    return refusedTitle(policy) + (hadBoth ? ' (the mode has changed)' : '');
}

export function policyView(opened) {
    const { name } = opened;
    const element = fromTemplate('policy');
    const callers = element.querySelector('#callers');
    const changes = changeList();
    const showCallers = rows(callers.querySelector('tbody'), busy => busy.id, ({ id }) => {
        const row = fromTemplate('busy-caller');
        row.querySelector('a').href = callerLink(name, id);
        return { element: row, update: ({ caller, calls, refused }) => fill(row, { caller, calls: number(calls), refused: number(refused) }) };
    });
    let chart;
    setUpChanging(element.querySelector('form'), opened);
    element.querySelector('#actions').prepend(lookUpForm(opened));
    element.append(...(opened['locks-out'] ? [lockoutList(opened)] : []), changes.element);
    return {
        element,
        async update(status) {
            const policy = status.policies.find(each => each.name === name) ?? opened;
            const own = status.changes.filter(change => change.policy === name);
            fill(element, {
                name,
                mode: policy.mode,
                limits: limitsOf(policy).join('\n'),
                key: policy.key.join(', '),
                guards: policy.guards.join('\n') || 'Calls from code',
                axis: `Times are in ${timeZone}. An upright line is a change, or its end. A gap means that a count is unknown.`,
            });
            fill(callers, { refused: refusedTitle(policy) });
            showCallers(policy.top);
            changes.show(own);
            const history = await request('GET', `${policyPath(name)}/history`);
            if (element.isConnected) {
                const title = refusedTitleOfHour(policy);
                if (chart?.refusedTitle !== title) {
                    chart?.close();
                    chart = hourChart(element.querySelector('#chart'), title);
                }
                chart.show(history, policy.marks);
            }
        },
        close: () => chart?.close(),
    };
}
