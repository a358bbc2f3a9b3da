import { say } from './actions.js';

/** A person cannot notice a move and hold back a click in less. */
const REACTION_MILLIS = 700;

/**
 * Returns a function that makes the container show these items in order. An item keeps its element, and with it the focus.
 * `create` gives an item's element and the function that updates it.
 */
export function rows(container, keyOf, create) {
    let known = new Map();
    return items => {
        const focused = document.activeElement;
        const next = new Map(items.map(item => [keyOf(item), known.get(keyOf(item)) ?? create(item)]));
        known.forEach((row, key) => next.has(key) || row.element.remove());
        items.forEach((item, index) => {
            const { element, update } = next.get(keyOf(item));
            update(item);
            if (container.children[index] !== element) {
                container.insertBefore(element, container.children[index] ?? null);
            }
        });
        known = next;
        if (container.contains(focused)) {
            focused.focus({ preventScroll: true });
        }
    };
}

/** Lists keep their true order, so a row can slide under the pointer. This drops a click that may have been meant for another. */
export function guardClicks() {
    const places = new WeakMap();
    new MutationObserver(() => document.querySelectorAll('.list tbody').forEach(body => {
        const isFirstFill = !places.has(body);
        if (body.rows.length > 0) {
            places.set(body, {});
        }
        for (const row of body.rows) {
            const top = Math.round(row.getBoundingClientRect().top + scrollY);
            if (places.get(row)?.top !== top) {
                places.set(row, { top, movedAt: isFirstFill ? -Infinity : performance.now() });
            }
        }
    })).observe(document.body, { childList: true, subtree: true });

    document.addEventListener('click', event => {
        // `detail` is 0 for a key, and 2 for the second click of a double click.
        const target = event.detail > 0 && event.target.closest('a, button');
        const hasMoved = target && performance.now() - places.get(target.closest('tr'))?.movedAt < REACTION_MILLIS;
        if (target && (hasMoved || event.detail > 1)) {
            event.preventDefault();
            event.stopPropagation();
            if (event.detail === 1) {
                say('That row had just moved, so the click was not counted.');
            }
        }
    }, { capture: true });
}
