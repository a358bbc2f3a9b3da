import { policyLink } from './api.js';
import { drawSmallChart } from './chart.js';
import { fill, fromTemplate, limitsOf, number } from './dom.js';
import { rows } from './rows.js';

/** Over the slot that is running and the one before. While a node's count is missing, the busiest callers give a lower bound. */
function ratesOf({ history, top }) {
    const sum = (items, part) => items.reduce((total, item) => total + item[part], 0);
    const known = history.slice(-2).filter(point => point.admitted !== null);
    const seconds = sum(known, 'seconds');
    return seconds > 0
        ? { admitted: sum(known, 'admitted') / seconds, refused: sum(known, 'refused') / seconds, bound: '' }
        : { admitted: (sum(top, 'calls') - sum(top, 'refused')) / 60, refused: sum(top, 'refused') / 60, bound: 'at least ' };
}

function policyRow({ name }) {
    const element = fromTemplate('policy-row');
    element.dataset.policy = name;
    element.querySelector('a').href = policyLink(name);
    return {
        element,
        update({ policy, admitted, refused, bound }) {
            const isShadow = policy.mode === 'shadow';
            fill(element, {
                name,
                state: [policy.mode !== 'enforce' && policy.mode, policy.change && 'changed'].filter(Boolean).join(', '),
                admitted: `${bound}${number(admitted)}/s`,
                refused: `${bound}${number(refused)}/s`,
                shadow: isShadow ? 'Would be refused' : '',
                limits: limitsOf(policy).slice(0, 2).join('\n'),
            });
            element.dataset.well = isShadow || refused === 0;
            drawSmallChart(element.querySelector('svg'), policy.history);
        },
    };
}

export function overview() {
    const element = fromTemplate('overview');
    const show = rows(element.querySelector('tbody'), row => row.name, policyRow);
    return {
        element,
        update: status => show(status.policies
            .map(policy => ({ name: policy.name, policy, ...ratesOf(policy) }))
            .sort((one, other) => other.refused - one.refused || other.admitted - one.admitted || one.name.localeCompare(other.name))),
    };
}
