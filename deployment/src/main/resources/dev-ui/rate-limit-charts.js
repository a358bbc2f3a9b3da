import { html, nothing, svg } from 'lit';
import { number } from './rate-limit-page.js';

const WIDTH = 760;
const LEFT = 52;
const RIGHT = 16;
const TOP = 8;
const AXIS = 18;
const TICKS = [0, 0.25, 0.5, 0.75, 1];

const x = share => LEFT + share * (WIDTH - LEFT - RIGHT);

/** Axes around a plot. `draw` gets the function from a share of the height to a coordinate. */
function frame(title, height, seconds, topLabel, draw) {
    const y = share => TOP + (1 - share) * (height - TOP - AXIS);
    return html`<svg role="img" aria-label=${title} viewBox="0 0 ${WIDTH} ${height}" font-size="11" fill="var(--faint)">
        ${[0, 1].map(share => svg`
            <line x1=${x(0)} x2=${x(1)} y1=${y(share)} y2=${y(share)} stroke="var(--lumo-contrast-20pct)"/>
            <text x=${LEFT - 6} y=${y(share) + 4} text-anchor="end">${share ? topLabel : 0}</text>`)}
        ${TICKS.map(share => svg`<text x=${x(share)} y=${height - 3} text-anchor="middle">${number(share * seconds)} s</text>`)}
        ${draw(y)}
    </svg>`;
}

export function legend(series) {
    return series.map(({ title, colour, dashed }) => html`<span class="faint">
        <svg width="18" height="8"><line x2="18" y1="4" y2="4" stroke=${colour} stroke-width="4"
            stroke-dasharray=${dashed ? '5 3' : nothing}/></svg> ${title}</span>`);
}

/** One line for each series, through samples whose values run from 0 to 1. */
export function levelChart(samples, series, seconds) {
    return frame('Bucket levels over time', 150, seconds, '100%', y => series.map(({ name, colour, dashed }) => svg`
        <polyline data-series=${name} fill="none" stroke=${colour} stroke-width=${dashed ? 1.5 : 3}
            stroke-dasharray=${dashed ? '5 4' : nothing}
            points=${samples.map(sample => `${x(sample.seconds / seconds)},${y(Math.min(1, sample[name]))}`).join(' ')}/>`));
}

/** One bar for each slot of time, with the series stacked. */
export function callChart(title, slots, series, seconds) {
    const sum = (slot, parts) => parts.reduce((total, { name }) => total + slot[name], 0);
    const most = Math.max(1, ...slots.map(slot => sum(slot, series)));
    const width = (x(1) - x(0)) / slots.length - 1;
    return frame(title, 76, seconds, `${number(most * slots.length / seconds)}/s`, y => slots.map((slot, index) =>
        series.map(({ name, colour }, layer) => slot[name] === 0 ? nothing : svg`
            <rect data-series=${name} fill=${colour} x=${x(index / slots.length)} width=${width}
                y=${y(sum(slot, series.slice(0, layer + 1)) / most)} height=${y(0) - y(slot[name] / most)}>
                <title>${slot[name]} ${name}</title></rect>`)));
}
