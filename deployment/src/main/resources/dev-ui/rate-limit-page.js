import { LitElement, css, html, nothing } from 'lit';
import { JsonRpc } from 'jsonrpc';

const WHOLE = new Intl.NumberFormat('en-US', { maximumFractionDigits: 0 });
const SMALL = new Intl.NumberFormat('en-US', { maximumSignificantDigits: 3 });

export const number = value => (value >= 100 ? WHOLE : SMALL).format(value);
export const percent = share => `${(share * 100).toFixed(0)}%`;
export const seconds = value => `${value >= 100 ? WHOLE.format(value) : value.toFixed(1)} s`;

const MULTIPLES = { '': 1, k: 1e3, K: 1e3, M: 1e6, G: 1e9 };
const TIMES = { '': 1, ms: 0.001, s: 1, m: 60, min: 60, h: 3600, d: 86400 };

/** A number as people type it: `2,000,000`, `2 000`, `1,5`, `1M` or, for a time, `500ms`. Null if it is empty. */
function read(text, units) {
    const [, digits = '', unit] = text.replace(/[\s_]/g, '').match(/^([\d.,]*)(.*)$/);
    if (!digits && !unit) {
        return null;
    }
    if (/^[1-9]\d{0,2}\.\d{3}$/.test(digits) && !unit && units === MULTIPLES) {
        throw new Error(`'${text}' may mean ${digits.replace('.', '')} or a little over ${digits.split('.')[0]}. Write it without the dot, or with more or fewer decimals.`);
    }
    const grouped = /^[1-9]\d{0,2}(,\d{3})+(\.\d+)?$/.test(digits);
    const value = Number(grouped ? digits.replaceAll(',', '') : digits.replace(',', '.')) * units[unit];
    if (!digits || Number.isNaN(value)) {
        throw new Error(`'${text}' is not a ${units === TIMES ? 'time, such as 5, 500ms or 2m' : 'number, such as 1500, 1.5 or 1M'}.`);
    }
    return value;
}

/** What the pages share: their look, and a form whose newest answer is shown. */
export class RateLimitPage extends LitElement {
    static styles = css`
        :host {
            --admitted: #2e9e6b;
            --waiting: #d99a1b;
            --refused: #d64550;
            --faint: var(--lumo-secondary-text-color);
            display: block;
            box-sizing: border-box;
            height: 100%;
            padding: 0 1rem 1rem;
            overflow: auto;
            scrollbar-color: var(--lumo-contrast-30pct) transparent;
        }
        section {
            margin-top: 0.75rem;
            padding: 0.75rem 1rem;
            border: 1px solid var(--lumo-contrast-10pct);
            border-radius: var(--lumo-border-radius-m);
        }
        h3 { margin: 0 0 0.5rem; font-size: var(--lumo-font-size-m); }
        p { margin: 0.5rem 0; }
        .row { display: flex; flex-wrap: wrap; align-items: end; gap: 0.5rem 1rem; }
        .row + .row { margin-top: 0.5rem; }
        .faint, label, th, dt { color: var(--faint); font-size: var(--lumo-font-size-s); font-weight: normal; }
        label { display: flex; flex-direction: column; gap: 2px; }
        label.check { flex-direction: row; align-items: center; height: 2rem; }
        input, select, button {
            box-sizing: border-box;
            height: 2rem;
            padding: 0 0.5rem;
            border: 0;
            border-radius: var(--lumo-border-radius-s);
            background: var(--lumo-contrast-10pct);
            color: var(--lumo-body-text-color);
            font: inherit;
        }
        input[type='text'] { width: 12rem; }
        input[type='text'].number { width: 8rem; }
        label, select, input { max-width: 100%; }
        option { background: var(--lumo-base-color); }
        button { color: var(--lumo-primary-text-color); cursor: pointer; }
        table { border-collapse: collapse; }
        @media (max-width: 600px) { :host { padding: 0 0.25rem; } section { padding: 0.5rem; } }
        th, td { padding: 0.15rem 0 0.15rem 1.25rem; text-align: right; font-variant-numeric: tabular-nums; }
        th:first-child { padding-left: 0; text-align: left; }
        code { font-size: var(--lumo-font-size-s); overflow-wrap: anywhere; }
        [role='alert'] { color: var(--lumo-error-text-color); }
    `;

    static properties = { form: { state: true }, reply: { state: true } };

    rpc = new JsonRpc(this);
    #asked = 0;
    /** By field: the text that was typed, and why it cannot be read. */
    #typed = new Map();

    /** Changes the form and asks again. An answer that a later question has overtaken is dropped. */
    async change(fields) {
        Object.keys(fields).forEach(name => this.#typed.get(name)?.value === fields[name] || this.#typed.delete(name));
        this.form = { ...this.form, ...fields };
        const turn = ++this.#asked;
        const unreadable = [...this.#typed.values()].find(typed => typed.problem);
        const reply = unreadable ?? await this.#answerOrNotice();
        if (turn === this.#asked) {
            this.reply = reply;
        }
    }

    /** After a reload that failed, a call over the Dev UI's connection only logs an exception. A request tells, and reloads again. */
    async #answerOrNotice() {
        const notice = { problem: 'The application does not answer. If its last reload failed, fix the error that the log shows, and change a field again.' };
        const isRunning = await fetch('../../rate-limit/changes').then(response => response.status < 500, () => false);
        return isRunning ? this.ask(this.form).then(answer => answer.result ?? notice, () => notice) : notice;
    }

    numberField(label, name, units = MULTIPLES) {
        const changed = ({ target: { value: text } }) => {
            try {
                const value = read(text, units);
                this.#typed.set(name, { text, value });
                this.change({ [name]: value });
            } catch (unreadable) {
                this.#typed.set(name, { text, problem: `${label}: ${unreadable.message}` });
                this.change({});
            }
        };
        return html`<label>${label}
            <input type="text" class="number" name=${name} .value=${this.#typed.get(name)?.text ?? this.form[name] ?? ''} @change=${changed}></label>`;
    }

    timeField(label, name) {
        return this.numberField(label, name, TIMES);
    }

    checkField(label, name) {
        return html`<label class="check">
            <input type="checkbox" name=${name} .checked=${this.form[name]}
                @change=${e => this.change({ [name]: e.target.checked })}>${label}</label>`;
    }

    answer(reply, show) {
        if (!reply) {
            return nothing;
        }
        return reply.problem ? html`<p role="alert">${reply.problem}</p>` : show(reply.value);
    }
}
