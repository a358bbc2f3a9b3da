import { css, html, nothing } from 'lit';
import { styleMap } from 'lit/directives/style-map.js';
import { RateLimitPage, number, percent, seconds } from './rate-limit-page.js';

const REFRESH_MILLIS = 1000;

/** The running policies, with their counts, and a way to look up or reset a caller. */
class Policies extends RateLimitPage {
    static styles = [RateLimitPage.styles, css`
        .columns { display: grid; grid-template-columns: repeat(auto-fit, minmax(24rem, 1fr)); gap: 0.5rem 2rem; align-items: start; }
        dl { display: grid; grid-template-columns: 7rem 1fr; gap: 0.2rem 1rem; margin: 0; align-items: baseline; }
        dt { overflow-wrap: anywhere; }
        dd { margin: 0; }
        dd code { display: block; }
        form { margin-top: 0.75rem; }
        .bar { display: inline-flex; width: 8rem; height: 0.6rem; border-radius: 0.3rem; overflow: hidden; background: var(--lumo-contrast-20pct); }
        .bar span { background: var(--admitted); }
    `];

    static properties = { overview: { state: true }, callers: { state: true } };

    #timer;

    connectedCallback() {
        super.connectedCallback();
        this.callers = new Map();
        const refresh = async () => (this.overview = (await this.rpc.overview()).result);
        refresh();
        this.#timer = setInterval(refresh, REFRESH_MILLIS);
    }

    disconnectedCallback() {
        clearInterval(this.#timer);
        super.disconnectedCallback();
    }

    render() {
        if (!this.overview) {
            return nothing;
        }
        const { store, nodes, failing, policies } = this.overview;
        return html`
            <p class="faint">Store: ${store}, ${nodes} ${nodes === 1 ? 'node' : 'nodes'}. The counts are this node's, since it started.</p>
            ${failing ? html`<p role="alert">The store is failing, so on-store-failure applies.</p>` : nothing}
            ${policies.length ? policies.map(policy => this.#policy(policy)) : html`
                <p>There is no policy yet. Add one, such as <code>quarkus.rate-limit.policies.default.per-key=10/s</code>.</p>`}`;
    }

    #policy(policy) {
        const entry = (term, lines) => lines.some(Boolean)
            ? html`<dt>${term}</dt><dd>${lines.map(line => html`<code>${line}</code>`)}</dd>` : nothing;
        return html`<section data-policy=${policy.name}>
            <h3>${policy.name} <span class="faint">${policy.mode}</span></h3>
            <div class="columns">
                <dl>
                    ${entry('Each caller', [policy.perKey])}
                    ${entry('Key', [policy.perKey && policy.key.join(', ')])}
                    ${Object.entries(policy.plans).map(([who, limits]) => entry(who, [limits]))}
                    ${entry('Global', [policy.global])}
                    ${entry('Fair use', [policy.fair && 'On'])}
                    ${entry('Reserve', [policy.reservePercent && `${policy.reservePercent}%`])}
                    ${entry('Methods', policy.methods)}
                    ${entry('Paths', policy.paths)}
                </dl>
                <div>${this.#counts(policy)} ${policy.globalLevel ? this.#level('Global bucket', policy.globalLevel) : nothing}</div>
            </div>
            ${policy.perKey && policy.mode !== 'disabled' ? this.#lookUp(policy) : nothing}
        </section>`;
    }

    #counts({ counts, waiting }) {
        const columns = Object.entries({
            'Admitted': counts.ADMITTED,
            'Delayed': counts.DELAYED,
            'Waiting': waiting,
            'Per-key refusals': counts.REFUSED_PER_KEY,
            'Global refusals': counts.REFUSED_GLOBAL,
            'Unavailable': counts.UNAVAILABLE_PER_KEY + counts.UNAVAILABLE_GLOBAL,
        });
        return html`<table class="counts">
            <tr>${columns.map(([title]) => html`<th>${title}</th>`)}</tr>
            <tr>${columns.map(([, count]) => html`<td>${number(count)}</td>`)}</tr>
        </table>`;
    }

    #level(title, { burst, used, available, secondsUntilRefilled }) {
        if (burst === 0 || burst > Number.MAX_SAFE_INTEGER) {
            return html`<p class="level">${title}: ${burst === 0 ? 'blocked' : 'unlimited'}</p>`;
        }
        return html`<p class="level">${title}:
            <span class="bar"><span style=${styleMap({ width: percent(available / burst) })}></span></span>
            ${number(available)} of ${number(burst)} available${used ? `, full in ${seconds(secondsUntilRefilled)}` : ''}</p>`;
    }

    #lookUp(policy) {
        const field = (label, name) => html`<label>${label}<input type="text" name=${name}></label>`;
        const caller = this.callers.get(policy.name);
        return html`<form class="row" @submit=${event => this.#submit(event, policy)}>
                ${policy.key.map(source => field(source === 'user-or-ip' ? 'user' : source, 'key'))}
                ${policy.key.includes('ip') ? nothing : field('or address', 'address')}
                ${Object.keys(policy.plans).some(who => who.startsWith('Plan')) ? field('plan', 'plan') : nothing}
                <button name="lookUp">Look up</button>
                <button name="reset">Reset</button>
            </form>
            ${this.answer(caller?.reply, level => this.#level(caller.title, level))}`;
    }

    async #submit(event, policy) {
        event.preventDefault();
        const data = new FormData(event.target);
        const who = { policy: policy.name, key: data.getAll('key'), address: data.get('address') ?? '', plan: data.get('plan') ?? '' };
        const { result } = await this.rpc[event.submitter.name]({ who });
        const title = [...who.key, who.address].filter(Boolean).join(', ');
        this.callers = new Map(this.callers).set(policy.name, { title, reply: result });
    }
}

customElements.define('qwc-rate-limit-policies', Policies);
