import { fill, number } from './dom.js';

const SPAN_SECONDS = 120;
const SERIES = ['admitted', 'refused'];

/** Returns a function that adds a policy's counts to the figure, which shows them as rates. */
export function chart(figure) {
    let samples = [];
    let last;
    return (counts, nodes) => {
        const seconds = performance.now() / 1000;
        if (last && seconds - last.seconds < 1) {
            return;
        }
        // The counts are sums over the nodes that answered, so they jump when those change.
        if (last?.nodes === nodes) {
            const rate = name => Math.max(0, counts[name] - last.counts[name]) / (seconds - last.seconds);
            samples.push({ seconds, admitted: rate('admitted'), refused: rate('refused') });
        }
        last = { seconds, counts, nodes };
        samples = samples.filter(sample => seconds - sample.seconds <= SPAN_SECONDS);
        const most = Math.max(1, ...samples.flatMap(sample => SERIES.map(name => sample[name])));
        for (const name of SERIES) {
            const points = samples.map(sample => `${1 - (seconds - sample.seconds) / SPAN_SECONDS},${1 - sample[name] / most}`);
            figure.querySelector(`polyline.${name}`).setAttribute('points', points.join(' '));
            fill(figure, { [name]: `${number(samples.at(-1)?.[name] ?? 0)}/s ${name} (${number(counts[name])} in all)` });
        }
        fill(figure, { scale: `Two minutes, up to ${number(most)}/s` });
    };
}
