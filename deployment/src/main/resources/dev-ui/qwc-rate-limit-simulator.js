import { css, html, nothing } from 'lit';
import { live } from 'lit/directives/live.js';
import { RateLimitPage, number, percent, seconds } from './rate-limit-page.js';
import { callChart, legend, levelChart } from './rate-limit-charts.js';

const ACTORS = { A: 'User A', B: 'User B', ATTACKER: 'Attacker' };
const LEVELS = [
    { name: 'shared', title: 'Shared', colour: '#4695eb' },
    { name: 'user', title: 'User A', colour: 'var(--admitted)' },
    { name: 'attacker', title: 'Attacker', colour: 'var(--refused)' },
    { name: 'predicted', title: 'Predicted', colour: 'var(--lumo-body-text-color)', dashed: true },
];
const CALLS = [
    { name: 'admitted', title: 'Admitted at once', colour: 'var(--admitted)' },
    { name: 'waited', title: 'Waiting first', colour: 'var(--waiting)' },
    { name: 'refused', title: 'Refused', colour: 'var(--refused)' },
];

const BUSY_SERVICE = {
    perKey: '400/s burst 2000', global: '1157/s burst 5788', buckets: 'shared', userRate: 289, attackRate: 1736,
    accounts: 'ONE', fair: false, reservePercent: 0, knownAfterSeconds: 60, seconds: 20, burstAt: 1, bursts: [],
};
const EXAMPLES = {
    'A busy service': BUSY_SERVICE,
    'A bucket of ten': { ...BUSY_SERVICE, perKey: '2/s burst 10', global: '2/s burst 10', userRate: 0, attackRate: 0, seconds: 10 },
};

/** Users and an attacker against a limit. The application plays each scenario; this page only draws it. */
class Simulator extends RateLimitPage {
    static styles = [RateLimitPage.styles, css`
        .results { display: grid; grid-template-columns: minmax(0, 1fr) auto; gap: 0 0.75rem; align-items: start; }
        @media (max-width: 1000px) { .results { grid-template-columns: minmax(0, 1fr); } }
        .results aside { max-width: 24rem; overflow-x: auto; }
        svg[role='img'] { display: block; width: 100%; }
        svg + h3 { margin-top: 0.75rem; }
        h3 span { display: inline-block; margin-left: 0.75rem; }
    `];

    static properties = { policies: { state: true } };

    #switched;

    async connectedCallback() {
        super.connectedCallback();
        this.policies = [];
        this.change(BUSY_SERVICE);
        this.policies = (await this.rpc.policies()).result ?? [];
    }

    ask({ buckets, burstAt, ...form }) {
        return this.rpc.simulate({ form: {
            ...form,
            perKey: buckets === 'shared' ? '' : form.perKey,
            global: buckets === 'each' ? '' : form.global,
        } });
    }

    render() {
        return html`<section>${this.#limits()} ${this.#traffic()}</section>
            ${this.answer(this.reply, run => html`<div class="results">
                ${this.#charts(run)}
                <aside>${this.#figures(run)} ${this.#bursts(run.bursts)}</aside>
            </div>`)}`;
    }

    #limits() {
        const { buckets, perKey, global } = this.form;
        const queues = /queue/i.test((buckets === 'shared' ? '' : perKey) + (buckets === 'each' ? '' : global));
        return html`<div class="row">
            <label>Start from<select name="start" @change=${e => this.#start(e.target.value)}>
                ${Object.keys(EXAMPLES).map(name => html`<option>${name}</option>`)}
                ${this.policies.map(({ name }) => html`<option value=${name}>Policy ${name}</option>`)}
            </select></label>
            ${this.#choice('Kind', 'kind', queues ? 'queue' : 'burst', { burst: 'Token bucket', queue: 'Queue' },
                kind => this.#switchTo(kind))}
            ${this.#choice('Buckets', 'buckets', buckets, { shared: 'Shared', each: 'One each', both: 'Both' },
                chosen => this.change({ buckets: chosen }))}
            ${buckets === 'shared' ? nothing : this.#limitField("Each caller's limit", 'perKey')}
            ${buckets === 'each' ? nothing : html`${this.#limitField('Shared limit', 'global')}
                ${this.checkField('Fair use', 'fair')}
                ${this.form.fair ? nothing : this.numberField('Reserve, %', 'reservePercent')}
                ${!this.form.fair && this.form.reservePercent ? this.timeField('Known after, s', 'knownAfterSeconds') : nothing}`}
        </div>`;
    }

    /** Switching back restores what was typed, since not every limit has a twin of the other kind. */
    #switchTo(kind) {
        const { perKey, global } = this.form;
        const isUntouched = this.#switched?.to.perKey === perKey && this.#switched.to.global === global;
        const to = isUntouched ? this.#switched.from : { perKey: asKind(perKey, kind), global: asKind(global, kind) };
        this.#switched = { from: { perKey, global }, to };
        this.change(to);
    }

    #traffic() {
        const { bursts, burstAt } = this.form;
        return html`<div class="row">
            ${this.numberField('A and B each, per s', 'userRate')}
            ${this.numberField('Attack, per s', 'attackRate')}
            ${this.#choice("Attacker's accounts", 'accounts', this.form.accounts, { ONE: 'One', ROTATING: 'Always new', AGED: '200 aged' },
                accounts => this.change({ accounts }))}
            ${this.timeField('Length, s', 'seconds')}
            ${this.timeField('Burst at, s', 'burstAt')}
            <button name="burst" @click=${() => this.change({ bursts: [...bursts, burstAt] })}>A sends a burst of 10</button>
            ${bursts.length ? html`<button name="clear" @click=${() => this.change({ bursts: [] })}>Clear bursts</button>` : nothing}
        </div>`;
    }

    #choice(label, name, value, options, chosen) {
        return html`<label>${label}<select name=${name} @change=${e => chosen(e.target.value)}>
            ${Object.entries(options).map(([key, title]) => html`<option value=${key} .selected=${live(key === value)}>${title}</option>`)}
        </select></label>`;
    }

    #limitField(label, name) {
        return html`<label>${label}<input type="text" name=${name} .value=${this.form[name]}
            @change=${e => this.change({ [name]: e.target.value })}></label>`;
    }

    #start(name) {
        const policy = this.policies.find(each => each.name === name);
        if (!policy) {
            return this.change(EXAMPLES[name]);
        }
        const { perKey, global, fair, reservePercent, knownAfterSeconds, traffic } = policy;
        const buckets = !perKey ? 'shared' : !global ? 'each' : 'both';
        return this.change({ perKey, global, fair, reservePercent, knownAfterSeconds, buckets, ...traffic, bursts: [] });
    }

    #charts(run) {
        const levels = LEVELS.filter(({ name }) => run.levels[0][name] != null);
        return html`<section>
            <h3>Bucket in use ${legend(levels)}</h3>
            ${levelChart(run.levels, levels, run.seconds)}
            <h3>Calls ${legend(CALLS)}</h3>
            ${Object.entries(ACTORS).map(([actor, title]) => html`<div data-actor=${actor}>
                <span class="faint">${title}</span>${callChart(`Calls of ${title}`, run.slots[actor], CALLS, run.seconds)}</div>`)}
        </section>`;
    }

    #figures({ predicted, outcome, note }) {
        const row = (title, show) => html`<tr><th>${title}</th><td>${show(predicted)}</td><td>${show(outcome)}</td></tr>`;
        return html`<section id="figures">
            <table>
                <tr><th></th><th>Predicted</th><th>Outcome</th></tr>
                ${row('First refusal', each => each.firstRefusalSeconds == null ? 'none' : seconds(each.firstRefusalSeconds))}
                ${Object.entries(ACTORS).map(([actor, title]) => row(`${title} refused`, each => percent(each.refusedShare[actor])))}
                ${row('Admitted', each => `${number(each.admittedPerSecond)}/s`)}
                ${row('Longest wait', each => seconds(each.longestWaitSeconds))}
            </table>
            ${note ? html`<p role="note">${note}</p>` : nothing}
            <p class="faint">Shares and the rate are those of the last quarter of the run. The prediction is arithmetic on the
                steady streams; the outcome is the real limiter on a fake clock.</p>
        </section>`;
    }

    #bursts(bursts) {
        return bursts.length === 0 ? nothing : html`<section id="bursts">${bursts.map(({ seconds: at, startSeconds, refused }) => {
            const waits = startSeconds.filter(start => start > 0);
            const last = waits.length ? ` (the last for ${seconds(waits.at(-1))})` : '';
            return html`<p>Burst at ${seconds(at)}: ${startSeconds.length - waits.length} at once, ${waits.length} waited${last}, ${refused} refused</p>`;
        })}</section>`;
    }
}

/** The first rate as the other kind, with the same numbers. One that names no size gets its count, which is the default burst. */
function asKind(line, kind) {
    // A comma between a digit and three more is part of a number.
    const limits = line.split(/(?<!\d),|,(?!\d{3}\b)/);
    const first = limits.findIndex(limit => /^\s*\d/.test(limit) && !/calendar|concurrent/i.test(limit));
    return limits.map((limit, index) => {
        if (index !== first && (kind === 'queue' || !/queue/i.test(limit))) {
            return limit;
        }
        const [rate, ...sizes] = limit.split(/\s*(?:burst|queue)[\s=:]*/i);
        const size = sizes.findLast(each => /^[\d_,\s]+$/.test(each))?.trim() ?? Math.ceil(parseFloat(rate.replace(/[_,]/g, '')));
        return index === first ? `${rate.trimEnd()} ${kind} ${size}` : rate;
    }).join(',');
}

customElements.define('qwc-rate-limit-simulator', Simulator);
