import { setText } from './dom.js';

const MESSAGE_MILLIS = 20_000;

const message = document.getElementById('message');
let clearing;

/** Replaces the last message. It goes by itself, since what it says may stop being true. */
export function say(text, look = '') {
    setText(message, text);
    message.className = look;
    clearTimeout(clearing);
    clearing = text ? setTimeout(() => say(''), MESSAGE_MILLIS) : undefined;
}

/** Tells what was done, and the server's reasons why it may have no effect. */
export function report(done, { warnings = [] }) {
    say([done, ...warnings].join(' '), warnings.length ? 'warning' : '');
    document.dispatchEvent(new Event('changed'));
}

/** Runs one action of a form or button at a time. A problem appears beside its field, or else as the message. */
export async function attempt(source, action) {
    if (source.ariaBusy === 'true') {
        return;
    }
    source.ariaBusy = 'true';
    say('');
    source.querySelector('.error')?.remove();
    source.querySelector('[aria-invalid]')?.removeAttribute('aria-invalid');
    try {
        await action();
    } catch (problem) {
        const inputs = [...source.querySelectorAll('input, select')].filter(input => input.name === problem.field);
        const input = inputs.find(each => each.value) ?? inputs[0];
        if (input) {
            input.after(Object.assign(document.createElement('span'), { className: 'error', role: 'alert', textContent: problem.message }));
            input.ariaInvalid = 'true';
            input.focus();
        } else {
            say(problem.message, 'error');
        }
    } finally {
        source.ariaBusy = 'false';
    }
}

/** The action gets the fields that are filled in. */
export function onSubmit(form, action) {
    form.autocomplete = 'off';
    form.addEventListener('submit', event => {
        event.preventDefault();
        attempt(form, () => action(Object.fromEntries([...new FormData(form)].filter(([, value]) => value.trim()))));
    });
}

export const lasting = fields => (fields.for ? `for ${fields.for}` : 'until undone');
