import { number } from './dom.js';
import uPlot from './uPlot.esm.js';

const HEIGHT = 220;

/** Null where a node's count is missing, which both charts leave as a gap. */
const perSecond = (history, name) => history.map(point => (point[name] === null || point.seconds < 1 ? null : point[name] / point.seconds));

/** Draws into an `svg` that is one unit wide and high. */
export function drawSmallChart(svg, history) {
    const series = { admitted: perSecond(history, 'admitted'), refused: perSecond(history, 'refused') };
    const most = Math.max(...series.admitted, ...series.refused) || 1;
    for (const [name, values] of Object.entries(series)) {
        const steps = values.map((value, index) =>
            (value === null ? '' : `${values[index - 1] == null ? 'M' : 'L'}${index / (values.length - 1)},${1 - value / most}h0`));
        svg.querySelector(`.${name}`).setAttribute('d', steps.join(''));
    }
}

/** The last hour, with a line at each change. */
export function hourChart(container, refusedTitle) {
    const colour = name => () => getComputedStyle(container).getPropertyValue(name);
    const axis = { stroke: colour('--faint'), grid: { stroke: colour('--line'), width: 1 }, ticks: { show: false } };
    const value = (chart, rate) => (rate == null ? '–' : `${number(rate)}/s`);
    let marks = [];
    const drawMarks = ({ ctx, bbox }) => {
        ctx.save();
        ctx.fillStyle = colour('--note')();
        ctx.font = `${12 * devicePixelRatio}px system-ui`;
        ctx.textAlign = 'right';
        ctx.textBaseline = 'top';
        marks.forEach(({ seconds, label }, index) => {
            const x = plot.valToPos(seconds, 'x', true);
            ctx.fillRect(x, bbox.top, devicePixelRatio, bbox.height);
            // Only the latest have room for their names.
            if (index < 4) {
                ctx.fillText(`${label} `, x, bbox.top + index * 14 * devicePixelRatio);
            }
        });
        ctx.restore();
    };
    const plot = new uPlot({
        width: 0,
        height: HEIGHT,
        cursor: { drag: { x: false }, y: false },
        scales: { y: { range: (chart, least, most) => [0, most * 1.1 || 1] } },
        axes: [{ ...axis, space: 70, values: '{HH}:{mm}', size: 30 }, axis],
        series: [
            { value: '{HH}:{mm}:{ss}' },
            { label: 'Admitted', stroke: colour('--good'), width: 2, value },
            { label: refusedTitle, stroke: colour('--bad'), width: 2, dash: [5, 3], value },
        ],
        hooks: { draw: [drawMarks] },
    }, [[], [], []], container);
    const resizing = new ResizeObserver(() => plot.setSize({ width: container.clientWidth, height: HEIGHT }));
    resizing.observe(container);
    return {
        refusedTitle,
        show(history, changes) {
            const times = history.map(point => Date.parse(point.at) / 1000 + point.seconds);
            marks = changes
                .map(({ at, caller, property, to }) => ({ seconds: Math.min(Date.parse(at) / 1000, times.at(-1)), label: `${caller ?? property}: ${to}` }))
                .filter(mark => mark.seconds >= times[0])
                .sort((one, other) => other.seconds - one.seconds);
            plot.setData([times, perSecond(history, 'admitted'), perSecond(history, 'refused')]);
            container.role = 'img';
            container.ariaLabel = `Admitted and refused calls a second. Changes marked: ${marks.length}`;
        },
        close() {
            resizing.disconnect();
            plot.destroy();
        },
    };
}
