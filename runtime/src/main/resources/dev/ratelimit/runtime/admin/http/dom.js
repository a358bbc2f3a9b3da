// Everything that the server says goes into the page through textContent, so a caller's key stays text.

export const number = value => value.toLocaleString('en', { maximumFractionDigits: value < 10 ? 1 : 0 });

export const until = change => change.until ? new Date(change.until).toLocaleString() : 'undone';

export const fromTemplate = id => document.getElementById(id).content.firstElementChild.cloneNode(true);

/** Sets the text of each element whose `data-text` is named. */
export function fill(root, texts) {
    for (const [name, text] of Object.entries(texts)) {
        setText(root.querySelector(`[data-text="${name}"]`), text);
    }
}

/** Leaves an equal text alone, so that a selection survives and a screen reader does not repeat it. */
export function setText(element, text) {
    if (element.textContent !== text) {
        element.textContent = text;
    }
}

/**
 * Returns a function that shows a list of items in the parent. `create` makes `{ element, update }` for a new key.
 * Rows keep their order while the pointer or the focus is in the list, so that nobody acts on the wrong one.
 */
export function list(parent, keyOf, create) {
    const rows = new Map();
    return items => {
        const keys = new Set(items.map(keyOf));
        for (const [key, row] of rows) {
            if (!keys.has(key)) {
                row.element.remove();
                rows.delete(key);
            }
        }
        const inUse = parent.matches(':hover, :focus-within');
        items.forEach((item, index) => {
            const row = rows.get(keyOf(item)) ?? create(item);
            rows.set(keyOf(item), row);
            row.update(item);
            if (!row.element.isConnected || (!inUse && parent.children[index] !== row.element)) {
                parent.insertBefore(row.element, inUse ? null : parent.children[index] ?? null);
            }
        });
    };
}

/** The values of those fields that are not empty. */
export const values = (form, ...names) => Object.fromEntries(
    names.map(name => [name, form.elements[name].value.trim()]).filter(([, value]) => value));

/** Runs an action, and shows in `area` what it returns or why it failed: beside the field at fault, if that is there. */
export async function attempt(area, action) {
    const outcome = area.querySelector('.outcome');
    area.querySelectorAll('label .error').forEach(error => error.remove());
    area.querySelectorAll('[aria-invalid]').forEach(field => field.removeAttribute('aria-invalid'));
    outcome.textContent = '';
    outcome.classList.remove('error');
    try {
        outcome.textContent = await action() ?? '';
    } catch (problem) {
        const field = problem.field && area.elements?.namedItem(problem.field);
        const message = field ? field.parentElement.appendChild(document.createElement('span')) : outcome;
        message.classList.add('error');
        message.textContent = problem.message;
        field?.setAttribute('aria-invalid', 'true');
        field?.focus();
    }
}

export function onSubmit(form, action) {
    form.addEventListener('submit', event => {
        event.preventDefault();
        attempt(form, () => action(event.submitter));
    });
}

export const withWarnings = (text, answer) => [text, ...answer.warnings ?? []].join(' ');
