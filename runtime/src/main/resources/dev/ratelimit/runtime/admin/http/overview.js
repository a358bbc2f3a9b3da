import { policyLink } from './api.js';
import { drawSmallChart } from './chart.js';
import { fill, fromTemplate, limitsOf, number } from './dom.js';
import { rows } from './rows.js';

/** Over the slot that is running and the one before. NaN if both are unknown. */
function rate({ history }, name) {
    const known = history.slice(-2).filter(point => point[name] !== null);
    const sum = part => known.reduce((total, point) => total + point[part], 0);
    return sum(name) / sum('seconds');
}

const shown = perSecond => (Number.isFinite(perSecond) ? `${number(perSecond)}/s` : 'unknown');

function policyRow({ name }) {
    const element = fromTemplate('policy-row');
    element.dataset.policy = name;
    element.querySelector('a').href = policyLink(name);
    return {
        element,
        update({ policy, admitted, refused }) {
            const isShadow = policy.mode === 'shadow';
            fill(element, {
                name,
                state: [policy.mode !== 'enforce' && policy.mode, policy.change && 'changed'].filter(Boolean).join(', '),
                admitted: shown(admitted),
                refused: shown(refused),
                shadow: isShadow ? 'Would be refused' : '',
                limits: limitsOf(policy).slice(0, 2).join('\n'),
            });
            element.dataset.well = isShadow || !(refused > 0);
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
            .map(policy => ({ name: policy.name, policy, admitted: rate(policy, 'admitted'), refused: rate(policy, 'refused') }))
            .sort((one, other) => other.refused - one.refused || other.admitted - one.admitted || one.name.localeCompare(other.name))),
    };
}
