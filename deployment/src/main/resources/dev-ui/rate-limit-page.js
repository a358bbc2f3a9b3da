import { LitElement, css, html, nothing } from 'lit';
import { JsonRpc } from 'jsonrpc';

const WHOLE = new Intl.NumberFormat('en-US', { maximumFractionDigits: 0 });
const SMALL = new Intl.NumberFormat('en-US', { maximumSignificantDigits: 3 });

export const number = value => (value >= 100 ? WHOLE : SMALL).format(value);
export const percent = share => `${(share * 100).toFixed(0)}%`;
export const seconds = value => `${value >= 100 ? WHOLE.format(value) : value.toFixed(1)} s`;

/** What the three pages share: their look, and a form whose newest answer is shown. */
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
        input[type='number'] { width: 8rem; }
        input[type='text'] { width: 12rem; }
        option { background: var(--lumo-base-color); }
        button { color: var(--lumo-primary-text-color); cursor: pointer; }
        table { border-collapse: collapse; }
        th, td { padding: 0.15rem 0 0.15rem 1.25rem; text-align: right; font-variant-numeric: tabular-nums; }
        th:first-child { padding-left: 0; text-align: left; }
        code { font-size: var(--lumo-font-size-s); overflow-wrap: anywhere; }
        [role='alert'] { color: var(--lumo-error-text-color); }
    `;

    static properties = { form: { state: true }, reply: { state: true } };

    rpc = new JsonRpc(this);
    #asked = 0;

    /** Changes the form and asks again. An answer that a later question has overtaken is dropped. */
    async change(fields) {
        this.form = { ...this.form, ...fields };
        const turn = ++this.#asked;
        const { result } = await this.ask(this.form);
        if (turn === this.#asked) {
            this.reply = result;
        }
    }

    numberField(label, name) {
        const read = input => (input.value === '' ? null : input.valueAsNumber);
        return html`<label>${label}
            <input type="number" step="any" min="0" name=${name} .value=${this.form[name] ?? ''}
                @change=${e => this.change({ [name]: read(e.target) })}></label>`;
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
