// Every value reaches the page through `textContent`, so a caller's key is never markup.

export const fromTemplate = id => document.getElementById(id).content.firstElementChild.cloneNode(true);

/** Leaves unchanged text alone, so that it stays selected. */
export function setText(element, text) {
    if (element.textContent !== String(text)) {
        element.textContent = text;
    }
}

/** Writes each value into the first element that has its name as `data-text`. */
export function fill(root, values) {
    Object.entries(values).forEach(([name, text]) => setText(root.querySelector(`[data-text=${name}]`), text));
}

export function field(label, name) {
    const element = fromTemplate('field');
    fill(element, { label });
    element.querySelector('input').name = name;
    return element;
}

const NUMBER = new Intl.NumberFormat(undefined, { maximumFractionDigits: 0 });
const SMALL = new Intl.NumberFormat(undefined, { maximumSignificantDigits: 2 });
const TIME = new Intl.DateTimeFormat(undefined, {
    year: 'numeric', month: 'short', day: 'numeric', hour: '2-digit', minute: '2-digit', second: '2-digit', hourCycle: 'h23', timeZoneName: 'short',
});

export const number = value => (value < 10 ? SMALL : NUMBER).format(value);
export const time = instant => TIME.format(new Date(instant));
export const timeZone = TIME.resolvedOptions().timeZone;

export const refusedTitle = policy => (policy.mode === 'shadow' ? 'Would be refused' : 'Refused');

export function limitsOf(policy) {
    const plans = Object.entries(policy.plans).map(([name, limit]) => [`Plan ${name}`, limit]);
    return [['Per key', policy['per-key']], ['Global', policy.global], ...plans]
        .filter(([, limit]) => limit)
        .map(([title, limit]) => `${title}: ${limit}`);
}
